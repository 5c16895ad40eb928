"""The recipe, the environment file and the image follow setup.cfg, and MultiQC reads our QC."""

import configparser
import json
import re
import shlex
import tomllib
from importlib import import_module

import jinja2
import pysam
import pytest
from playwright.sync_api import sync_playwright
from support import ROOT, program, run, shell

from cnvlet.shared import __version__
from cnvlet.shared.simulate.examples import EXOMES, write_examples

RECIPE = ROOT / "packaging" / "conda"
# MultiQC itself drops whatever comes before a slash.
AWKWARD_NAME = '<img src=x onerror=alert(1)><script> $(id) & "it\'s"'

SETUP = configparser.ConfigParser()
SETUP.read(ROOT / "setup.cfg")
PYTHON = (ROOT / ".python-version").read_text().strip()
REQUIRED = {f"python{SETUP['options']['python_requires']}", *SETUP["options"]["install_requires"].split()}


def items_under(key, yaml):
    """The list below `key`, with any lists inside it, and without spaces."""
    block = re.search(rf"^( *){key}:\n((?:\1 .*\n)+)", yaml, re.MULTILINE)[2]
    return {item.replace(" ", "") for item in re.findall(r"^ *- (.*)", block, re.MULTILINE)}


def test_the_recipe_follows_the_package():
    def load_file_regex(*, load_file, regex_pattern, from_recipe_dir):
        return re.search(regex_pattern, (RECIPE / load_file).read_text())

    recipe = jinja2.Template((RECIPE / "meta.yaml").read_text(), undefined=jinja2.StrictUndefined).render(
        load_file_regex=load_file_regex,
        pin_subpackage=lambda name, max_pin: name,
        PYTHON="python",
    )
    assert f'  version: "{__version__}"\n' in recipe
    assert f"  summary: {SETUP['metadata']['description']}\n  license: {SETUP['metadata']['license']}\n" in recipe
    assert items_under("run", recipe) == REQUIRED
    assert items_under("host", recipe) > set(
        tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    )
    assert items_under("entry_points", recipe) == set(
        SETUP["options.entry_points"]["console_scripts"].replace(" ", "").split()
    )


def test_the_environment_installs_the_clone_on_the_projects_python():
    wanted = {f"python={PYTHON}", "c-compiler", "zlib", "pip", "pip:", "."}
    assert items_under("dependencies", (ROOT / "environment.yml").read_text()) == wanted


def test_the_image_is_given_the_whole_package_and_a_python_that_suits_it():
    let_in = {line[1:] for line in (ROOT / ".dockerignore").read_text().split() if line.startswith("!")}
    folders = {line.split()[-1] for line in SETUP["options"]["package_dir"].strip().splitlines()}
    named = {SETUP["metadata"]["license_files"], SETUP["metadata"]["long_description"].split()[-1]}
    assert let_in == folders | named | {"setup.cfg", "pyproject.toml"}
    assert f"FROM python:{PYTHON}-slim" in (ROOT / "Dockerfile").read_text()
    assert SETUP["options"]["python_requires"] == f">={PYTHON}"


@pytest.mark.parametrize("path", ["Dockerfile", "packaging/conda/post-link.sh"])
def test_installers_precompile_and_name_no_version(path):
    text = (ROOT / path).read_text()
    assert import_module(re.search(r" -m (cnvlet[\w.]+)", text)[1]).precompile
    assert __version__ not in text


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    write_examples(folder)
    return folder


def renamed(bam, name, path):
    with pysam.AlignmentFile(str(bam)) as source:
        header = source.header.to_dict()
        header["RG"] = [group | {"SM": name} for group in header["RG"]]
        with pysam.AlignmentFile(str(path), "wb", header=header) as target:
            for read in source:
                target.write(read)
    return path


@pytest.mark.parametrize(
    ("recipe", "samples"),
    [("germline", ["child", "father", "mother"]), ("exome", [f"exome{n + 1}" for n in range(EXOMES)])],
)
def test_multiqc_shows_every_sample_and_figure(examples, tmp_path, recipe, samples):
    multiqc, chromium = program("multiqc"), program("chromium")
    first, *others = (examples / f"{sample}.bam" for sample in samples)
    first = renamed(first, AWKWARD_NAME, tmp_path / "renamed.bam")
    targets = ["--targets", examples / "targets.bed"] if recipe == "exome" else []
    run("cnvlet", recipe, "-r", examples / "ref.fa", *targets, "-o", tmp_path / "out", first, *others)
    shell(f"{shlex.quote(multiqc)} --no-version-check --no-ai --strict out", tmp_path)

    trouble = []
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page(offline=True)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: trouble.append(error))
        page.goto((tmp_path / "multiqc_report.html").as_uri())
        rows = page.locator("table[id^=cnvlet]").first.locator("tr").all()
        heading, *cells = ([text.strip() for text in row.locator("th, td").all_text_contents()] for row in rows)
        assert page.locator("img[src=x]").count() == 0
    assert trouble == []
    shown = {row[0]: dict(zip(heading, row, strict=True)) for row in cells}
    assert set(shown) == {AWKWARD_NAME, *samples[1:]}
    written = json.loads((tmp_path / "out" / "qc_mqc.json").read_text())
    assert heading[1:] == [column["title"] for column in written["headers"].values()]
    assert int(shown[AWKWARD_NAME]["Passing deletions"]) == (2 if recipe == "germline" else 1)

"""The commands in the README, the docs and `--help` run as they stand, and the links lead somewhere."""

import argparse
import importlib
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from manual_inputs import write_exome_inputs, write_genome_inputs
from support import ROOT, TOOLS, passing, shell

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("*/README.md")), *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [page for page in PAGES if not page.parent.name.startswith(".")]
# .ci/run has make's targets, and test_nextflow_engine.py the pipeline. The rest need Docker or an hour.
RUN_ELSEWHERE = re.compile(r"^(make|docker|nextflow|python benchmarks/|python -m cnvlet\.models\.build)", re.MULTILINE)
OF_EXOMES = re.compile("--targets|panel-normalize|cnvlet exome")


def blocks_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [block for block in blocks if not RUN_ELSEWHERE.search(block)]


def examples_of(parser):
    subparsers = [own for own in parser._actions if isinstance(own, argparse._SubParsersAction)]
    if subparsers:
        return [example for recipe in subparsers[0].choices.values() for example in examples_of(recipe)]
    return [parser.epilog.removeprefix("example:\n")]


def help_examples():
    modules = (f"cnvlet.tools.{'recipes' if tool == 'cnvlet' else tool.replace('-', '_')}" for tool in TOOLS)
    return [example for name in modules for example in examples_of(importlib.import_module(name).build_parser())]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    genome, exome = tmp_path_factory.mktemp("genome"), tmp_path_factory.mktemp("exome")
    write_genome_inputs(genome)
    write_exome_inputs(exome, genome)
    return genome, exome


def link_reads(source, target):
    (os.link if re.search(r"\.(bam|cram)$", source) else shutil.copy2)(source, target)


def folder_for(commands, inputs, tmp_path, name):
    """A copy of the inputs of exomes, or else of genomes."""
    source = inputs[bool(OF_EXOMES.search(commands.splitlines()[0]))]
    folder = tmp_path / f"{name}-{source.name}"
    return folder if folder.exists() else shutil.copytree(source, folder, copy_function=link_reads)


@pytest.mark.parametrize("page", [page for page in PAGES[1:] if blocks_of(page)], ids=lambda page: page.name)
def test_the_docs(inputs, tmp_path, page):
    for number, block in enumerate(blocks_of(page)):
        # The reference's examples stand alone. A guide's follow from each other.
        shell(block, folder_for(block, inputs, tmp_path, number if page.name == "tools.md" else 0))


@pytest.mark.parametrize("example", help_examples(), ids=lambda example: "-".join(example.split()[:2]))
def test_the_examples_in_help(inputs, tmp_path, example):
    shell(example, folder_for(example, inputs, tmp_path, 0))


def test_the_readme_from_an_empty_folder(tmp_path):
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").write_text(f"PATH='{Path(sys.executable).parent}':$PATH")
    (block,) = blocks_of(PAGES[0])
    shell(block, tmp_path)
    found = {path.parent.name: len(passing(path)) for path in tmp_path.glob("examples/*/calls.bed")}
    assert found == {"trio": 6, "exomes": 2, "tumor": 2, "judged": 3}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)[)"]', page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall("^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in (re.sub(r"[^\w-]", "", own.lower().replace(" ", "-")) for own in headings), target

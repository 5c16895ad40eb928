"""The modules and the configuration follow nf-core's conventions and agree with each other."""

import gzip
import json
import re

import pytest
from nextflow_modules import MODULES, PIPELINE, Process, selectors, steps
from support import ROOT, TOOLS, shell

from cnvlet.shared import __version__

EXECUTABLES = {tool.replace("-", ""): tool for tool in TOOLS if tool != "cnvlet"}
each_module = pytest.mark.parametrize("name", MODULES)


def test_every_executable_has_a_module():
    assert set(MODULES) == set(EXECUTABLES)


@each_module
def test_a_module_pins_and_reports_this_version(name, tmp_path):
    assert re.findall(r"cnvlet=(.*)", MODULES[name].with_name("environment.yml").read_text()) == [__version__]
    (command,) = re.findall(r'eval\("(.*)"\), emit: versions_cnvlet, topic: versions', Process(MODULES[name]).text)
    assert command.startswith(EXECUTABLES[name])
    assert shell(command, tmp_path).stdout == f"{__version__}\n"


def test_the_pipeline_has_this_version():
    assert f"version = '{__version__}'" in (PIPELINE / "nextflow.config").read_text()


@each_module
def test_a_module_is_as_its_description_says(name):
    process, text = Process(MODULES[name]), MODULES[name].with_name("meta.yml").read_text()
    assert process.name == f"CNVLET_{name.upper()}"
    assert list(process.sections) == ["input", "output", "when", "script", "stub"]
    assert "params." not in process.text
    label = re.search(r"label '(\w+)'", process.text)[1]
    assert f"withLabel: {label} " in (PIPELINE / "conf" / "resources.config").read_text()
    _, inputs, outputs, _ = re.split(r"^(?:input|output|topics):$", text, flags=re.M)
    assert re.findall(r"- (\w+):", inputs) == process.inputs
    assert re.findall(r"^  (\w+):", outputs, re.M) == [*process.outputs, "versions_cnvlet"]
    assert re.findall(r'pattern: "(.*)"', outputs) == [pattern for pattern, _ in process.outputs.values()]


@each_module
@pytest.mark.parametrize("is_given_all", [False, True])
def test_a_stub_makes_the_outputs_that_were_asked_for(name, is_given_all, tmp_path):
    process = Process(MODULES[name])
    given = {own: tmp_path / own if own in process.files else True for own in process.inputs if is_given_all}
    made = process.run(tmp_path / "job", section="stub", **given | {"meta": {"id": "x"}})
    assert list(made) == [own for own, (_, is_optional) in process.outputs.items() if is_given_all or not is_optional]
    assert all(gzip.decompress(path.read_bytes()) for path in made.values() if path.suffix == ".gz")


@pytest.mark.parametrize("config", ["modules.config", "resources.config"])
def test_every_selector_names_a_step(config):
    named = {name for names, _ in selectors(config) for name in names}
    assert named
    assert named <= set(steps())


def test_the_schema_and_the_docs_have_every_parameter():
    schema = json.loads((PIPELINE / "nextflow_schema.json").read_text())["properties"]
    block = re.search(r"^params \{(.*?)^\}", (PIPELINE / "nextflow.config").read_text(), re.S | re.M)[1]
    assert re.findall(r"(\w+) = ", block) == list(schema)
    docs = (ROOT / "docs" / "nextflow.md").read_text()
    assert [name for name, rule in schema.items() if f"`--{name}" not in docs and not rule.get("hidden")] == []

"""The Galaxy wrappers against the executables' own parsers. `make galaxy-test` runs them on a real Galaxy."""

import argparse
import importlib
import re
import subprocess
import sys
import zlib
from xml.etree import ElementTree

import pytest
from support import ROOT, TOOLS

from cnvlet.shared import __version__
from cnvlet.shared.genome.options import BUILD_NAMES
from cnvlet.tools.paths import Input

FOLDER = ROOT / "galaxy_wrappers" / "tools"
MACROS = {
    (macro.tag, macro.get("name")): macro
    for path in FOLDER.glob("macros*.xml")
    for macro in ElementTree.parse(path).getroot()
}
# Galaxy keeps the indexes and the logs itself, and the workflows keep the tables between the steps.
LEFT_OUT = {"--help", "--version", "--quiet", "--debug", "--index", "--vcf-index", "--keep-tables"}


def parsers():
    found = {}
    for tool in set(TOOLS) - {"cnvlet"}:
        name = tool.replace("-", "_")
        found[name] = importlib.import_module(f"cnvlet.tools.{name}").build_parser()
    recipes = importlib.import_module("cnvlet.tools.recipes").build_parser()._actions[-1].choices
    return found | {name: parser for name, parser in recipes.items() if name != "demo"}


PARSERS = parsers()
each_wrapper = pytest.mark.parametrize("name", sorted(PARSERS))


def expanded(parent, yielded=()):
    """The children of `parent` with their macros expanded, as Galaxy does it."""
    for child in parent:
        if child.tag == "yield":
            yield from yielded
        elif child.tag == "expand":
            macro = MACROS["xml", child.get("macro")]
            values = {key.removeprefix("token_"): own for key, own in macro.items() if key.startswith("token_")}
            body = ElementTree.fromstring(ElementTree.tostring(macro))
            for token, value in (values | child.attrib).items():
                for element in body.iter():
                    element.attrib = {key: own.replace(f"@{token.upper()}@", value) for key, own in element.items()}
            yield from expanded(body, list(expanded(child, yielded)))
        else:
            child[:] = list(expanded(child, yielded))
            yield child


def wrapper(name):
    """Its command, and its fields."""
    tool = ElementTree.parse(FOLDER / f"{name}.xml").getroot()
    command = tool.findtext("command").replace("@FUNCTIONS@", "")
    while token := re.search("@[A-Z_]+@", command):
        command = command.replace(token[0], MACROS["token", token[0]].text)
    return command, [field for part in expanded(tool.find("inputs")) for field in part.iter("param")]


def name_of(field):
    return field.get("name") or field.get("argument").lstrip("-").replace("-", "_")


def accepts(action, number):
    try:
        action.type(str(number))
    except argparse.ArgumentTypeError:
        return False
    return True


def test_every_executable_and_recipe_has_a_wrapper_in_the_tool_panel():
    panel = ElementTree.parse(FOLDER.parent / "server" / "tool_conf.xml").iter("tool")
    wrappers = {path.name for path in FOLDER.glob("*.xml") if not path.name.startswith("macros")}
    assert wrappers == {f"{name}.xml" for name in PARSERS}
    assert wrappers <= {tool.get("file") for tool in panel}


def test_the_macros_have_the_packages_version_and_builds():
    assert MACROS["token", "@TOOL_VERSION@"].text == __version__
    builds = MACROS["xml", "expected_copies"].findall(".//param[@name='build']/option")
    assert [option.get("value") for option in builds] == ["recognised", *BUILD_NAMES, "bed"]


@each_wrapper
def test_a_wrapper_passes_every_option_and_no_other(name):
    command, fields = wrapper(name)
    passed = set(re.findall(r"--[a-z][a-z-]+", command)) | {own.get("truevalue") for own in fields}
    options = {flag for flag in PARSERS[name]._option_string_actions if flag.startswith("--")}
    assert passed - {None} == options - LEFT_OUT


@each_wrapper
def test_each_field_reaches_its_own_option(name):
    command, fields = wrapper(name)
    for field in fields:
        flag, variable = field.get("argument"), rf"\$(\w+\.)*{name_of(field)}\b"
        if flag and field.get("type") != "boolean" and not re.search(rf"'{flag}'\)|{flag} ['$]", command):
            variable = rf"\$option\('{flag}', {variable}\)"
        assert re.search(variable, command + MACROS["token", "@FUNCTIONS@"].text), name_of(field)
        if field.get("type") == "text":
            unquoted = re.sub(r"\$option\(.*?\)|\$(link|link_all|linked|all_linked)\(.*?\)", "", command)
            assert not re.search(rf"\$(\w+\.)*{name_of(field)}\b", unquoted), f"{flag} would reach the shell as it is"


@each_wrapper
def test_types_defaults_and_limits_are_the_executables(name):
    for field in (own for own in wrapper(name)[1] if own.get("argument")):
        action, kind = PARSERS[name]._option_string_actions[field.get("argument")], field.get("type")
        assert (kind == "boolean") == (action.nargs == 0), action
        assert kind == "data" or action.type is not Input, action
        assert not (action.required and field.get("optional") == "true"), action
        assert (kind == "select") == bool(action.choices), action
        if kind == "boolean":
            assert (field.get("checked") == "true") == action.default, action
        elif kind == "select":
            assert [own.get("value") for own in field] == list(action.choices), action
            assert [own.get("value") for own in field if own.get("selected") == "true"] == [action.default], action
        elif kind in ("integer", "float"):
            number, step = (int, 1) if kind == "integer" else (float, 1e-6)
            assert (field.get("value") and action.type(field.get("value"))) == action.default, action
            assert (field.get("optional") == "true") == (action.default is None), action
            lowest, highest = number(field.get("min")), number(field.get("max", 2**31 - 1))
            verdicts = [accepts(action, own) for own in (lowest - step, lowest, highest, highest + step)]
            assert verdicts == [False, True, True, False], action
            assert isinstance(action.type(str(lowest)), number), action
        else:
            assert not action.default and not field.get("value"), action


def test_the_pdf_has_the_reports_calls_and_plots(sample, tmp_path):
    report, pdf = sample.out / "report.html", tmp_path / "report.pdf"
    subprocess.run([sys.executable, "-B", FOLDER / "report_to_pdf.py", report, pdf], check=True)
    streams = re.findall(rb">>\nstream\n(.*?)\nendstream", pdf.read_bytes(), re.DOTALL)
    drawn = "\n".join(zlib.decompress(stream).decode() for stream in streams)
    words = " ".join(bytes.fromhex(text).decode("cp1252") for text in re.findall(r"<(\w*)> Tj", drawn)).split()
    assert {"130,412", "134,962", "DEL", "DUP", "Coverage"} <= set(words)
    paths = re.findall(r'<path class="[^"]*" d="([^"]*)"', report.read_text())
    assert drawn.count(" m ") >= sum(path.count("M") for path in paths) > 500

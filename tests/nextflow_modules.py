"""Runs the Nextflow modules' commands without the engine, by filling in the little Groovy that they are kept to."""

import re
import shlex
import shutil
from functools import cache
from pathlib import Path

from support import ROOT, shell

PIPELINE = ROOT / "nextflow"
MODULES = {path.parent.name: path for path in sorted(PIPELINE.glob("modules/cnvlet/*/main.nf"))}


def evaluate(source, scope):
    value, rest = _expression(source, scope)
    assert not rest.strip(), f"only names, strings, ?: and ? : can be filled in, not: {rest}"
    return value


def _expression(source, scope):
    value, rest = _term(source.lstrip(), scope)
    rest = rest.lstrip()
    if rest.startswith("?:"):
        other, rest = _expression(rest[2:], scope)
        return value or other, rest
    if rest.startswith("?"):
        if_true, rest = _expression(rest[1:], scope)
        if_false, rest = _expression(rest.removeprefix(":"), scope)
        return if_true if value else if_false, rest
    return value, rest


def _term(source, scope):
    if source[0] == "'":
        return source[1:].split("'", 1)
    if source[0] == '"':
        return _interpolate(source[1:], scope, '"')
    name = re.match(r"[\w.]+", source)[0]
    first, *others = name.split(".")
    value = scope[first]
    for key in others:
        value = value.get(key)
    return value, source[len(name) :]


def _interpolate(source, scope, closer):
    text = ""
    while not source.startswith(closer):
        if source.startswith("${"):
            value, source = _expression(source[2:], scope)
            text, source = text + ("null" if value is None else str(value)), source.removeprefix("}")
        else:
            assert source[0] != "$", "write ${name}"
            source = source.removeprefix("\\")
            text, source = text + source[0], source[1:]
    return text, source.removeprefix(closer)


def matching(folder, pattern):
    """Nextflow's globs have {a,b}."""
    before, choices, after = re.fullmatch(r"([^{]*)(?:\{(.*)\})?(.*)", pattern).groups()
    return sorted(path for own in (choices or "").split(",") for path in folder.glob(before + own + after))


class Process:
    def __init__(self, path):
        self.text = path.read_text()
        self.name = re.match(r"process (\w+)", self.text)[1]
        _, *parts = re.split(r"^    (\w+):$", self.text, flags=re.M)
        self.sections = dict(zip(parts[::2], parts[1::2], strict=True))
        inputs = self.sections.get("input", "")
        self.inputs = re.findall(r"(?:val|path)[( ](\w+)", inputs)
        self.files = dict(re.findall(r"path[( ](\w+)(?:, stageAs: '(.*?)/\*')?", inputs))
        outputs = re.findall(r"path[( ][\"'](.*?)[\"']\)?, emit: (\w+)(, optional: true)?", self.sections["output"])
        self.outputs = {name: (pattern, bool(optional)) for pattern, name, optional in outputs}

    def run(self, folder, ext=None, section="script", **given):
        """The declared outputs, by name. Inputs that are not given are absent, as [] is."""
        assert set(given) <= set(self.inputs)
        folder.mkdir(parents=True)
        scope = dict.fromkeys(self.inputs) | given | {"task": {"cpus": 1, "ext": ext or {}}}
        scope |= {name: _stage(given.get(name), folder, place) for name, place in self.files.items()}
        staged = set(folder.iterdir())
        definitions, command = self.sections[section].split('"""', 1)
        for line in definitions.strip().splitlines():
            name, source = re.fullmatch(r"\s*def (\w+) = (.*)", line).groups()
            scope[name] = evaluate(source, scope)
        command, _ = _interpolate(command, scope, '"""')
        shell(f"PATH=$PATH:{shlex.quote(str(PIPELINE / 'bin'))}\n{command}", folder)
        made = {}
        for name, (pattern, is_optional) in self.outputs.items():
            if (found := matching(folder, pattern)) or not is_optional:
                (made[name],) = found
        assert set(folder.iterdir()) - staged == set(made.values()), "every file that is written must be declared"
        assert section == "stub" or all(path.stat().st_size for name, path in made.items() if name != "bedgraph")
        return made


def _stage(files, folder, place):
    words = []
    for number, path in enumerate([files] if isinstance(files, Path) else files or [], 1):
        link = Path(place.replace("?", str(number)), path.name)
        (folder / link).parent.mkdir(exist_ok=True)
        (folder / link).symlink_to(path)
        words.append(shlex.quote(str(link)))
    return " ".join(words)


@cache
def steps():
    """The pipeline's processes, by the names under which it includes them."""
    found = {}
    for path in PIPELINE.glob("*workflows/*.nf"):
        for name, source in re.findall(r"include \{ (?:\w+ as )?(\w+) \} from '../(modules/.*)'", path.read_text()):
            found[name] = Process(PIPELINE / (f"{source}.nf" if "/local/" in source else f"{source}/main.nf"))
    return found


def selectors(config):
    """The names in each withName block, and its settings as Groovy."""
    blocks = re.findall(r"withName: '?([\w|]+)'? \{\n(.*?)\n    \}", (PIPELINE / "conf" / config).read_text(), re.S)
    return [(names.split("|"), dict(re.findall(r"([\w.]+) = (.*)", body))) for names, body in blocks]


class Steps:
    """Runs the pipeline's steps with the options of conf/modules.config, and publishes as that says."""

    def __init__(self, folder):
        self.work, self.results, self.count = folder / "work", folder / "results", 0
        self.params = {"outdir": self.results, "count_args": "", "copies_args": "", "judge_args": ""}

    def __call__(self, step, meta, **given):
        scope, self.count = {"meta": meta, "params": self.params}, self.count + 1
        settings = {k: v for names, own in selectors("modules.config") if step in names for k, v in own.items()}
        publishing = settings.pop("publishDir", None)
        ext = {name.removeprefix("ext."): evaluate(source.strip("{ }"), scope) for name, source in settings.items()}
        made = steps()[step].run(folder := self.work / f"{self.count}-{step}", ext, meta=meta, **given)
        if publishing:
            place, pattern = re.fullmatch(
                r"\[path: \{ (.*) \}, mode: 'copy'(?:, pattern: '(.*)')?]", publishing
            ).groups()
            (place := Path(evaluate(place, scope))).mkdir(parents=True, exist_ok=True)
            for path in set(made.values()) & set(matching(folder, pattern or "*")):
                shutil.copy(path, place)
        return made

"""Imports run one way, down the list in docs/architecture.md."""

import ast
from graphlib import TopologicalSorter

from support import ROOT

LAYERS = [
    "tools", "models", "shared.recipes", "shared.report", "shared.simulate", "shared.exome", "shared.cohort",
    "shared.tumor", "shared.judge", "shared.junctions", "shared.segment", "shared.depth", "shared.reads",
    "shared.genome", "shared.formats", "shared",
]  # fmt: skip


def imports():
    paths = [path for part in ("tools", "models", "shared") for path in (ROOT / part).rglob("*.py")]
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    found = {}
    for name, path in modules.items():
        nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        ours = [(node.module.removeprefix("cnvlet."), node) for node in nodes if node.module.startswith("cnvlet.")]
        found[name] = {
            own if (own := f"{module}.{alias.name}") in modules else module
            for module, node in ours
            for alias in node.names
        }
    return found


def layer_of(module):
    return next(place for place, layer in enumerate(LAYERS) if f"{module}.".startswith(f"{layer}."))


def test_no_module_imports_from_a_layer_above_its_own():
    found = imports()
    assert "shared.recipes.germline" in found["tools.recipes"]
    assert [(name, own) for name, used in found.items() for own in used if layer_of(own) < layer_of(name)] == []


def test_there_is_no_cycle():
    found = imports()
    assert len(list(TopologicalSorter(found).static_order())) == len(found)

"""The shape of each fact in a table's header that a step relies on, and which tables must have it."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from cnvlet.shared.formats.cells import LARGEST_NUMBER
from cnvlet.shared.formats.schemas import AROUND_SITES, PANEL_DEPTH, SAMPLES, TARGETS

MOST_EXPECTED_COPIES = 10_000


def fits(value: Any, shape: Any) -> bool:
    """A shape is a type, a test, `[each]`, `(first, second)`, `{str: each}` or `{key: own}`. More keys may follow."""
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(own, shape[0]) for own in value)
    if isinstance(shape, tuple):
        return isinstance(value, list) and len(value) == len(shape) and all(map(fits, value, shape, strict=True))
    if isinstance(shape, dict):
        if not isinstance(value, dict):
            return False
        shapes = dict.fromkeys(value, shape[str]) if str in shape else shape
        return all(key in value and fits(value[key], own) for key, own in shapes.items())
    return type(value) is shape if isinstance(shape, type) else bool(shape(value))


def _whole(lowest: int, highest: int = LARGEST_NUMBER) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and lowest <= value <= highest


def _number(value: Any) -> bool:
    return type(value) is float or _whole(-LARGEST_NUMBER)(value)


def _amount(value: Any) -> bool:
    return _number(value) and 0 <= value < math.inf


def _positive(value: Any) -> bool:
    return _amount(value) and value > 0


def _or_null(shape: Any) -> Callable[[Any], bool]:
    return lambda value: value is None or fits(value, shape)


def _some(shape: Any) -> Callable[[Any], bool]:
    return lambda value: fits(value, [shape]) and bool(value)


_COUNT, _COPIES = _whole(0, 2**63 - 1), _whole(0, MOST_EXPECTED_COPIES)
LIBRARY = {"name": str, "reads": _COUNT, "pairs": _COUNT, "insert_sd": _amount}
LIBRARY |= dict.fromkeys(("read_length", "insert_median", "insert_limit"), _whole(0))
_SOLUTION = {"purity": _amount, "ploidy": _or_null(_amount), "baseline": _amount, "log_odds": _number}
_SHAPES: dict[str, Any] = {
    **dict.fromkeys((TARGETS, "from_matrix", "unique_reads", AROUND_SITES, "as_published"), bool),
    **{key: [str] for key in ("contigs_without_reads", "contigs_skipped", "contigs_partly_read")},
    **dict.fromkeys(("bin_size", "read_length"), _whole(1)),
    **dict.fromkeys(("min_mapq", "excluded_flags"), _whole(0)),
    "rows": _COUNT,
    **{key: dict.fromkeys(("primary", "unmapped", "duplicates"), _COUNT) for key in ("reads", "reads_on_target")},
    "reads_per_base": _positive,
    "probes": [(str, _whole(0), str)],
    "top_mapq": _positive,
    "expected_copies": {
        "ploidy": _whole(1, MOST_EXPECTED_COPIES),
        "contigs": {str: _COPIES},
        "par": dict,
        "par_source": _or_null(str),
    },
    "sex": {"karyotype": str, "expected": (_COPIES, _COPIES), "x": _or_null(str), "y": _or_null(str)},
    "shadowed_by_alts": dict,
    "centre": lambda value: _number(value) and math.isfinite(value),
    "normal": _or_null(str),
    "purity_fit": {"verdict": str, "solutions": _some(_SOLUTION), "profile": [[_number]]},
    "other_references": [(_number, _number)],
}
_IN_PANEL = {"name": str, "sex": _or_null(str)}
_IN_BATCH = _IN_PANEL | {"failures": [str], "reads": _number, "correlation": _number, "references": _COUNT}
_IN_BATCH |= {"place": (_number, _number), **dict.fromkeys(("noise", "counting", "freedom"), _or_null(_amount))}
_IN_BATCH |= {"duplicates": _or_null(_amount), "like_amplicons": bool, "unread": [str], "maybe_unread": [str]}
_SAMPLES = {"readings": _some(str), "panel": _some(_IN_PANEL), PANEL_DEPTH: _some(_IN_BATCH)}

_OF_BINS = ("bin_size", "reads_per_base", "contigs_without_reads")
_OF_DEPTH = ("top_mapq", "expected_copies", "sex", "contigs_skipped", "contigs_partly_read", "shadowed_by_alts")
# A calls table needs none, since users filter it.
_NEEDED = {
    "counts": _OF_BINS,
    "depth": _OF_BINS + _OF_DEPTH,
    "evidence": ("reads_per_base",),
    "segments": ("bin_size", "centre", "normal"),
    "map": ("read_length",),
    **dict.fromkeys(("starts", "alleles"), ()),
    **dict.fromkeys(_SAMPLES, (SAMPLES,)),
}


def is_sound(kind: str, key: str, value: Any) -> bool:
    shape = _SAMPLES.get(kind) if key == SAMPLES else _SHAPES.get(key)
    return shape is None or fits(value, shape)


def first_missing(kind: str, facts: Mapping[str, Any], has_libraries: bool) -> str | None:
    if kind not in _NEEDED:
        return None
    needed = ["min_mapq", "excluded_flags"] if kind == "counts" and facts.get(TARGETS) else [*_NEEDED[kind]]
    # Tables of bins and of reads describe the reads, unless they come from a count matrix.
    if "reads_per_base" in needed and not facts.get("from_matrix"):
        if not has_libraries:
            return "library"
        needed.append("reads")
    return next((key for key in (*needed, "rows") if key not in facts), None)

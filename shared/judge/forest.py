"""Random forests as plain arrays: their file, and their votes."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.resources import as_file, files
from typing import BinaryIO

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import DEL, DUP
from cnvlet.shared.formats.inputs import display_name, open_bytes
from cnvlet.shared.jit import kernel

MODEL_VERSION = 1
LARGEST_MODEL = 500 << 20  # Bytes, unpacked: some thirty million nodes.
LARGEST_TERM = 1e9
FIRST_SURROGATE = 0xD800
LEAF = -1
DEFAULT_MODEL, PUBLISHED_MODEL = "default.npz", "published.npz"
# numpy's own reader evaluates this header as Python, and trusts the size that it states.
_NPY_HEADER = re.compile(
    rb"\x93NUMPY\x01\x00..\{'descr': '(<[ifU]\d{1,4})', "
    rb"'fortran_order': (True|False), 'shape': \(([\d, ]{0,30})\), \} *\n",
    re.DOTALL,
)


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in a row, each before its children. Its left child is the next one."""

    roots: Array
    feature: Array  # LEAF at a leaf.
    value: Array  # The threshold up to which a row goes left or, at a leaf, the share of true calls.
    right: Array
    calibration: Array  # Rows of a vote and its log odds; those between are interpolated.
    # The log odds are never lower than a feature less its value here. Calls unlike any that a forest has learnt get
    # middling votes, and that must not lose a CNV which its likelihood puts beyond doubt.
    floor: Array

    def votes(self, rows: Array) -> Array:
        # scikit-learn compares single-precision features with double-precision thresholds.
        return _votes(np.ascontiguousarray(rows, np.float32), self.roots, self.feature, self.value, self.right)

    def probability(self, rows: Array, votes: Array) -> Array:
        log_odds = np.maximum(np.interp(votes, *self.calibration.T), (rows - self.floor).max(axis=1))
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


_TYPES = {"roots": "i4", "feature": "i2", "value": "f8", "right": "i4", "calibration": "f8", "floor": "f8"}


@dataclass(frozen=True)
class Model:
    features: tuple[str, ...]
    forests: Mapping[str, Forest]  # By the type of call.

    def write(self, stream: BinaryIO) -> None:
        arrays = {"cnvlet_forest_version": np.array(MODEL_VERSION), "features": np.array(self.features)}
        for kind, forest in self.forests.items():
            arrays |= {f"{kind}.{name}": getattr(forest, name).astype(dtype) for name, dtype in _TYPES.items()}
        np.savez_compressed(packed := io.BytesIO(), allow_pickle=False, **arrays)
        stream.write(packed.getbuffer())


def load_model(path: str | None, as_published: bool = False) -> Model:
    """The model at `path`, or else a shipped one."""
    if path is None:
        with as_file(files("cnvlet.models") / (PUBLISHED_MODEL if as_published else DEFAULT_MODEL)) as shipped:
            return load_model(str(shipped))
    with open_bytes(path) as stream:
        packed = io.BytesIO(stream.read(LARGEST_MODEL))
    try:
        arrays = _unpack(packed)
        if (version := int(arrays["cnvlet_forest_version"])) > MODEL_VERSION:
            raise InputError(f"{display_name(path)}: model version {version} is from a newer cnvlet. Upgrade cnvlet.")
        return _model_of(arrays)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{display_name(path)}: this is no cnvlet model, or it is damaged. Give the file that rf-train writes."
        ) from error


def _unpack(packed: BinaryIO) -> dict[str, Array]:
    """Sizes are taken from the bytes that are there, never from what a header claims."""
    arrays = {}
    with zipfile.ZipFile(packed) as archive:
        _require(sum(member.file_size for member in archive.infolist()) <= LARGEST_MODEL)
        for member in archive.infolist():
            _require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
            content = archive.read(member)
            found = _NPY_HEADER.match(content)
            if not found:
                raise ValueError
            values = np.frombuffer(content[found.end() :], found[1].decode())
            shape = [int(size) for size in re.findall(rb"\d+", found[3])]
            arrays[member.filename.removesuffix(".npy")] = values.reshape(
                shape, order="F" if found[2] == b"True" else "C"
            )
    return arrays


def _model_of(arrays: Mapping[str, Array]) -> Model:
    names = arrays["features"]
    _require(names.dtype.kind == "U" and names.ndim == 1 and bool((names.view("<u4") < FIRST_SURROGATE).all()))
    _require(len(set(names.tolist())) == len(names) > 0)
    forests = {
        kind: Forest(
            *(arrays[f"{kind}.{own.name}"].astype(_TYPES[own.name], casting="equiv") for own in fields(Forest))
        )
        for kind in (DEL, DUP)
        if any(name.startswith(kind) for name in arrays)
    }
    _require(bool(forests))
    for forest in forests.values():
        _check(forest, len(names))
    return Model(tuple(names.tolist()), forests)


def _check(forest: Forest, features: int) -> None:
    """The compiled loop checks no bounds. Every step must lead onward, so that it ends."""
    nodes, is_leaf = len(forest.feature), forest.feature == LEAF
    _require(forest.roots.ndim == 1 and forest.feature.shape == forest.value.shape == forest.right.shape == (nodes,))
    _require(len(forest.roots) > 0 and bool(((forest.roots >= 0) & (forest.roots < nodes)).all()))
    _require(bool((np.diff(forest.roots) > 0).all()))
    tree_end = np.append(forest.roots, nodes)[np.searchsorted(forest.roots, np.arange(nodes), "right")]
    is_branch = (forest.feature >= 0) & (forest.feature < features) & np.isfinite(forest.value)
    is_branch &= (forest.right > np.arange(nodes) + 1) & (forest.right < tree_end)
    _require(bool(np.where(is_leaf, (forest.value >= 0) & (forest.value <= 1), is_branch).all()))
    curve = forest.calibration
    _require(curve.ndim == 2 and curve.shape[1] == 2 and len(curve) >= 2)
    _require(bool((np.abs(curve) <= LARGEST_TERM).all() and (np.diff(curve, axis=0) >= 0).all()))
    _require(forest.floor.shape == (features,) and not np.isnan(forest.floor).any())


def _require(is_sound: bool) -> None:
    if not is_sound:
        raise ValueError


@kernel
def _votes(rows: Array, roots: Array, feature: Array, value: Array, right: Array) -> Array:
    votes = np.zeros(len(rows))
    for root in roots:
        for row in range(len(rows)):
            node = root
            while feature[node] != LEAF:
                node = node + 1 if rows[row, feature[node]] <= value[node] else right[node]
            votes[row] += value[node]
    return votes / len(roots)

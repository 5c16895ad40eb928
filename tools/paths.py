"""The files named on a command line, and what is checked of them before any work."""

import argparse
import os
from collections import Counter
from collections.abc import Sequence

from cnvlet.shared.errors import InputError
from cnvlet.shared.paths import identity, is_stream

INDEX_SUFFIXES = (".fai", ".gzi", ".bai", ".csi", ".crai", ".tbi")


class Input(str):
    """The path of a file to read. The frame checks these before any work."""


class Output(str):
    """The path of a file to write."""


def paths_of(options: argparse.Namespace, role: type[str]) -> list[str]:
    values = [item for value in vars(options).values() for item in (value if isinstance(value, list) else [value])]
    return [value for value in values if isinstance(value, role)]


def check_paths(inputs: Sequence[str], outputs: Sequence[str]) -> None:
    _check_inputs(inputs)
    places = [os.path.realpath("/dev/stdout" if path == "-" else path) for path in outputs]
    uses, protected = Counter(places), _files_of(inputs)
    for path, place in zip(outputs, places, strict=True):
        name = "standard output" if path == "-" else path
        if uses[place] > 1 and place != os.devnull:
            raise InputError(f"two outputs would go to {name}. Give each its own file.")
        if os.path.isdir(place):
            raise InputError(f"{name}: this is a folder. Name a file to write.")
        if identity(1 if path == "-" else path) in protected:
            raise InputError(f"{name}: this output would overwrite an input or its index. Choose another name.")
        if not is_stream(path) and not os.access(os.path.dirname(place), os.W_OK):
            raise InputError(f"{name}: its folder is missing or may not be written to. Choose another.")
        if not is_stream(path) and os.path.exists(path) and not os.access(path, os.W_OK):
            raise InputError(f"{name}: this file is write-protected. Choose another name.")


def _check_inputs(inputs: Sequence[str]) -> None:
    if inputs.count("-") > 1:
        raise InputError("only one input can come from standard input. Give the others as files.")
    if "-" in inputs and os.isatty(0):
        raise InputError("there is no input. Name a file, or pipe one in; --help has an example.")
    for path in inputs:
        if path != "-" and (os.path.isdir(path) or not os.access(path, os.R_OK)):
            cause = (
                "is a folder" if os.path.isdir(path) else "may not be read" if os.path.exists(path) else "is missing"
            )
            raise InputError(f"{path}: this file {cause}. Check the path.")


def _files_of(inputs: Sequence[str]) -> set[tuple[int, int]]:
    files: list[str | int] = [0 if path == "-" else path for path in inputs]
    files += [stem + end for path in inputs for stem in (path, os.path.splitext(path)[0]) for end in INDEX_SUFFIXES]
    return {own for own in map(identity, files) if own}


def require_distinct(paths: Sequence[str]) -> None:
    """For inputs that are meant to be different samples or lanes."""
    places = [os.path.realpath(path) for path in paths]
    for number, place in enumerate(places):
        if place in places[:number]:
            raise InputError(f"{paths[number]}: this file is given twice. Give each once.")


def source_names(paths: Sequence[str], given: Sequence[str] | None) -> Sequence[str]:
    """By default, the shortest form of the paths that tells them apart."""
    bases = [os.path.basename(path) for path in paths]
    forms = [given] if given else [[base.split(".")[0] for base in bases], bases, paths]
    for names in forms:
        if len(set(names)) == len(names) == len(paths) and all(
            own.isprintable() and own and "," not in own for own in names
        ):
            return names
    raise InputError(
        f"each of the {len(paths)} files needs a name of its own, without a comma. Rename them, or give --names."
    )

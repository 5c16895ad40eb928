"""A genome's sex chromosomes and their pseudoautosomal regions (PAR)."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.bed import Regions
from cnvlet.shared.genome.contigs import plain_name, read_regions_on
from cnvlet.shared.genome.options import BUILD_NAMES


@dataclass(frozen=True)
class Build:
    x_length: int
    y_length: int
    x_par: tuple[tuple[int, int], ...]
    y_par: tuple[tuple[int, int], ...]
    x_first_sequence: tuple[int, int] | None  # Up to the second gap. It tells the build of an X that was cut short.


BUILDS = dict(
    zip(
        BUILD_NAMES,
        (
            Build(
                155_270_560,
                59_373_566,
                ((60_000, 2_699_520), (154_931_043, 155_260_560)),
                ((10_000, 2_649_520), (59_034_049, 59_363_566)),
                (60_000, 94_821),
            ),
            Build(
                156_040_895,
                57_227_415,
                ((10_000, 2_781_479), (155_701_382, 156_030_895)),
                ((10_000, 2_781_479), (56_887_902, 57_217_415)),
                (10_000, 44_821),
            ),
            Build(
                154_259_566,
                62_460_029,
                ((0, 2_394_410), (153_925_834, 154_259_566)),
                ((0, 2_458_320), (62_122_809, 62_460_029)),
                None,
            ),
        ),
        strict=True,
    )
)


@dataclass(frozen=True)
class SexChromosomes:
    """`x` is the chromosome that both sexes have, which in birds is Z. Either may be absent."""

    x: str | None
    y: str | None
    letters: str
    par: Regions
    par_source: str | None


def find_sex_chromosomes(
    contigs: Mapping[str, int], first_bases: Callable[[str], Array], names: tuple[str, str] | None, par: str | None
) -> SexChromosomes:
    """`par` is a build's name or a BED file; without it, the build is recognised from X."""
    if names:
        if absent := [name for name in names if name and name not in contigs]:
            raise InputError(f"--sex-chromosomes: there is no contig {absent[0]}. The reads have {some_of(contigs)}.")
        x, y, letters = names[0] or None, names[1] or None, "XY"
    else:
        x, y, letters = _by_name_or_length(contigs)
    if par and par not in BUILDS:
        return SexChromosomes(x, y, letters, read_regions_on(par, contigs, "the counts table"), "BED")
    name = par or (_recognise_build(contigs[x], first_bases(x)) if x else None)
    regions: Regions = {}
    if name and x:
        build = BUILDS[name]
        regions[x] = [(start, min(end, contigs[x])) for start, end in build.x_par if start < contigs[x]]
        if y and contigs[y] == build.y_length:
            regions[y] = list(build.y_par)
    return SexChromosomes(x, y, letters, regions, name)


def _by_name_or_length(contigs: Mapping[str, int]) -> tuple[str | None, str | None, str]:
    plain = {plain_name(name).upper(): name for name in contigs}
    if "IX" in plain and "XI" in plain:  # Roman numerals, as in yeast.
        return None, None, "XY"
    for letters in ("XY", "ZW"):
        if letters[0] in plain or letters[1] in plain:
            return plain.get(letters[0]), plain.get(letters[1]), letters
    by_length = {length: name for name, length in contigs.items()}  # Accessions such as NC_000023.11.
    for build in BUILDS.values():
        if build.x_length in by_length:
            return by_length[build.x_length], by_length.get(build.y_length), "XY"
    return None, None, "XY"


def _recognise_build(x_length: int, x_bases: Array) -> str | None:
    sequence = re.search(b"[^Nn]+", np.asarray(x_bases).tobytes())
    for name, build in BUILDS.items():
        if x_length == build.x_length or (sequence and sequence.span() == build.x_first_sequence):
            return name
    return None

"""Made-up reference sequence."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cnvlet.shared.arrays import Array

BASES = np.frombuffer(b"ACGT", np.uint8)
N = ord("N")
LINE = 60
GC_STEP = 1000

_COMPLEMENT = np.arange(256, dtype=np.uint8)
_COMPLEMENT[BASES] = BASES[::-1]


def random_sequence(length: int, random: np.random.Generator) -> Array:
    """Bases whose GC content wanders between about 30% and 60%, as a mammal's does."""
    knots = np.arange(0, length + GC_STEP, GC_STEP)
    gc = np.interp(np.arange(length), knots, random.beta(9, 12, len(knots)))
    is_gc, is_second = random.random(length, np.float32) < gc, random.integers(0, 2, length, np.uint8)
    bases: Array = np.frombuffer(b"ATGC", np.uint8)[2 * is_gc.astype(np.uint8) + is_second]
    return bases


def reverse_complement(bases: Array) -> Array:
    """Of one sequence, or of each row."""
    return _COMPLEMENT[bases[..., ::-1]]


def mutate(bases: Array, rate: float, random: np.random.Generator) -> None:
    """Change this share of the bases, in place."""
    flat = bases.reshape(-1)
    places = random.integers(0, len(flat), random.binomial(len(flat), rate)) if len(flat) else np.empty(0, int)
    places = places[flat[places] != N]
    flat[places] = BASES[(np.searchsorted(BASES, flat[places]) + random.integers(1, 4, len(places))) % 4]


def write_fasta(contigs: Mapping[str, Array], path: Path) -> None:
    with open(path, "wb") as fasta:
        for name, bases in contigs.items():
            text = bases.tobytes()
            fasta.write(
                b"\n".join([f">{name}".encode(), *(text[at : at + LINE] for at in range(0, len(text), LINE)), b""])
            )

"""A simulated individual: chromosomes put together from pieces of a reference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.calls import DEL, DUP, Call
from cnvlet.shared.simulate.sequence import BASES, mutate, reverse_complement

BIAS_STEP = 100


class Change(Enum):
    DELETION = auto()
    TANDEM_DUPLICATION = auto()
    DISPERSED_DUPLICATION = auto()
    # As between long repeats, where no read shows the junction.
    SEAMLESS_DELETION = auto()
    SEAMLESS_DUPLICATION = auto()
    # These change no copy number, but make reads that look as if they did.
    INVERSION = auto()
    NOVEL_INSERTION = auto()
    MOBILE_INSERTION = auto()  # Of one more copy of a repeat that the reference has many times.


_COPIES_GAINED = {
    Change.DELETION: -1,
    Change.SEAMLESS_DELETION: -1,
    Change.TANDEM_DUPLICATION: 1,
    Change.DISPERSED_DUPLICATION: 1,
    Change.SEAMLESS_DUPLICATION: 1,
}


@dataclass(frozen=True)
class Variant:
    """Variants on one haplotype must not overlap. A novel insertion goes in at `start` and is as long as its span."""

    change: Change
    contig: str
    start: int
    end: int
    haplotypes: tuple[int, ...] = (0,)
    extra_copies: int = 1  # Of a tandem duplication.
    destination: tuple[str, int] | None = None  # Of a dispersed one, or of a mobile insertion.
    is_reversed: bool = False  # At the destination.
    novel_bases: int = 0  # At the junction of a deletion or a tandem duplication.


class Piece(NamedTuple):
    contig: str | None  # None: sequence that the reference lacks.
    start: int
    end: int
    is_reversed: bool = False


@dataclass(frozen=True)
class Haplotype:
    pieces: list[Piece]
    offsets: Array  # Where each piece starts, and where the last ends.
    bases: Array
    abundance: list[tuple[int, int, int]]  # Stretches that yield this many times the usual reads.
    bias: Array | None  # For each BIAS_STEP bases.


@dataclass(frozen=True)
class Individual:
    reference: Mapping[str, Array]
    variants: Sequence[Variant] = ()
    copies: Mapping[str, int] = field(default_factory=dict)  # Of the contigs that do not have two.
    extra_pieces: Sequence[Piece] = ()  # Further copies of parts of contigs, such as the PAR of a Y.
    snv_rate: float = 0.001
    bias: Mapping[str, Array] = field(default_factory=dict)  # The yield of reads, for each BIAS_STEP bases of a contig.

    def truth(self) -> list[Call]:
        calls = []
        for variant in self.variants:
            gained = _COPIES_GAINED.get(variant.change, 0) * len(variant.haplotypes) * variant.extra_copies
            if gained:
                expected, kind = self.copies.get(variant.contig, 2), DUP if gained > 0 else DEL
                calls.append(
                    Call(variant.contig, variant.start, variant.end, kind, expected + gained, expected_cn=expected)
                )
        return calls

    def haplotypes(self, random: np.random.Generator) -> Iterator[Haplotype]:
        for contig in self.reference:
            for number in range(self.copies.get(contig, 2)):
                carried = [variant for variant in self.variants if number in variant.haplotypes]
                yield self._assemble(self._pieces(contig, carried), [v for v in carried if v.contig == contig], random)
        for piece in self.extra_pieces:
            yield self._assemble([piece], [], random)

    def _pieces(self, contig: str, variants: Sequence[Variant]) -> list[Piece]:
        edits = sorted((edit for variant in variants for edit in _edits(variant, contig)), key=lambda edit: edit[:2])
        pieces, position = [], 0
        for start, end, replacement in edits:
            if start < position:
                raise ValueError(f"variants overlap at {contig}:{start}")
            pieces += [Piece(contig, position, start), *replacement]
            position = end
        joined: list[Piece] = []
        for piece in (*pieces, Piece(contig, position, len(self.reference[contig]))):
            last = joined[-1] if joined else Piece(None, 0, 0)
            is_onward = not (last.is_reversed or piece.is_reversed) and last.end == piece.start
            if is_onward and piece.contig and last.contig == piece.contig:
                joined[-1] = joined[-1]._replace(end=piece.end)
            elif piece.end > piece.start:
                joined.append(piece)
        return joined

    def _assemble(self, pieces: list[Piece], variants: Sequence[Variant], random: np.random.Generator) -> Haplotype:
        parts = []
        for contig, start, end, is_reversed in pieces:
            bases = self.reference[contig][start:end] if contig else random.choice(BASES, end - start)
            parts.append(reverse_complement(bases) if is_reversed else bases)
        offsets, bases = np.cumsum([0, *map(len, parts)]), np.concatenate(parts)
        mutate(bases, self.snv_rate / 2, random)
        abundance = [
            (offset + v.start - piece.start, offset + v.end - piece.start, 1 + _COPIES_GAINED[v.change])
            for v in variants
            if v.change in (Change.SEAMLESS_DELETION, Change.SEAMLESS_DUPLICATION)
            for offset, piece in zip(offsets.tolist(), pieces, strict=False)
            if piece.contig == v.contig and piece.start <= v.start and v.end <= piece.end
        ]
        return Haplotype(pieces, offsets, bases, abundance, self._bias_along(pieces, offsets) if self.bias else None)

    def _bias_along(self, pieces: list[Piece], offsets: Array) -> Array:
        bias = np.ones(offsets[-1] // BIAS_STEP + 1)
        for piece, first, stop in zip(pieces, offsets // BIAS_STEP, offsets[1:] // BIAS_STEP, strict=False):
            if piece.contig and piece.contig in self.bias:
                own = self.bias[piece.contig].take(piece.start // BIAS_STEP + np.arange(stop - first), mode="clip")
                bias[first:stop] = own[::-1] if piece.is_reversed else own
        return bias


def _edits(variant: Variant, contig: str) -> list[tuple[int, int, list[Piece]]]:
    """The stretch of `contig` that the variant replaces, if any, and with what."""
    start, end = variant.start, variant.end
    piece, novel = Piece(variant.contig, start, end, variant.is_reversed), Piece(None, 0, variant.novel_bases)
    if variant.destination:
        return [(variant.destination[1], variant.destination[1], [piece])] if variant.destination[0] == contig else []
    edits: dict[Change, tuple[int, int, list[Piece]]] = {
        Change.DELETION: (start, end, [novel]),
        Change.TANDEM_DUPLICATION: (end, end, [novel, piece] * variant.extra_copies),
        Change.INVERSION: (start, end, [piece._replace(is_reversed=True)]),
        Change.NOVEL_INSERTION: (start, start, [piece._replace(contig=None)]),
    }
    return [edits[variant.change]] if variant.contig == contig and variant.change in edits else []

"""Real sequence, made as hard to call as a whole genome is: with repeats, CNVs of every kind, and traps.

A few megabases hold few of the near-identical copies that mislead an aligner in three gigabases, so some are added.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from cnvlet.shared.arrays import Array
from cnvlet.shared.simulate.individual import BIAS_STEP, Change, Individual, Variant
from cnvlet.shared.simulate.sequence import BASES, N, mutate, reverse_complement

# Contigs of the individual that the reference lacks: DNA that is sequenced, and repeats that are only inserted.
FOREIGN, ELEMENTS = "foreign", "elements"
# Variants and traps are both planted this many times as densely as a person has them.
CROWDING = 15
CNVS_PER_MB = 2 * CROWDING
SPACING = 1200
HOMOZYGOUS_SHARE = 0.3
SHORT_ELEMENT, LONG_ELEMENT = 300, 6000


@dataclass(frozen=True)
class HardGenome:
    reference: dict[str, Array]
    individual: Individual
    missing_paralogs: list[tuple[str, int, int, float]]  # Where the reference has their twin, and how far they differ.


def hard_genome(
    contigs: Mapping[str, Array],
    other_dna: Array,
    foreign_bases: int,
    haploid: frozenset[str],
    noise: float,
    random: np.random.Generator,
) -> HardGenome:
    """`noise` is the sd of the waves in depth.

    `other_dna` is from the same species, but not in `contigs`. The individual has `foreign_bases` of it, whose reads
    fall on the reference's repeats.
    """
    planter = _Planter({name: bases.copy() for name, bases in contigs.items()}, other_dna, haploid, random)
    planter.plant_all(foreign_bases)
    reference = planter.reference
    hidden = {FOREIGN: np.concatenate(planter.foreign), ELEMENTS: np.concatenate(planter.elements)}
    copies = dict.fromkeys(haploid, 1) | {ELEMENTS: 0}
    bias = {name: _bias(len(bases) // BIAS_STEP + 1, noise, random) for name, bases in reference.items()}
    individual = Individual(reference | hidden, planter.variants, copies, bias=bias)
    return HardGenome(reference, individual, planter.missing_paralogs)


def _bias(steps: int, noise: float, random: np.random.Generator) -> Array:
    """Waves on three scales, and the short dips and bumps that give real depth its heavy tails."""
    waves = [gaussian_filter1d(random.standard_normal(steps), width) for width in (2, 15, 150)]
    bias: Array = np.exp(
        noise * sum(share * wave / wave.std() for share, wave in zip((1, 0.6, 0.4), waves, strict=True))
    )
    for _ in range(random.poisson(100 * noise * steps * BIAS_STEP / 1e6)):
        first, length = random.integers(steps), 2 + int(random.exponential(3))
        bias[first : first + length] *= (
            random.uniform(0.25, 0.75) if random.random() < 0.6 else random.uniform(1.3, 1.8)
        )
    return bias


class _Planter:
    def __init__(
        self, reference: dict[str, Array], other_dna: Array, haploid: frozenset[str], random: np.random.Generator
    ) -> None:
        self.reference, self._other_dna, self._haploid, self._random = reference, other_dna, haploid, random
        self.variants: list[Variant] = []
        self.missing_paralogs: list[tuple[str, int, int, float]] = []
        self.foreign: list[Array] = []
        self.elements: list[Array] = []
        self._is_taken = {name: bases == N for name, bases in reference.items()}
        self._total = sum(map(len, reference.values()))
        self._families = [self._other(size) for size in (SHORT_ELEMENT, SHORT_ELEMENT, LONG_ELEMENT)]

    def plant_all(self, foreign_bases: int) -> None:
        # Each with how many go in a megabase. Repeats that claim no room come first, so variants can fall in them.
        kinds: list[tuple[Callable[[], object], float]] = [
            (self._segmental_duplication, 2),
            (self._fixed_element, 25),
            (self._large, 0.05 * CNVS_PER_MB),
            (self._seamless, 0.08 * CNVS_PER_MB),
            (self._deletion, 0.3 * CNVS_PER_MB),
            (self._between_repeats, 0.09 * CNVS_PER_MB),
            (self._lost_element, 0.1 * CNVS_PER_MB),
            (self._tandem, 0.18 * CNVS_PER_MB),
            (self._dispersed, 0.1 * CNVS_PER_MB),
            (self._array, 0.3 * CNVS_PER_MB),  # A third of them change by 50 bases or more.
            (lambda: self._insert(self._element()), 0.6 * CROWDING),
            # Real sequence, whose own old repeats draw its reads to other places.
            (lambda: self._insert(self._other(self._size(50, 3000))), 0.4 * CROWDING),
            (self._inversion, 0.15 * CROWDING),
            (self._indel, 1.5 * CROWDING),
            (self._missing_paralog, 1.5),
        ]
        for plant, per_mb in kinds:
            for _ in range(self._random.poisson(per_mb * self._total / 1e6)):
                plant()
        self.foreign.append(self._other(foreign_bases))

    def _size(self, lowest: float, highest: float) -> int:
        return int(np.exp(self._random.uniform(np.log(lowest), np.log(highest))))

    def _usual_size(self) -> int:
        return self._size(50, 1000) if self._random.random() < 0.55 else self._size(1000, 15_000)

    def _other(self, size: int) -> Array:
        start = self._random.integers(len(self._other_dna) - size)
        bases = self._other_dna[start : start + size]
        return np.where(bases == N, self._random.choice(BASES, size), bases)

    def _diverged(self, bases: Array, rate: float) -> Array:
        mutate(bases := bases.copy(), rate, self._random)
        return bases

    def _anywhere(self, size: int) -> tuple[str, int, int]:
        lengths = np.array([len(bases) for bases in self.reference.values()])
        number = self._random.choice(len(lengths), p=lengths / lengths.sum())
        start = int(self._random.integers(SPACING, lengths[number] - size - SPACING))
        return list(self.reference)[number], start, start + size

    def _claim(self, size: int) -> tuple[str, int, int]:
        """A place clear of gaps and other variants. An event too long to fit shrinks until it does."""
        size = min(size, min(map(len, self.reference.values())) // 4)
        while True:
            for _ in range(100):
                contig, start, end = self._anywhere(size)
                if not self._is_taken[contig][start - SPACING : end + SPACING].any():
                    self._is_taken[contig][start:end] = True
                    return contig, start, end
            if not size:
                raise ValueError("the sequence has no room for variants")
            size //= 2

    def _add(self, variant: Variant) -> None:
        carrier = variant.destination[0] if variant.destination else variant.contig
        is_homozygous = self._random.random() < HOMOZYGOUS_SHARE * (1 if variant.end - variant.start < 20_000 else 0.3)
        haplotypes = (0,) if carrier in self._haploid else (0, 1) if is_homozygous else (int(self._random.integers(2)),)
        self.variants.append(replace(variant, haplotypes=haplotypes))

    def _segmental_duplication(self) -> None:
        size = self._size(1000, 30_000)
        (source, start, end), (target, at, _) = self._anywhere(size), self._anywhere(size)
        divergence = float(self._random.choice([0, 0.002, 0.005, 0.01, 0.03]))
        copy = self._diverged(self.reference[source][start:end], divergence)
        self.reference[target][at : at + size] = copy
        self._is_taken[target][at : at + size] = copy == N

    def _element(self) -> Array:
        """A young member of a family. Long ones are mostly cut short at their start, as L1s are."""
        family = self._families[self._random.choice(3, p=[0.42, 0.42, 0.16])]
        length = len(family) if len(family) == SHORT_ELEMENT else min(self._size(400, 12_000), len(family))
        bases = self._diverged(family[-length:], self._random.uniform(0.002, 0.03))
        bases = np.concatenate([bases, np.full(self._random.integers(8, 35), ord("A"), np.uint8)])
        return reverse_complement(bases) if self._random.random() < 0.5 else bases

    def _fixed_element(self) -> None:
        contig, start, end = self._anywhere(len(element := self._element()))
        self.reference[contig][start:end] = element

    def _lost_element(self) -> None:
        contig, start, end = self._claim(len(element := self._element()))
        self.reference[contig][start:end] = element[: end - start]
        self._repeat_start(contig, start, end, int(self._random.integers(7, 20)))
        self._add(Variant(Change.DELETION, contig, start, end))

    def _repeat_start(self, contig: str, start: int, end: int, length: int, divergence: float = 0) -> None:
        """Give the two ends of an event the homology that caused it."""
        bases = self.reference[contig]
        bases[end : end + length] = self._diverged(bases[start : start + length], divergence)

    def _with_junction(self, change: Change, size: int) -> None:
        contig, start, end = self._claim(size)
        repair = self._random.random()
        if repair < 0.5:
            self._repeat_start(contig, start, end, 1 + int(self._random.exponential(4)))
        novel = self._size(1, min(60, size // 3)) if repair > 0.8 else 0
        extra = self._random.choice([1, 2, 4], p=[0.85, 0.1, 0.05]) if change == Change.TANDEM_DUPLICATION else 1
        self._add(Variant(change, contig, start, end, extra_copies=int(extra), novel_bases=novel))

    def _loss_or_gain(self) -> Change:
        return Change.DELETION if self._random.random() < 0.6 else Change.TANDEM_DUPLICATION

    def _deletion(self) -> None:
        self._with_junction(Change.DELETION, self._usual_size())

    def _tandem(self) -> None:
        self._with_junction(Change.TANDEM_DUPLICATION, self._usual_size())

    def _large(self) -> None:
        self._with_junction(self._loss_or_gain(), self._size(15_000, 120_000))

    def _between_repeats(self) -> None:
        contig, start, end = self._claim(self._size(400, 15_000))
        length = min(self._size(60, 1000), (end - start) // 2)
        self._repeat_start(contig, start, end, length, self._random.uniform(0, 0.12))
        self._add(Variant(self._loss_or_gain(), contig, start, end))

    def _seamless(self) -> None:
        change = Change.SEAMLESS_DELETION if self._random.random() < 0.5 else Change.SEAMLESS_DUPLICATION
        self._add(Variant(change, *self._claim(self._size(1000, 60_000))))

    def _dispersed(self) -> None:
        source, is_reversed = self._claim(self._size(200, 25_000)), self._random.random() < 0.4
        destination = self._claim(1)[:2]
        self._add(Variant(Change.DISPERSED_DUPLICATION, *source, destination=destination, is_reversed=is_reversed))

    def _array(self) -> None:
        """A tandem repeat that the individual has with a few units more or fewer, or just as it is."""
        unit = self._other(self._size(2, 120))
        units = max(self._size(60, 700) // len(unit), 3)
        contig, start, end = self._claim(units * len(unit))
        array = self._diverged(np.tile(unit, units), self._random.uniform(0, 0.08))
        self.reference[contig][start:end] = array[: end - start]
        changed = self._size(1, units) * len(unit)
        if self._random.random() < 0.85:
            at = start + int(self._random.integers(units - changed // len(unit))) * len(unit)
            self._add(Variant(self._loss_or_gain(), contig, at, at + changed))

    def _insert(self, bases: Array) -> None:
        start, destination = sum(map(len, self.elements)), self._claim(1)[:2]
        self.elements.append(bases)
        self._add(Variant(Change.MOBILE_INSERTION, ELEMENTS, start, start + len(bases), destination=destination))

    def _inversion(self) -> None:
        self._add(Variant(Change.INVERSION, *self._claim(self._size(100, 20_000))))

    def _indel(self) -> None:
        self._add(Variant(self._loss_or_gain(), *self._claim(self._size(5, 40))))

    def _missing_paralog(self) -> None:
        """An old copy that everybody has and the reference lacks. Its reads pile up on the copy that is there."""
        contig, start, end = self._claim(self._size(300, 6000))
        divergence = self._random.uniform(0.03, 0.12)
        self.foreign.append(self._diverged(self.reference[contig][start:end], divergence))
        self.missing_paralogs.append((contig, start, end, divergence))

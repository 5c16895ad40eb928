"""BIC-seq2's model of the reads that start at one position: a spline of GC content, and the bases at a read's ends."""

from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.splines import Spline, fit_poisson
from cnvlet.shared.formats.header import Library
from cnvlet.shared.genome.bundles import Fetch
from cnvlet.shared.genome.gc import PIECE_BITS
from cnvlet.shared.genome.reference import BASE_CODES
from cnvlet.shared.jit import kernel

REACH = 5  # Bases on either side of each end of the read.
OFFSETS = 4 * REACH
LETTER_SD = 0.3  # The prior on a base's effect, which matters where reads are few.
FEWEST_READS = 500

_CODES = BASE_CODES & 3  # An unknown base counts as A.


@dataclass(frozen=True)
class Features:
    """Of positions, each on one strand."""

    gc_bases: Array  # In the fragment that would start there.
    letters: Array  # [position, offset]: 0 to 3 for ACGT on the read's strand.

    @classmethod
    def join(cls, parts: list[Features]) -> Features:
        return cls(np.concatenate([part.gc_bases for part in parts]), np.concatenate([part.letters for part in parts]))


def features_at(fetch: Fetch, positions: Array, is_reverse: Array, library: Library) -> Features:
    """`positions` are sorted, and are where reads' first bases would lie."""
    features = Features(np.zeros(len(positions), np.int64), np.zeros((len(positions), OFFSETS), np.uint8))
    for first, stop in runs(positions >> PIECE_BITS):
        part = slice(first, stop)
        codes, offset = _codes(fetch, int(positions[first]), int(positions[stop - 1]), library)
        _describe(
            codes, positions[part].astype(np.int64) - offset, is_reverse[part], library.read_length,
            library.fragment_length, features.gc_bases[part], features.letters[part],
        )  # fmt: skip
    return features


@dataclass(frozen=True)
class PositionModel:
    library: Library
    by_gc: Array  # Reads per position and strand, by the fragment's G and C bases.
    by_letter: Array  # [offset, base]: the log of each base's effect.

    @classmethod
    def fit(cls, library: Library, reads: Features, background: Features, exposure: Array) -> PositionModel:
        """The reads come from all sampled positions. `background` need only represent those, each for `exposure`."""
        spline = Spline(*np.quantile(background.gc_bases, [0.0005, 0.9995]))
        basis = spline.basis(np.arange(library.fragment_length + 1)).astype(np.float32)
        rows = Features.join([background, reads])
        letters = (rows.letters[:, :, None] == np.arange(1, 4)).reshape(len(rows.letters), -1)
        design = np.hstack([basis[rows.gc_bases], letters])
        counts = np.repeat([0.0, 1.0], [len(exposure), len(reads.gc_bases)])
        ridge = np.repeat([0, LETTER_SD**-2], [spline.size, letters.shape[1]])
        # Both the reads and the background are samples, and both add to the variance.
        dispersion = 1 + len(reads.gc_bases) / len(exposure)
        exposure = np.pad(exposure, (0, len(reads.gc_bases)))
        coefficients = fit_poisson(design, counts, exposure, spline.roughness(), ridge, dispersion)
        by_letter = np.pad(coefficients[spline.size :].reshape(OFFSETS, 3), ((0, 0), (1, 0)))
        return cls(library, np.exp(basis @ coefficients[: spline.size]), by_letter)

    def rate_in_bins(self, fetch: Fetch, starts: Array, ends: Array) -> Array:
        """The mean, over each bin, of the reads expected to have their middle at a base."""
        rates, tables = np.empty(len(starts), np.float32), self._word_tables()
        for first, stop in runs(starts >> PIECE_BITS):
            part = slice(first, stop)
            codes, offset = _codes(fetch, int(starts[first]), int(ends[stop - 1]), self.library)
            spans = np.column_stack([starts[part], ends[part]]).astype(np.int64) - offset
            _predict(codes, spans, self.library.read_length, self.by_gc.astype(np.float32), tables, rates[part])
        return rates

    def _word_tables(self) -> Array:
        """The joint effect of each five-base word, as [strand, place along the read, forward-strand word]."""
        letters = np.arange(4**REACH)[:, None] >> 2 * np.arange(REACH - 1, -1, -1) & 3
        effects = self.by_letter.reshape(4, REACH, 4)
        strands = [effects[:, np.arange(REACH), own].sum(axis=2) for own in (letters, 3 - letters[:, ::-1])]
        return np.ascontiguousarray(np.exp(strands), np.float32)


def _codes(fetch: Fetch, first: int, last: int, library: Library) -> tuple[Array, int]:
    """The sequence around a span, padded past the contig's ends, and the position of its first base."""
    margin = library.fragment_length + library.read_length + 2 * REACH
    start, stop = first - margin, last + margin
    bases = fetch(max(start, 0), stop)
    before = max(-start, 0)
    return np.pad(_CODES[bases], (before, stop - start - before - len(bases))), start


@kernel
def _describe(
    codes: Array, positions: Array, is_reverse: Array, read: int, fragment: int, gc: Array, letters: Array
) -> None:
    for row in range(len(positions)):
        position, step = positions[row], -1 if is_reverse[row] else 1
        low, total = position - (fragment - 1) * is_reverse[row], 0
        for code in codes[low : low + fragment]:
            total += (code ^ code >> 1) & 1
        gc[row] = total
        for place in range(OFFSETS):
            along = place - REACH if place < 2 * REACH else read + place - 3 * REACH
            code = codes[position + step * along]
            letters[row, place] = 3 - code if is_reverse[row] else code


@kernel
def _predict(codes: Array, spans: Array, read: int, by_gc: Array, tables: Array, rates: Array) -> None:
    fragment = len(by_gc) - 1
    words, gc_before = np.zeros(len(codes), np.uint16), np.zeros(len(codes) + 1, np.uint32)
    word = 0
    for position in range(len(codes)):
        code = codes[position]
        word = (word << 2 | code) & 4**REACH - 1
        words[position], gc_before[position + 1] = word, gc_before[position] + ((code ^ code >> 1) & 1)
    # `words[p]` ends at p. A read covers [left, right) on either strand.
    for row in range(len(spans)):
        total = 0.0
        for middle in range(spans[row, 0], spans[row, 1]):
            left = np.uint64(middle - read // 2)
            right, length = left + np.uint64(read), np.uint64(fragment)
            before, head = words[left - np.uint64(1)], words[left + np.uint64(REACH - 1)]
            tail, after = words[right - np.uint64(1)], words[right + np.uint64(REACH - 1)]
            forward = tables[0, 0, before] * tables[0, 1, head] * tables[0, 2, tail] * tables[0, 3, after]
            backward = tables[1, 0, after] * tables[1, 1, tail] * tables[1, 2, head] * tables[1, 3, before]
            total += forward * by_gc[np.uint32(gc_before[left + length] - gc_before[left])]
            total += backward * by_gc[np.uint32(gc_before[right] - gc_before[right - length])]
        rates[row] = total / (spans[row, 1] - spans[row, 0])

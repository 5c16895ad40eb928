"""The depth of whole contigs, which tells the sex and any aneuploidy, and the GC curve that allows for both."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array, runs, weighted_quantile
from cnvlet.shared.depth.gc_em import CLASSES, GcCurve, fit_curve, fit_curve_as_published
from cnvlet.shared.depth.karyotype import (
    Karyotype,
    copies_of_x,
    copies_of_y,
    depth_of_one_copy,
    level_of,
    normal_level_of,
)
from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.depth.survey import BLOCK_BINS
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.sex import SexChromosomes

WELL_MAPPED = 0.7  # Of the highest mapping quality.
READS_PER_BLOCK, FEWEST_READS_PER_BLOCK = 1000, 100
Y_LIKE_X = 0.75
NEARLY_WHOLE = 0.15  # Copies.


@dataclass(frozen=True)
class _Parts:
    """Each is a contig, or its PAR, or the rest of it."""

    bins: list[tuple[int, int]]
    sizes: Array
    contig: Array
    is_par: Array


class ContigLevels:
    """Fitted to a survey's sample of the bins of `counts`. `stated` gives the copies that the user has set."""

    def __init__(
        self,
        sample: Array,
        counts: Table,
        sex: SexChromosomes,
        settings: NormalizeOptions,
        stated: Mapping[str, int],
    ) -> None:
        # Aligners differ in the highest quality that they give.
        self.top_mapq = max(int(np.quantile(sample["mapq"][sample["count"] > 0], 0.9)), 1)
        self._sample, self._is_tumor, options = sample, settings.is_tumor, settings.ploidy
        self.is_well_mapped = (sample["mapq"] >= WELL_MAPPED * self.top_mapq) | (sample["count"] == 0)
        self.bins = bins = sample[self.is_well_mapped]
        self._count, self._gc, self._usable = (np.ascontiguousarray(bins[name]) for name in ("count", "gc", "usable"))
        usual_bins = int(np.clip(READS_PER_BLOCK / max(np.median(self._count), 1), 1, BLOCK_BINS))
        self._block_bins = max(usual_bins, int(FEWEST_READS_PER_BLOCK / self._count.mean()))
        spans = runs(2 * bins["contig"] + bins["par"])
        firsts, stops = np.array(spans).T
        self._parts = parts = _Parts(spans, stops - firsts, bins["contig"][firsts], bins["par"][firsts])
        contigs = list(counts.rows)
        names = [contigs[number] for number in parts.contig]
        # The two ends of a bundle are unrelated scaffolds, so their agreeing says nothing of its middle.
        self._measures = [level_of if self._is_tumor or name in counts.joins else normal_level_of for name in names]
        self._is_x, self._is_y = (np.array([name == wanted for name in names]) for wanted in (sex.x, sex.y))

        # Each contig's level is left free, so that all of them shape the curve before their copies are known.
        levels = self._levels_under(GcCurve(np.ones(CLASSES)))
        if not levels.any():
            raise InputError(
                f"sample {counts.header.sample} has no reads on most of each contig. If only parts were sequenced, "
                "give their BED with --regions."
            )
        eighths = np.rint(8 * levels / np.median(levels[levels > 0])) / 8
        self._rough_curve = self._fit(np.where(eighths >= 0.25, eighths, 0))
        levels = self._levels_under(self._rough_curve)

        x_copies, y_copies = options.sex or (2, 1)
        usual = np.where(self._is_x, x_copies, np.where(self._is_y, y_copies, options.ploidy))
        copies = np.array([stated.get(name, number) for name, number in zip(names, usual, strict=True)])
        copies[parts.is_par] = sum(options.sex or (2,))
        choices = ~(self._is_x | self._is_y), self._is_x & parts.is_par, self._is_x, self._is_y
        self._is_anchor = anchors = next(found for choice in choices if (found := choice & (levels > 0)).any())
        if not options.sex and (anchors & self._is_y).any() and sex.y not in stated:
            raise InputError(
                f"sample {counts.header.sample} has reads only on {sex.y}, so its copies cannot be measured. "
                "Give --sex XY, or reads of an autosome too."
            )
        is_scaled_by_x = not options.sex and sex.x not in stated and (anchors & self._is_x & ~parts.is_par).any()
        if is_scaled_by_x and levels[self._is_y].max(initial=0) > Y_LIKE_X * levels[anchors].max():
            copies[anchors] = 1
        known = levels[anchors], np.maximum(copies[anchors], 1), parts.sizes[anchors]
        # A tumour's levels need not be whole numbers of anything, so its typical one has to do.
        self._one_copy = (
            weighted_quantile(known[0] / known[1], known[2]) if self._is_tumor else depth_of_one_copy(*known)
        )
        self._copies = levels / self._one_copy

    def karyotype(self, y_is_absent: bool) -> Karyotype:
        """A chromosome that had to set the scale cannot be measured against it."""
        ratios = self._block_ratios(self._rough_curve)

        def block_copies(is_own: Array) -> Array | None:
            own = np.flatnonzero(is_own & ~self._parts.is_par & ~self._is_anchor)
            return np.concatenate([ratios[part] for part in own]) / self._one_copy if len(own) else None

        x, y = block_copies(self._is_x), block_copies(self._is_y)
        y_copies = copies_of_y(y) if y is not None else 0 if y_is_absent else None
        y_share = 0.0 if y is None else float(np.mean(y > 0.7))
        usual_x, _ = Karyotype(None, y_copies).nearest_normal()
        return Karyotype(None if x is None else copies_of_x(x, usual_x), y_copies, y_share)

    def curve(self) -> GcCurve:
        return self._fit(self._settled_copies())

    def scale_of(self, expected: Array) -> float:
        """What to multiply a model's expectations for `bins` by, to make them those of one copy."""
        copies, levels = self._settled_copies(), self._levels(self._ratios_to(expected))
        kept = (copies > 0) & (levels > 0)
        scales, sizes = levels[kept] / copies[kept], self._parts.sizes[kept]
        typical = weighted_quantile(scales, sizes)
        return float(np.average(scales, weights=sizes * (np.abs(scales / typical - 1) < 0.1)))

    def _settled_copies(self) -> Array:
        is_mosaic = (np.abs(self._copies - self._copies.round()) > NEARLY_WHOLE) & (self._copies > 0.5)
        return np.where(is_mosaic | self._is_tumor, np.rint(50 * self._copies) / 50, self._copies.round())

    def curve_as_published(self) -> GcCurve:
        """From the autosomes' bins that have any mapping quality."""
        copies = np.zeros(self._sample["contig"].max() + 1)
        copies[self._parts.contig[self._is_anchor]] = self._copies[self._is_anchor].round()
        bins = self._sample[(copies[self._sample["contig"]] > 0) & (self._sample["mapq"] > 0)]
        return fit_curve_as_published(bins["gc"], bins["count"], bins["usable"] * copies[bins["contig"]])

    def _fit(self, copies: Array) -> GcCurve:
        exposure = np.repeat(copies, self._parts.sizes) * self._usable
        kept = exposure > 0
        return fit_curve(self._gc[kept], self._count[kept], exposure[kept])

    def _block_ratios(self, curve: GcCurve) -> list[Array]:
        return self._ratios_to(curve.at(self._gc) * self._usable)

    def _ratios_to(self, expected: Array) -> list[Array]:
        blocks = [np.arange(first, stop, self._block_bins) for first, stop in self._parts.bins]
        firsts = np.concatenate(blocks)
        ratios = np.add.reduceat(self._count, firsts, dtype=np.int64) / np.add.reduceat(expected, firsts)
        return np.split(ratios, np.cumsum([len(block) for block in blocks])[:-1])

    def _levels_under(self, curve: GcCurve) -> Array:
        return self._levels(self._block_ratios(curve))

    def _levels(self, ratios: list[Array]) -> Array:
        return np.array([measure(own) for measure, own in zip(self._measures, ratios, strict=True)])

"""The default reference panel. Every sample is predicted from the others several times.

First looks find the noise and the common CNVs. A second look finds each sample's own CNVs, which are then divided out
of it, so that the last has clean references and a variance for each target that no CNV has widened.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.exome import dispersion
from cnvlet.shared.exome.common import divide_out
from cnvlet.shared.exome.dispersion import Trend, residuals
from cnvlet.shared.exome.members import Members
from cnvlet.shared.exome.predict import UNIT, Prediction, Predictor
from cnvlet.shared.exome.sample_qc import SampleQc
from cnvlet.shared.parallel import map_stream
from cnvlet.shared.segment.canoes import Decoding, TargetDepth

MOST_REFERENCES = 48
FEWEST_ON_TARGET = 3  # References that have the target, as only males have Y.
LEAST_PROFILE = 0.5  # Reads.
SQUARE_UNIT, UNKNOWN = 64, 0xFFFF  # Squared z scores and ratios are kept in 16 bits too.
MOST_FOR_TREND = 100  # Samples.
FIRST_LOOKS = 3  # Each has references with less left of their common CNVs.
ODD_AT_FIRST, SOUND_WITHIN = 0.2, 0.3
# References whose copy numbers were guessed predict worse than their scatter shows. All of them so, by this much.
WIDENING = 3.0
SURE = 0.9
CELLS_AT_ONCE = 200_000
FAR = 1e3  # Between samples that share no target.
NOWHERE = np.empty(0, np.int64)


@dataclass(frozen=True)
class _Look:
    relative: Array
    squares: Array
    changed: Array
    calls: int
    scale: float
    z: Array


class Panel:
    def __init__(self, members: Members, qc: SampleQc, threads: int) -> None:
        self._members, self._qc, self._threads = members, qc, threads
        count = len(members.names)
        self._changed, self._odd = [NOWHERE] * count, NOWHERE
        self._freedom, self._tail_scale = 15.0, 1.0
        self._widening = np.ones(len(members.targets), np.float32)
        self._describe()
        for _ in range(FIRST_LOOKS):
            self._first_look()
        self._sum_squares()
        self._second_look()

    def depths(self) -> Iterator[TargetDepth]:
        """Of the wanted samples."""
        return map_stream(lambda sample: self._depth(sample)[0], self._members.wanted, self._threads)

    def _each[Result](self, function: Callable[[int], Result]) -> Iterator[tuple[int, Result]]:
        samples = [
            own for own in range(len(self._members.names)) if self._qc.is_reference[own] or own in self._members.wanted
        ]
        return zip(samples, map_stream(function, samples, self._threads), strict=True)

    def _describe(self) -> None:
        """Each target's usual depth, and each sample's depths against it."""
        members = self._members
        references = np.flatnonzero(self._qc.is_reference).tolist()
        reads, exposure = np.zeros((2, len(members.targets)))
        for sample in references:
            copies = members.copies_read(sample)
            reads += members.counts[sample] * (copies > 0) / self._qc.reads[sample]
            exposure += copies / 2
        profile = divide(reads, exposure) * np.median(self._qc.reads[references])
        self._is_read = profile >= LEAST_PROFILE
        self._predictor = Predictor(members.targets, np.maximum(profile, LEAST_PROFILE).astype(np.float32))
        self._sizes = np.ones(len(members.names))
        self._relative = np.full((len(members.names), len(members.targets)), UNIT, np.uint16)
        for sample, size in self._each(lambda own: self._predictor.size_of(members.counts[own], self._copies(own), 1)):
            self._sizes[sample] = max(size, 1e-9)
            self._relative[sample] = self._packed(sample, members.counts[sample], self._copies(sample) > 0, 1)
        rows = self._predictor.fitted
        some = np.sqrt(self._relative[:, rows].clip(UNIT // 10, 3 * UNIT) / UNIT) - 1
        # Common CNVs are among these. Fitted to them, a carrier would be predicted from the other carriers.
        spread = some[references].var(axis=0) - 0.25 / self._predictor.profile[rows]
        is_odd = spread > np.quantile(spread, 1 - ODD_AT_FIRST)
        self._odd, some = rows[is_odd], some[:, ~is_odd]
        products = some @ some.T
        self._distances = (np.diag(products)[:, None] + np.diag(products) - 2 * products) / some.shape[1]
        if any(map(members.coverage.is_partial, range(len(some)))):
            is_read = np.array([members.coverage.is_read(own)[rows[~is_odd]] for own in range(len(some))])
            self._distances = _distances_despite_gaps(some, is_read.astype(float))

    def _copies(self, sample: int) -> Array:
        return np.asarray(self._members.copies_read(sample) * self._is_read)

    def _packed(self, sample: int, count: Array, is_known: Array, otherwise: Array | float) -> Array:
        """`count` as a relative depth; `otherwise` is one already."""
        relative = np.where(is_known, count / self._usual(sample), otherwise)
        return np.asarray((relative * UNIT + 0.5).clip(0, UNKNOWN - 1).astype(np.uint16))

    def _usual(self, sample: int) -> Array:
        return np.float32(self._sizes[sample] / 2) * self._predictor.profile * np.maximum(self._copies(sample), 1)

    def _predict(self, sample: int, with_relatives: bool = False) -> Prediction:
        members = self._members
        others = members.references_of(sample, self._qc.is_reference)
        # A sample that is only a reference may be of a family that makes up most of the panel.
        if with_relatives or len(others) < 2:
            others = np.setdiff1d(np.flatnonzero(self._qc.is_reference & ~self._qc.is_twin[sample]), sample)
        others = others[np.argsort(self._distances[sample, others], kind="stable")[:MOST_REFERENCES]]
        count, copies, distances = members.counts[sample], self._copies(sample), self._distances[sample, others]
        left_out = np.concatenate([self._changed[sample], self._odd])
        if not any(map(members.coverage.is_partial, others)):
            return self._predictor.predict(count, copies, self._relative, others, distances, self._sizes, left_out)

        # Gaps are filled from this sample's references alone. The batch's mean holds the sample itself, which the
        # regression would get back from it, CNVs and all.
        is_read, theirs = np.array([members.coverage.is_read(own) for own in others]), self._relative[others]
        readers = is_read.sum(axis=0)
        mean = divide((theirs * is_read).sum(axis=0), readers, UNIT).round().astype(np.uint16)
        predicted = self._predictor.predict(
            count, copies * (readers > 0), np.where(is_read, theirs, mean), np.arange(len(others)), distances,
            self._sizes[others], left_out,
        )  # fmt: skip
        fewer = (1 + 1 / np.maximum(readers, 1)) / (1 + 1 / len(others))
        return Prediction(predicted.expected, predicted.sampling * fewer)

    def _first_look(self) -> None:
        members, rows = self._members, self._predictor.fitted
        predictions = np.zeros_like(self._relative)
        offs, sampling = np.full((2, len(predictions), len(rows)), np.nan)
        # The samples are compared with each other, so all need the same references.
        for sample, predicted in self._each(partial(self._predict, with_relatives=True)):
            count, expected = members.counts[sample], predicted.expected
            predictions[sample] = self._packed(sample, expected, expected > 0, 0)
            offs[sample] = np.where(expected > 0, residuals(count, expected), np.nan)[rows]
            sampling[sample] = predicted.sampling[rows]
        some = np.flatnonzero(self._qc.is_reference)[:MOST_FOR_TREND]
        self._trend = Trend.fit(offs[some] ** 2, sampling[some], rows, members.targets.gc, len(members.targets))
        variances = self._trend.counting * sampling + self._trend.rest[rows]
        scales = np.array(
            [
                dispersion.scale_despite_cnvs(off[is_known], variance[is_known])
                for off, variance, is_known in zip(offs, variances, ~np.isnan(offs), strict=True)
            ]
        )
        self._qc.judge_noise(scales)

        references = np.flatnonzero(self._qc.is_reference).tolist()
        copies, size = np.array([self._copies(own) for own in references]), len(members.targets)
        self._squares = np.full(predictions.shape, UNKNOWN, np.uint16)
        self._is_common, is_odd, self._ceiling = (
            np.zeros(size, bool),
            np.zeros(size, bool),
            np.ones(size, np.float32),
        )

        def clean(part: slice) -> None:
            is_odd[part] = self._clean(
                part, references, predictions[references, part].T, copies[:, part].T, scales[references]
            )

        step = max(CELLS_AT_ONCE // len(references), 1)
        list(map_stream(clean, (slice(first, first + step) for first in range(0, size, step)), self._threads))
        self._odd = np.flatnonzero(is_odd)

    def _clean(self, part: slice, references: list[int], packed: Array, copies: Array, scales: Array) -> Array:
        """Take common CNVs and outliers out of some targets, and say which are odd. Arrays are [target, reference]."""
        predicted, is_known = packed / np.float32(UNIT), packed > 0
        usual = np.outer(self._predictor.profile[part], self._sizes[references]) * np.maximum(copies, 1) / 2
        relative = np.stack([self._members.counts[own][part] for own in references], axis=1) / usual
        sampling = (1 + 1 / min(len(references), MOST_REFERENCES)) / (usual * predicted.clip(0.5, 2))
        sd = np.sqrt((self._trend.counting * sampling + self._trend.rest[part, None]) * scales).astype(np.float32)
        kindred = self._members.kindred[references]
        division = divide_out(relative, predicted, sd, copies * is_known, 1 / np.bincount(kindred)[kindred])
        self._is_common[part], self._ceiling[part] = division.is_common, division.ceiling
        is_altered = is_known & ((division.share != 1) | ~division.is_plain)
        self._widening[part] = (
            1 + WIDENING * is_altered.sum(axis=1) / is_known.sum(axis=1).clip(1, None) * division.is_odd
        )
        self._squares[references, part] = _packed_squares(division.squares, is_known).T

        clean = divide(relative, division.share) * division.is_plain
        mean = divide(clean.sum(axis=1), division.is_plain.sum(axis=1), 1)[:, None]
        # Predictions that were far off as a whole came from references without a copy, and are no use.
        is_sound = is_known & (np.abs(np.log(division.level)) < SOUND_WITHIN)[:, None]
        stand_in = np.where(is_sound, predicted * division.level[:, None], mean)
        clean = np.where(division.is_plain, clean, stand_in)
        self._relative[references, part] = (UNIT * clean + 0.5).clip(0, UNKNOWN - 1).T
        return division.is_odd

    def _sum_squares(self) -> None:
        self._totals, self._known = np.zeros(len(self._members.targets)), np.zeros(len(self._members.targets), np.int64)
        self._add_squares(self._totals, self._known, np.flatnonzero(self._qc.is_reference), 1)
        rows = self._predictor.fitted
        self._prior_freedom = dispersion.prior_freedom(self._totals[rows], self._known[rows])

    def _add_squares(self, totals: Array, known: Array, samples: Array, sign: int) -> None:
        for sample in samples:
            is_known = self._squares[sample] != UNKNOWN
            totals += self._squares[sample] * is_known * (sign / SQUARE_UNIT)
            known += sign * is_known

    def _depth(self, sample: int, knows_cnvs: bool = True) -> tuple[TargetDepth, Array, float]:
        """Also the trend's relative variance, and the sample's own scale of it."""
        members, predicted = self._members, self._predict(sample)
        count, totals, known = members.counts[sample], self._totals.copy(), self._known.copy()
        is_kin = self._qc.is_reference & (members.kindred == members.kindred[sample])
        self._add_squares(totals, known, np.flatnonzero(is_kin), -1)
        trend = self._trend.variance(predicted.sampling)
        variance = trend * self._widening * dispersion.target_ratios(totals.clip(0, None), known, self._prior_freedom)
        expected = (predicted.expected * (known >= FEWEST_ON_TARGET)).round(2).astype(np.float32)
        is_plain = expected > 0
        is_plain[self._changed[sample]] = False
        rows = self._predictor.fitted[is_plain[self._predictor.fitted]]
        off, own = residuals(count[rows], expected[rows]), variance[rows]
        scale = dispersion.sample_scale(off**2 / own) if knows_cnvs else dispersion.scale_despite_cnvs(off, own)
        variance = (variance * scale * self._tail_scale * expected**2).round(2).astype(np.float32)
        counting = round(self._trend.counting * scale * self._tail_scale, 3)
        return (
            TargetDepth(count, expected, variance, members.sexes.copies_of(sample), counting, self._freedom),
            trend,
            scale,
        )

    def _second_look(self) -> None:
        relative, squares = self._relative.copy(), np.full(self._squares.shape, UNKNOWN, np.uint16)
        changed, calls, scales, zs = list(self._changed), {}, {}, {}
        for sample, look in self._each(self._look):
            relative[sample], squares[sample], changed[sample] = look.relative, look.squares, look.changed
            calls[sample], scales[sample], zs[sample] = look.calls, look.scale, look.z
        self._relative, self._squares, self._changed = relative, squares, changed
        self._qc.judge_calls(calls, scales)
        self._sum_squares()
        z = np.concatenate([zs[sample] for sample in np.flatnonzero(self._qc.is_reference).tolist()])
        self._freedom, self._tail_scale = dispersion.fit_tails(z)

    def _look(self, sample: int) -> _Look:
        depth, trend, scale = self._depth(sample, knows_cnvs=False)
        decoding, is_known = Decoding(self._members.targets, depth, False), depth.expected > 0
        events = np.array(decoding.events(), np.int64).reshape(-1, 3)
        events = events[decoding.some_and_none(events[:, :2], events[:, 2])[0] >= SURE]
        share, is_cnv = np.ones(len(is_known), np.float32), np.zeros(len(is_known), bool)
        for (first, stop, _), cn in zip(events, decoding.copy_numbers(events[:, :2], events[:, 2])[0], strict=True):
            rows = decoding.kept[first:stop]
            # One odd target alone may be noise, and must go on counting as such for the other samples.
            if len(rows) > 1 or self._is_common[rows].all():
                share[rows], is_cnv[rows] = cn / depth.copies[rows], True
        off = 2 * (np.sqrt((depth.count + 0.375) / (depth.expected + 0.375)) - np.sqrt(share))
        rows = self._predictor.fitted[(is_known & ~is_cnv)[self._predictor.fitted]]
        z = off[rows] * depth.expected[rows] / np.sqrt(depth.variance[rows] + 1e-9)
        without_cnvs = dispersion.sample_scale(z**2)
        scale *= without_cnvs
        squares = off**2 / (trend * scale)
        is_seen = is_known & (share > 0)
        is_plain = is_seen & (squares <= self._ceiling)
        predicted = np.where(is_known, depth.expected / self._usual(sample), self._relative[sample] / UNIT)
        return _Look(
            self._packed(sample, divide(depth.count, share), is_plain, predicted),
            _packed_squares(np.minimum(squares, self._ceiling), is_seen),
            np.flatnonzero(is_cnv),
            len(events),
            scale,
            (z / np.sqrt(without_cnvs)).astype(np.float32),
        )


def _distances_despite_gaps(values: Array, is_read: Array) -> Array:
    """[sample, reference], on the targets that both have. A reference with only half of them is twice as far."""
    values = values * is_read
    squares, shared = values**2 @ is_read.T, is_read @ is_read.T
    return divide((squares + squares.T - 2 * values @ values.T) * is_read.sum(axis=1)[:, None], shared**2, FAR)


def _packed_squares(squares: Array, is_known: Array) -> Array:
    return np.where(is_known, (squares * SQUARE_UNIT + 0.5).clip(0, UNKNOWN - 1), UNKNOWN).astype(np.uint16)

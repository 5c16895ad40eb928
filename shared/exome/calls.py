"""From CANOES's states to calls, and to every sample's genotype at them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.exome.depths import BatchDepth
from cnvlet.shared.formats.calls import BY_DEPTH, DEL, DUP, FAILED_SAMPLE, LOW_QUALITY, PASS, Call, CallSet
from cnvlet.shared.formats.genotypes import unknown_cells
from cnvlet.shared.formats.targets import Targets, joined_labels
from cnvlet.shared.parallel import map_stream
from cnvlet.shared.segment.canoes import DELETED, DUPLICATED, NORMAL, Decoding
from cnvlet.shared.segment.depth_calls import phred

LEAST_PROBABILITY = 0.5
PUBLISHED_MOST_CALLS = 50
FIRST_TARGET, TARGETS, LABELS = "first_target", "targets", "labels"


@dataclass(frozen=True)
class _Measured:
    """For spans of a decoding's rows, each with a state."""

    some: Array
    none: Array
    share: Array  # Of the targets that have the state.
    cn: Array
    cn_doubt: Array
    expected_cn: Array
    estimate: Array

    @classmethod
    def of(cls, decoding: Decoding, spans: Array, states: Array) -> _Measured:
        count, expected, variance, copies = decoding.columns.T
        precision = expected / np.maximum(variance, expected)

        def total(values: Array) -> Array:
            return np.asarray(np.diff(np.append(0, np.cumsum(values))[spans]).ravel())

        share = np.where(states == DELETED, *(total(decoding.states[:, own]) for own in (DELETED, DUPLICATED)))
        estimate = total(precision * count) / total(precision * expected / copies)
        some, none = decoding.some_and_none(spans, states)
        # Most samples have nothing at most sites.
        cn, cn_doubt, may_have = np.zeros(len(spans), np.int64), np.ones(len(spans)), none < 0.999
        cn[may_have], cn_doubt[may_have] = decoding.copy_numbers(spans[may_have], states[may_have])
        return cls(
            some,
            none,
            share / (spans[:, 1] - spans[:, 0]),
            cn,
            cn_doubt,
            copies[spans[:, 0]].astype(np.int64),
            np.abs(estimate).round(2),
        )


def _quality(probability: Array, as_published: bool) -> Array:
    """That it is not so."""
    return phred(1 - probability, 0 if as_published else 1)


def call_canoes(depth: BatchDepth, threads: int = 1) -> CallSet:
    found = map_stream(lambda sample: _calls_of(depth, sample), range(len(depth.names)), threads)
    order = {contig: place for place, contig in enumerate(depth.targets.rows)}
    calls = sorted((call for own in found for call in own), key=lambda c: (order[c.chrom], c.start, c.end, c.type))
    return CallSet(depth.header(caller="canoes, as published" if depth.as_published else "canoes"), calls)


def _calls_of(depth: BatchDepth, sample: int) -> list[Call]:
    targets, decoding = depth.targets, Decoding(depth.targets, depth.of(sample), depth.as_published)
    events = np.array(decoding.events(), np.int64).reshape(-1, 3)
    measured = _Measured.of(decoding, events[:, :2], events[:, 2])
    has_failed = depth.samples[sample]["failures"] or (depth.as_published and len(events) > PUBLISHED_MOST_CALLS)
    passes = (measured.some >= LEAST_PROBABILITY) | depth.as_published
    columns = (
        measured.cn, _quality(measured.some, depth.as_published), measured.expected_cn, measured.estimate,
        phred(1 - measured.some * (1 - measured.cn_doubt)), np.where(passes, PASS, LOW_QUALITY),
    )  # fmt: skip
    calls = []
    for (first, stop, state), cn, qual, expected, estimate, gq, verdict in zip(
        events.tolist(), *(own.tolist() for own in columns), strict=True
    ):
        first, last = int(decoding.kept[first]), int(decoding.kept[stop - 1])
        contig = targets.contig_of(first)
        start, end = int(targets.start[first]), int(targets.end[last])
        # The breakpoints may be anywhere short of the next targets.
        before = start - int(targets.end[first - 1]) if first > targets.rows[contig].start else start
        after = int(targets.start[last + 1]) if last + 1 < targets.rows[contig].stop else targets.contigs[contig]
        calls.append(
            Call(
                contig, start, end, DEL if state == DELETED else DUP, cn, qual,
                FAILED_SAMPLE if has_failed else verdict, depth.names[sample], expected, estimate, BY_DEPTH,
                (-before, 0), (0, after - end), gq=gq, extra=_described(targets, first, last),
            )
        )  # fmt: skip
    return calls


def _described(targets: Targets, first: int, last: int) -> dict[str, str]:
    labels = joined_labels(targets.name[first : last + 1].tolist())
    return {TARGETS: str(last + 1 - first), FIRST_TARGET: str(first + 1), LABELS: labels}


def genotype_cells(
    depth: BatchDepth, sites: Sequence[Call], spans: Array, is_claimed: Array, threads: int = 1
) -> Iterator[Array]:
    """For each sample. One with only part of a site, by SQ and NQ a carrier, gets no copy number.

    `spans` are the rows of each site's targets.
    """
    states = np.array([NORMAL + site.sign for site in sites], np.int64)

    def of_sample(sample: int) -> Array:
        cells = unknown_cells(len(sites), 1)[:, 0]
        if depth.samples[sample]["failures"]:
            return cells
        decoding = Decoding(depth.targets, depth.of(sample), depth.as_published)
        own_spans = np.searchsorted(decoding.kept, spans)
        known = np.flatnonzero(own_spans[:, 1] > own_spans[:, 0])
        own = _Measured.of(decoding, own_spans[known], states[known])
        has_some = own.some > own.none
        is_carrier = has_some & ((own.share > LEAST_PROBABILITY) | is_claimed[known, sample])
        is_plain = ~has_some
        other = _Measured.of(decoding, own_spans[known], 2 * NORMAL - states[known])
        plain_cn = np.where(other.share > LEAST_PROBABILITY, other.cn, own.expected_cn)
        values = {
            "is_carrier": is_carrier,
            "cn": np.select([is_carrier, is_plain], [own.cn, plain_cn], -1),
            "expected_cn": own.expected_cn,
            "gq": np.where(
                is_carrier | is_plain, phred(1 - np.where(is_carrier, own.some * (1 - own.cn_doubt), own.none)), np.nan
            ),
            "sq": _quality(own.some, depth.as_published),
            "carrier_quality": _quality(own.some, depth.as_published),
            "nq": _quality(own.none, depth.as_published),
            "cn_estimate": own.estimate,
        }
        for name, column in values.items():
            cells[name][known] = column
        return cells

    return map_stream(of_sample, range(len(depth.names)), threads)

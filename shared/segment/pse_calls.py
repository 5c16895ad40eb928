"""From the scan's tables to PSE-HMM's pairs, and from its states to calls."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from cnvlet.shared.arrays import Array, runs, within
from cnvlet.shared.depth.profile import Profile, load_profile
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import BY_JUNCTION, DEL, DUP, LOW_QUALITY, PASS, Call, CallSet
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.bundles import Bundles
from cnvlet.shared.groups import cluster
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.reads.rows import load_pairs
from cnvlet.shared.segment import pse
from cnvlet.shared.segment.depth_calls import PASSING_QUALITY, quality
from cnvlet.shared.segment.hmm import forward_backward, viterbi
from cnvlet.shared.segment.pse import Pairs, PseModel

LONGEST_EVENT = 200_000  # A pair that spans more is likelier a chimera, and would be counted in every bin between.
TRAINING_BINS = 300_000
BINS_AT_ONCE = 400_000  # Each takes about 400 bytes while it is decoded.
LONG_PAIR, ENOUGH_FOR_COMPANY = 2000, 12  # With this many pairs over a bin, a real event has several.


def has_pairs(depth: Table) -> bool:
    return "pairs" in depth.columns and depth.header.mate_distance is not None


def call_pse(depth: Table, evidence: Table, source: str, as_published: bool = False, threads: int = 1) -> CallSet:
    if not has_pairs(depth):
        raise InputError(f"{source}: it tells of no read pairs, which --model pse needs. Use --model erds.")
    bundles = Bundles.of_depth(depth.header)
    depth, evidence = bundles.table(depth), bundles.table(evidence)
    training: list[Pairs] = []
    for contig in depth.longest_first():
        profile = load_profile(depth, contig)
        profile = profile.where(np.flatnonzero(profile.copies == 2)[:TRAINING_BINS])
        if len(profile):
            training.append(_Spans.of(profile, depth, evidence, as_published).over(slice(None))[0])
        if sum(len(pairs.ordinary) for pairs in training) >= TRAINING_BINS:
            break
    model = PseModel.before_fitting(depth.header.facts["bin_size"]).fitted(training)
    found = map_contigs(lambda contig: _call_contig(depth, evidence, contig, model, as_published), depth.rows, threads)
    facts = {"caller": "pse, as published" if as_published else "pse", "pse_shares": model.shares.round(4).tolist()}
    calls = bundles.calls_apart(replace(call, sample=depth.header.sample) for own in found for call in own)
    return CallSet(depth.header.derive("calls", **facts), calls)


@dataclass(frozen=True)
class _Spans:
    """A contig's pairs. One is over a bin if it spans the bin's first base."""

    starts: Array  # Of each bin, as is the next.
    ordinary: Array
    edges: Array  # [first base or the one after the last, abnormal pair]
    excess: Array
    sd: Array

    @classmethod
    def of(cls, profile: Profile, depth: Table, evidence: Table, as_published: bool) -> _Spans:
        starts, ordinary = depth.read(profile.contig, "start", "pairs")
        rows = load_pairs(evidence, profile.contig, profile.piled)
        rows = rows[rows["is_placed"] & (np.abs(rows["minus"] - rows["plus"]) <= LONGEST_EVENT)]
        if not as_published and np.median(ordinary) >= ENOUGH_FOR_COMPANY:
            rows = rows[~_is_lone_and_long(rows)]
        excess = rows["minus"] - rows["plus"] - rows["usual_gap"]
        # Part of what lies between a pair's reads is its own unread middle, and no part of the event.
        unread = 0 if as_published else np.maximum(rows["usual_gap"], 0) // 2
        edges = np.sort([rows["plus"] + unread, rows["minus"] - unread], axis=0)
        own = ordinary[np.searchsorted(starts, profile.start)].astype(np.float64)
        return cls(profile.start.astype(np.int64), own, edges, excess.astype(np.float64), rows["sd"])

    def over(self, bins: slice) -> tuple[Pairs, Array]:
        """Also returns which pair each entry is."""
        pair, spanned = within(self.starts[bins], self.edges[0], self.edges[1] - 1, LONGEST_EVENT)
        kind = np.where(self.excess > 0, pse.STRETCHED, pse.EVERTED)
        return Pairs(self.ordinary[bins], spanned, kind[pair], self.excess[pair], self.sd[pair]), pair

    def pieces(self) -> list[slice]:
        """Cut where the most ordinary pairs lie under no abnormal one, which leaves no doubt of the state."""
        cuts, (begins, ends) = [0], np.sort(self.edges, axis=1)
        for first in range(BINS_AT_ONCE, len(self.starts) - BINS_AT_ONCE // 4, BINS_AT_ONCE):
            near = slice(first, first + BINS_AT_ONCE // 8)
            is_clear = np.searchsorted(begins, self.starts[near], "right") == np.searchsorted(ends, self.starts[near])
            if (plain := self.ordinary[near] * is_clear).any():
                cuts.append(first + int(plain.argmax()))
        return [slice(*own) for own in pairwise([*cuts, len(self.starts)])]


def _is_lone_and_long(rows: Array) -> Array:
    """Such chimeras could move no state, yet they would be most of the work, being over thousands of bins each."""
    reach = 2 * max(rows["most_gap"].max(initial=0), 100)
    labels = cluster(rows["plus"], rows["minus"], reach, reach)
    return np.asarray((np.bincount(labels)[labels] == 1) & (np.abs(rows["minus"] - rows["plus"]) > LONG_PAIR))


def _call_contig(depth: Table, evidence: Table, contig: str, model: PseModel, as_published: bool) -> list[Call]:
    profile = load_profile(depth, contig)
    if not len(profile):
        return []
    spans = _Spans.of(profile, depth, evidence, as_published)
    return [
        call
        for bins in spans.pieces()
        for call in _decode(profile.where(np.arange(bins.start, bins.stop)), *spans.over(bins), model, depth.header)
    ]


def _decode(profile: Profile, pairs: Pairs, pair: Array, model: PseModel, header: Header) -> list[Call]:
    chain = model.chain_of(pairs)
    path, posterior = viterbi(chain, model.transitions), forward_backward(chain, model.transitions).states
    sign = np.select([path == pse.DIPLOID, path == pse.DUPLICATED], [0, 1], -1)
    # From one deleted state to the other the path must pass through a diploid bin.
    sign[1:-1][(sign[:-2] < 0) & (sign[2:] < 0)] = -1
    order = np.argsort(pairs.bin, kind="stable")
    entries = np.searchsorted(pairs.bin[order], np.arange(len(profile) + 1))
    doubt = header.typical_lengths()[1] // 2 + header.facts["bin_size"]
    calls = []
    for first, stop in (span for span in runs(sign, profile.member) if sign[span[0]]):
        is_gain, expected = sign[first] > 0, int(profile.copies[first])
        own = order[entries[first] : entries[stop]]
        support = len(np.unique(pair[own[(pairs.kind[own] == pse.EVERTED) == is_gain]]))
        is_homozygous = np.mean(path[first:stop] == pse.HOMOZYGOUS) > 0.5
        diploid = max(float(np.median(posterior[first:stop, pse.DIPLOID])), 1e-12)
        qual = float(quality(np.log(max(1 - diploid, 1e-12) / diploid)))
        # The event begins, on average, half a bin before the first base that its pairs span.
        half = int(profile.end[first] - profile.start[first]) // 2
        start, end = max(int(profile.start[first]) - half, 0), int(profile.start[stop - 1]) + max(half, 1)
        calls.append(
            Call(
                profile.contig, start, min(end, int(profile.end[stop - 1])), DUP if is_gain else DEL,
                expected + 1 if is_gain else 0 if is_homozygous else expected - 1, qual,
                PASS if qual >= PASSING_QUALITY and support else LOW_QUALITY, expected_cn=expected, claim=BY_JUNCTION,
                start_ci=(-doubt, doubt), end_ci=(-doubt, doubt), pairs=support,
            )
        )  # fmt: skip
    return calls

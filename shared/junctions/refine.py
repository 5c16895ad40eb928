"""Confirming, sharpening and rescuing calls with the abnormal reads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.depth.likelihood import DepthMeter
from cnvlet.shared.formats.calls import Call, CallSet, by_contig
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.bundles import Bundles
from cnvlet.shared.genome.contigs import place_calls, require_stated_lengths, side_contigs
from cnvlet.shared.junctions.breakends import Breakends
from cnvlet.shared.junctions.find import find_junctions
from cnvlet.shared.junctions.judge import Coverage
from cnvlet.shared.junctions.junction_calls import judged_alone, judged_with_depth
from cnvlet.shared.junctions.published import refine_as_published
from cnvlet.shared.junctions.reconcile import Reconciler, distinct, reconcile_without_depth
from cnvlet.shared.junctions.stacks import stack_clips
from cnvlet.shared.parallel import map_contigs
from cnvlet.shared.reads.rows import load_rows
from cnvlet.shared.segment.sample_depth import SampleDepth

LEAST_SUPPORT = 0.9
ROWS_AT_ONCE = 2_500_000  # Of evidence, each of which takes about 300 bytes while its contig is refined.


@dataclass(frozen=True)
class _Refiner:
    evidence: Table
    depth: SampleDepth | None
    coverage: Coverage
    searched: Collection[str]  # Where new calls may be made.
    as_published: bool
    lengths: Mapping[str, int]

    def refine(self, contig: str, given: Sequence[Call]) -> list[Call]:
        length = self.lengths[contig]
        profile = self.depth.profile(contig, keep_mosaics=True)[0] if self.depth else None
        meter = DepthMeter(profile, self.depth.noise) if self.depth and profile else None
        rows = load_rows(self.evidence, contig, profile.piled if profile is not None else [])
        stacks = stack_clips(rows.clips)
        junctions = find_junctions(rows, *stacks, fewest_pairs=1 if self.as_published else 2)
        if self.as_published:
            return refine_as_published(
                given, contig, length, junctions, stacks, meter if contig in self.searched else None
            )
        junctions = junctions[junctions["support"] >= LEAST_SUPPORT]
        if meter is None:
            found = distinct(judged_alone(contig, length, junctions, self.coverage))
            return reconcile_without_depth(given, found, self.depth is None and contig in self.searched)
        found = distinct(judged_with_depth(length, junctions, meter, self.coverage))
        breakends = Breakends(*stacks, self.coverage, found.calls, contig, self.evidence.joins.get(contig, np.empty(0)))
        return Reconciler(meter, found, breakends, contig in self.searched).reconcile(given)


def refine_calls(
    given: CallSet,
    source: str,
    evidence: Table,
    depth: SampleDepth | None,
    discover: bool = True,
    as_published: bool = False,
    threads: int = 1,
) -> CallSet:
    """`discover` adds the CNVs that the evidence shows and `given` lacks."""
    header = evidence.header
    require_stated_lengths(given, source, header.contigs, "the evidence table")
    placed = place_calls(given.of_sample(header.sample, source), source, header.contigs, "the evidence table")
    if depth:
        bundles, assessed = depth.bundles, depth.assessed
    else:
        side = side_contigs(header.contigs)
        bundles, assessed = Bundles(header.contigs, skipped=side), header.contigs.keys() - side
    evidence = bundles.table(evidence)
    on_contig = (
        {name: list(own.values()) for name, own in depth.gather(placed).items()}
        if depth
        else by_contig(map(bundles.call_inside, placed))
    )
    searched = {bundles.place(contig)[0] for contig in assessed if discover}.intersection(evidence.rows)
    ploidy = depth.table.header.facts["expected_copies"]["ploidy"] if depth else 2
    refiner = _Refiner(evidence, depth, Coverage.of(header, ploidy), searched, as_published, bundles.lengths)
    contigs = [name for name in bundles.lengths if name in on_contig or name in searched]
    most_rows = max((rows.stop - rows.start for rows in evidence.rows.values()), default=1)
    threads = min(threads, max(ROWS_AT_ONCE // most_rows, 1))
    refined = map_contigs(lambda contig: refiner.refine(contig, on_contig.get(contig, [])), contigs, threads)
    calls = bundles.calls_apart(replace(call, sample=header.sample) for calls in refined for call in calls)
    # A bundle is searched whole, even its contigs that are too short to assess.
    wanted = assessed | {call.chrom for call in placed}
    calls = [call for call in calls if call.chrom in wanted]
    known = (depth.table.header if depth else header).derive("calls", **given.header.facts)
    return CallSet(known.derive("calls", refined="as published" if as_published else "yes"), calls).in_genome_order()

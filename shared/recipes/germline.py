"""Germline genomes, from reads to judged and genotyped calls, a VCF and a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from cnvlet.shared.cohort.genotype import as_sites
from cnvlet.shared.cohort.merge import Source, merge_samples
from cnvlet.shared.cohort.options import MergeOptions
from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import GAM, NormalizeOptions
from cnvlet.shared.depth.rebin import require_unique_countable
from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.snvs import require_samples
from cnvlet.shared.formats.table_io import write_table
from cnvlet.shared.genome.genome_map import GenomeMap, read_map
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sites import load_snvs
from cnvlet.shared.judge.features import Extras, measure_features
from cnvlet.shared.judge.forest import Model, load_model
from cnvlet.shared.judge.locate import SampleTables
from cnvlet.shared.judge.options import JudgeOptions
from cnvlet.shared.judge.samples import Given, KeptTables, check_options_for_reads, open_samples
from cnvlet.shared.judge.verdicts import judge, require_table_features
from cnvlet.shared.junctions.refine import refine_calls
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Progress, Reads
from cnvlet.shared.recipes import files
from cnvlet.shared.recipes.cohort import Called, write_results
from cnvlet.shared.recipes.options import LEAST_KEPT_PROBABILITY, CohortOptions
from cnvlet.shared.recipes.proposals import with_other_callers
from cnvlet.shared.recipes.results import Results, results_in
from cnvlet.shared.segment.erds_calls import call_erds
from cnvlet.shared.segment.paralog_calls import sum_paralogs, write_set_copies
from cnvlet.shared.segment.sample_depth import SampleDepth


@dataclass(frozen=True)
class GermlineOptions:
    scan: ScanOptions = field(default_factory=ScanOptions)
    normalize: NormalizeOptions = field(default_factory=NormalizeOptions)
    cohort: CohortOptions = field(default_factory=CohortOptions)
    map: str | None = None
    snvs: str | None = None
    model: str | None = None


def run_germline(
    paths: Sequence[str],
    reference_path: str,
    folder: str,
    options: GermlineOptions,
    threads: int = 1,
    progress: Progress | None = None,
) -> CallSet:
    if options.normalize.unique_reads:
        require_unique_countable(options.scan.min_mapq)
    reference, model = Reference(reference_path), load_model(options.model)
    require_table_features(model, options.model)
    scanning = replace(options.scan, starts=options.normalize.method == GAM)
    with results_in(folder) as results, open_samples(paths, reference, scanning, options.cohort.names) as samples:
        check_options_for_reads(samples, options.scan, options.normalize)
        contigs = samples[0].contigs
        genome_map = read_map(options.map, Header("", contigs=contigs), samples[0].source) if options.map else None
        if options.snvs and len(samples) > 1:
            require_samples(options.snvs, [sample.name for sample in samples])
        caller = _Caller(reference, model, genome_map, options, threads, progress)
        return write_results(results, samples, caller.call, _sites, reference, options.cohort, threads)


def _sites(called: list[CallSet]) -> CallSet:
    sources = sorted((Source(own.header.sample, own.passing()) for own in called), key=lambda source: source.name)
    return as_sites(merge_samples(sources, MergeOptions()).calls, called[0].header.contigs)


@dataclass(frozen=True)
class _Caller:
    reference: Reference
    model: Model
    genome_map: GenomeMap | None
    options: GermlineOptions
    threads: int
    progress: Progress | None

    def call(self, sample: Given, results: Results) -> Called:
        options, source, threads = self.options, sample.source, self.threads
        as_published = options.normalize.as_published
        snvs = load_snvs(options.snvs, sample.name, sample.contigs, source) if options.snvs else {}
        tables = (
            self._load(sample.data, results) if isinstance(sample.data, KeptTables) else self._scan(sample, results)
        )
        paralog_sets = self.genome_map.paralog_sets if self.genome_map else []
        by_depth, totals = sum_paralogs(call_erds(tables.depth, snvs, threads), tables.depth, paralog_sets)
        calls = refine_calls(by_depth, source, tables.evidence, tables.depth, True, as_published, threads)
        if totals:
            results.add(files.PARALOGS, write_set_copies, totals)
        if options.cohort.keep_tables:
            results.add(files.DEPTH_CALLS, write_calls, by_depth)
        if as_published:
            return Called(calls, tables)
        proposed = with_other_callers(calls, tables, source, threads)
        features = measure_features(proposed, tables, self.reference, Extras(), threads)
        if options.cohort.keep_tables:
            results.add(files.FEATURES, write_calls, features.as_table())
        settings = JudgeOptions(drop_below=LEAST_KEPT_PROBABILITY)
        return Called(judge(features, self.model, options.model, settings), tables)

    def _load(self, kept: KeptTables, results: Results) -> SampleTables:
        if self.options.cohort.keep_tables:
            results.add_copy(files.DEPTH, kept.depth)
            results.add_copy(files.EVIDENCE, kept.evidence)
        return kept.load(self.options.normalize.as_published, unused=())

    def _scan(self, sample: Given, results: Results) -> SampleTables:
        assert isinstance(sample.data, Reads)
        options, scan = self.options.normalize, sample.data.scan(self.threads, self.progress)
        sample.data.close()
        starts = scan.starts if options.method == GAM else None
        depth = normalize(scan.counts, sample.source, self.reference, options, self.genome_map, starts, self.threads)
        if self.options.cohort.keep_tables:
            for name, own in {files.COUNTS: scan.counts, files.EVIDENCE: scan.evidence, files.DEPTH: depth}.items():
                results.add(name, partial(write_table, threads=self.threads), own)
        return SampleTables(SampleDepth(depth, options.as_published), scan.evidence)

"""Other callers' calls, judged and genotyped in one sample or in several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from cnvlet.shared.cohort.genotype import as_sites
from cnvlet.shared.cohort.merge import Source, merge_callers, merge_samples
from cnvlet.shared.cohort.options import MergeOptions
from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import CARRIERS, SUPPORT, CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.forest import load_model
from cnvlet.shared.judge.from_sample import FeatureMeter, calls_for, on_contigs_of
from cnvlet.shared.judge.names import SNP_FEATURES
from cnvlet.shared.judge.options import JudgeOptions
from cnvlet.shared.judge.samples import Given, KeptTables, check_options_for_reads, open_samples
from cnvlet.shared.judge.verdicts import judge, require_table_features
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Progress
from cnvlet.shared.recipes import files
from cnvlet.shared.recipes.cohort import Called, write_results
from cnvlet.shared.recipes.options import CohortOptions
from cnvlet.shared.recipes.results import Results, results_in


@dataclass(frozen=True)
class JudgeRecipeOptions:
    scan: ScanOptions = field(default_factory=ScanOptions)
    normalize: NormalizeOptions = field(default_factory=NormalizeOptions)
    cohort: CohortOptions = field(default_factory=CohortOptions)
    judge: JudgeOptions = field(default_factory=JudgeOptions)
    model: str | None = None
    repeats: str | None = None
    common_snps: str | None = None


def run_judge(
    call_files: Mapping[str, str],
    paths: Sequence[str],
    reference_path: str,
    folder: str,
    options: JudgeRecipeOptions,
    threads: int = 1,
    progress: Progress | None = None,
) -> CallSet:
    """`call_files` are paths, by the names to record them under."""
    reference, model = Reference(reference_path), load_model(options.model, options.judge.as_published)
    with results_in(folder) as results, open_samples(paths, reference, options.scan, options.cohort.names) as samples:
        check_options_for_reads(samples, options.scan, options.normalize)
        if any(isinstance(sample.data, KeptTables) for sample in samples):
            require_table_features(model, options.model)
        proposed = _proposals(call_files, samples)
        wants_snps = not set(SNP_FEATURES).isdisjoint(model.features)
        meter = FeatureMeter.for_contigs_of(
            samples[0], reference, options.normalize, options.repeats, options.common_snps, wants_snps
        )

        def call(sample: Given, own: Results) -> Called:
            features, tables = meter.measure(proposed, sample, threads, progress)
            if options.cohort.keep_tables:
                own.add(files.FEATURES, write_calls, features.as_table())
            return Called(judge(features, model, options.model, options.judge), tables)

        def sites_of(called: list[CallSet]) -> CallSet:
            return as_sites([call for own in called for call in own.calls], samples[0].contigs)

        return write_results(results, samples, call, sites_of, reference, options.cohort, threads)


def _proposals(call_files: Mapping[str, str], samples: Sequence[Given]) -> CallSet:
    """Every call is judged, whatever its caller thought of it. In a cohort, it is judged in every sample."""
    first, sources = samples[0], []
    header = Header("calls", first.name, first.contigs)
    for name, path in sorted(call_files.items()):
        given, source = read_calls(path), display_name(path)
        calls = calls_for(first, given, source) if len(samples) == 1 else on_contigs_of(first, given, source)
        sources.append(Source(name, CallSet(header, [replace(call, sample=first.name) for call in calls])))
    options = MergeOptions(keep_failed=True)
    if len(samples) > 1:
        merged = merge_samples(sources, options).calls
        return CallSet(header, [replace(site, extra={}, paralog_set=None) for site in merged])
    sources = [Source(own.name, _without_carriers(own.given)) for own in sources]
    return sources[0].given if len(sources) == 1 else merge_callers(sources, first.name, options)


def _without_carriers(given: CallSet) -> CallSet:
    """A cohort's site becomes a call of the sample in which it is judged."""
    return replace(
        given,
        calls=[
            replace(call, extra={k: v for k, v in call.extra.items() if k not in (CARRIERS, SUPPORT)})
            if CARRIERS in call.extra
            else call
            for call in given.calls
        ],
    )

"""A batch of exomes or panels, from reads or counts to genotyped calls, a VCF and a report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from cnvlet.shared.cohort.families import check_families, require_replicates, write_checks
from cnvlet.shared.errors import InputError
from cnvlet.shared.exome.batch import Batch, batch_of, joined, on_reference, read_batch, read_panel
from cnvlet.shared.exome.calls import call_canoes
from cnvlet.shared.exome.depths import BatchDepth, normalize_batch
from cnvlet.shared.exome.genotype import genotype_exomes, with_inheritance
from cnvlet.shared.exome.members import require_references
from cnvlet.shared.exome.options import PanelOptions
from cnvlet.shared.exome.poor_targets import PoorTargets
from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.table_io import write_table
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.targets import load_targets
from cnvlet.shared.judge.samples import Given, open_samples
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Progress, Reads
from cnvlet.shared.recipes import files
from cnvlet.shared.recipes.options import CohortOptions
from cnvlet.shared.recipes.results import results_in
from cnvlet.shared.recipes.side_inputs import read_side_inputs
from cnvlet.shared.report.exome_page import build_exome_report
from cnvlet.shared.report.export import Export


@dataclass(frozen=True)
class ExomeInputs:
    reads: Sequence[str] = ()
    targets: str | None = None
    counts: Sequence[str] = ()
    reference: str | None = None
    panel: str | None = None


@dataclass(frozen=True)
class ExomeOptions:
    scan: ScanOptions = field(default_factory=ScanOptions)
    panel: PanelOptions = field(default_factory=PanelOptions)
    cohort: CohortOptions = field(default_factory=CohortOptions)
    save_panel: bool = False

    def outputs(self) -> list[str]:
        """The files that a run may write. Any other in its folder may be an input."""
        optional = {
            files.GENES: self.cohort.genes,
            files.FAMILIES: self.cohort.ped or self.cohort.replicates,
            files.PANEL: self.save_panel,
            files.DEPTH: self.cohort.keep_tables,
        }
        always = [files.CALLS, files.VCF, files.TBI, files.CSI, files.REPORT, files.QC, files.POOR_TARGETS]
        return always + [name for name, is_wanted in optional.items() if is_wanted]


def run_exome(
    inputs: ExomeInputs, folder: str, options: ExomeOptions, threads: int = 1, progress: Progress | None = None
) -> CallSet:
    reference, cohort = Reference(inputs.reference) if inputs.reference else None, options.cohort
    with results_in(folder) as results:
        saved = read_panel(inputs.panel) if inputs.panel else None
        with open_samples(inputs.reads, reference, options.scan, cohort.names) as samples:
            batch = read_batch(inputs.counts) if inputs.counts else None
            names = list(batch.counts) if batch else [sample.name for sample in samples]
            contigs, source = (
                (batch.targets.contigs, batch.source) if batch else (samples[0].contigs, samples[0].source)
            )
            pedigree, annotation = read_side_inputs(cohort, names, contigs, source)
            require_replicates(cohort.replicates, options.panel.samples or names)
            if not saved:
                require_references(names[0], len(names) - 1)
            batch = batch or joined(_counted(samples, inputs.targets or "", threads, progress))
        batch = on_reference(batch, reference)
        table, panel = normalize_batch(
            batch, saved, pedigree, replace(options.panel, replicates=cohort.replicates), threads
        )
        depth = BatchDepth(table, source)
        calls = call_canoes(depth, threads)
        genotypes = genotype_exomes(calls.passing(), source, [depth], threads)
        checks = check_families(genotypes, pedigree, cohort.replicates)
        calls = with_inheritance(calls, genotypes) if genotypes.cells["inheritance"].any() else calls

        poor, export = PoorTargets.of(depth), Export.of_cohort(genotypes, source, reference)
        hits, site_hits = (annotation.hits(own) if annotation else None for own in (calls.calls, export.calls))
        results.add_calls(
            calls, export, site_hits, build_exome_report(calls.calls, poor, hits, checks, cohort.pictures)
        )
        results.add_genes(calls.calls, hits)
        results.add(files.POOR_TARGETS, PoorTargets.write, poor)
        if checks:
            results.add(files.FAMILIES, write_checks, checks)
        for name, own, is_wanted in (
            (files.PANEL, panel, options.save_panel),
            (files.DEPTH, table, cohort.keep_tables),
        ):
            if is_wanted:
                results.add(name, partial(write_table, threads=threads), own)
    return calls


def _counted(samples: Sequence[Given], targets_path: str, threads: int, progress: Progress | None) -> Iterator[Batch]:
    targets = load_targets(targets_path, samples[0].contigs, samples[0].source)
    for sample in samples:
        if not isinstance(sample.data, Reads):
            raise InputError(f"{sample.source}: this is a table of a genome. Give reads, or counts with --counts.")
        # Headers may list the same contigs in another order.
        own = (
            targets
            if list(sample.contigs) == list(targets.contigs)
            else load_targets(targets_path, sample.contigs, sample.source)
        )
        yield batch_of(sample.data.count_targets(own, threads, progress), sample.source)
        sample.data.close()

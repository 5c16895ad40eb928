"""genotype-calls: every sample's copy number at every site."""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from cnvlet.shared.errors import InputError
from cnvlet.tools import frame, paths
from cnvlet.tools import options as shared

if TYPE_CHECKING:
    from cnvlet.shared.formats.calls import CallSet
    from cnvlet.shared.formats.genotypes import Genotypes
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.recipes.side_inputs import SideInputs


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "genotype-calls",
        "Give every sample a copy number, a genotype and qualities at every site, in one VCF with allele "
        "frequencies. With a PED, also tell what was inherited and what is de novo.",
        "genotype-calls -r ref.fa sites.bed family/*.bam --ped family.ped --readings kept.tsv > cohort.vcf\n"
        "genotype-calls -r ref.fa sites.bed kept.tsv new.bam > larger.vcf",
    )
    add = parser.add_argument
    add(
        "sites",
        type=paths.Input,
        help="from merge-calls --sites, or calls in any form that it reads; - is standard input",
    )
    add(
        "samples", type=paths.Input, nargs="+",
        help="reads, a depth and an evidence table for each sample, or the --readings of earlier runs; "
        "for exomes, the tables from panel-normalize",
    )  # fmt: skip
    parser.add_output("the VCF")
    add(
        "--vcf-index", type=paths.Output, metavar="FILE", help="compress the VCF and index it: CSI if FILE ends in .csi"
    )
    add("--pass-only", action="store_true", help="leave out the sites that did not pass")
    add("--calls", type=paths.Output, metavar="FILE", help="also write a calls table, with a row for each carrier")
    add("--readings", type=paths.Output, metavar="FILE", help="also write what the samples showed, to add others later")
    add("--checks", type=paths.Output, metavar="FILE", help="also write the Mendelian and concordance rates")
    shared.add_reference(parser, required=False, purpose="; needed for reads")
    shared.add_genes(parser)
    shared.add_cohort_options(parser)
    shared.add_revisit_options(parser)
    parser.add_common_options()
    return parser


def genotype_sites(options: argparse.Namespace) -> None:
    from cnvlet.shared.cohort.families import check_families, write_checks
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import peek_header
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.report.export import Export

    frame.require_with("--vcf-index", options.vcf_index, "-o FILE", options.output != "-")
    frame.require_with("--checks", options.checks, "--ped or --replicates", options.ped or options.replicates)
    paths.require_distinct(options.samples)
    given, reference = read_calls(options.sites), Reference(options.reference) if options.reference else None
    given = given.passing() if options.pass_only else given
    is_exome = (header := peek_header(options.samples[0])) is not None and header.kind == "panel-depth"
    with Outputs() as outputs:
        genotypes, (pedigree, annotation) = (
            _of_exomes(options, given) if is_exome else _of_genomes(options, given, reference, outputs)
        )
        checks = check_families(genotypes, pedigree, options.replicates)
        export = Export.of_cohort(genotypes, options.samples[0], reference)
        if options.calls:
            outputs.write(options.calls, write_calls, genotypes.carriers())
        outputs.write(options.checks, write_checks, checks)
        hits = annotation.hits(export.calls) if annotation else None
        outputs.write_vcf(options.output, options.vcf_index, partial(export.write_vcf, hits))


def _of_exomes(options: argparse.Namespace, given: CallSet) -> tuple[Genotypes, SideInputs]:
    from cnvlet.shared.exome.depths import BatchDepth
    from cnvlet.shared.exome.genotype import genotype_exomes
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.recipes.side_inputs import read_side_inputs

    if options.readings or options.names:
        raise InputError("--readings and --names are for genomes. To add an exome, give its panel-depth table too.")
    depths = [BatchDepth.read(path) for path in options.samples]
    names = [name for depth in depths for name in depth.names]
    side = read_side_inputs(shared.family_options(options), names, depths[0].targets.contigs, depths[0].source)
    return genotype_exomes(given, display_name(options.sites), depths, options.threads), side


def _of_genomes(
    options: argparse.Namespace, given: CallSet, reference: Reference | None, outputs: Outputs
) -> tuple[Genotypes, SideInputs]:
    from cnvlet.shared.cohort.genotype import as_sites, genotype, read_samples
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.readings import readings_table
    from cnvlet.shared.formats.table_io import write_table
    from cnvlet.shared.judge.from_sample import on_contigs_of
    from cnvlet.shared.judge.samples import check_options_for_reads, open_samples
    from cnvlet.shared.recipes.side_inputs import read_side_inputs

    scan, normalize = shared.revisit_options(options)
    with open_samples(options.samples, reference, scan, options.names, takes_readings=True) as samples:
        check_options_for_reads(samples, scan, normalize)
        first, names = samples[0], [sample.name for sample in samples]
        sites = as_sites(on_contigs_of(first, given, display_name(options.sites)), first.contigs)
        side = read_side_inputs(shared.family_options(options), names, first.contigs, first.source)
        with frame.progress_bar(options) as progress:
            readings = read_samples(sites.calls, samples, reference, normalize, options.threads, progress)
    if options.readings:
        outputs.write(options.readings, write_table, readings_table(sites, names, readings))
    return genotype(sites, names, readings), side


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), genotype_sites, argv)

"""bam-counts: one pass over the reads."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from cnvlet.shared.errors import InputError
from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_reference, add_scan_options, add_targets, scan_options, target_scan_options


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "bam-counts",
        "Count the reads of a sorted BAM, CRAM or SAM file in bins or on capture targets, and collect the "
        "abnormal ones, in one pass.",
        "bam-counts sample.bam --evidence sample.evidence.tsv > sample.counts.tsv\n"
        "bam-counts exome.bam --targets kit.bed -r ref.fa > exome.counts.tsv",
    )
    parser.add_piped_input("reads", "aligned reads, sorted by position")
    parser.add_output("the counts table")
    parser.add_argument(
        "--evidence", type=paths.Output, metavar="FILE",
        help="also write abnormal pairs, split and clipped reads and long indels",
    )  # fmt: skip
    parser.add_argument(
        "--starts", type=paths.Output, metavar="FILE", help="also write the read starts at a seeded 1%% of positions"
    )
    add = parser.add_argument
    add("--alleles", type=paths.Output, metavar="FILE", help="also write the reads for each allele of --snvs")
    add(
        "--snvs",
        type=paths.Input,
        metavar="VCF",
        help="the heterozygous SNVs to count, such as a tumour's inherited ones",
    )
    add("--snv-sample", metavar="NAME", help="whose genotypes to take from --snvs (default: this sample's)")
    add_targets(parser)
    add_reference(parser, required=False, purpose="; it gives targets their GC, and most CRAM files need it")
    add_scan_options(parser)
    parser.add_common_options()
    return parser


def count(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import write_table
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.genome.sites import load_snvs
    from cnvlet.shared.reads.scan import open_reads

    frame.require_with("--snvs", options.snvs, "--alleles", options.alleles)
    frame.require_with("--snv-sample", options.snv_sample, "--snvs", options.snvs)
    frame.require_with("--alleles", options.alleles, "--snvs", options.snvs)
    reference = Reference(options.reference) if options.reference else None
    settings = scan_options(options, evidence=bool(options.evidence), starts=bool(options.starts))
    with closing(open_reads(options.reads, reference, settings)) as reads, frame.progress_bar(options) as progress:
        sample = options.snv_sample or reads.sample.name
        snvs = load_snvs(options.snvs, sample, reads.sample.contigs, reads.source) if options.snvs else None
        scan = reads.scan(options.threads, progress, snvs)
    write = partial(write_table, threads=options.threads)
    with Outputs() as outputs:
        outputs.write(options.evidence, write, scan.evidence)
        outputs.write(options.starts, write, scan.starts)
        outputs.write(options.alleles, write, scan.alleles)
        outputs.write(options.output, write, scan.counts)


def count_on_targets(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import write_table
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.genome.targets import load_targets, with_gc
    from cnvlet.shared.reads.scan import open_reads

    for name in ("evidence", "starts", "alleles", "snvs", "regions", "bin_size"):
        if getattr(options, name):
            raise InputError(f"--{name.replace('_', '-')} is for counts in bins. Leave it out with --targets.")
    reference = Reference(options.reference) if options.reference else None
    settings = target_scan_options(options, options.index, options.sample)
    with closing(open_reads(options.reads, reference, settings)) as reads, frame.progress_bar(options) as progress:
        targets = load_targets(options.targets, reads.sample.contigs, reads.source)
        targets = with_gc(targets, reference, reads.source) if reference else targets
        counts = reads.count_targets(targets, options.threads, progress)
    with Outputs() as outputs:
        outputs.write(options.output, write_table, counts)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), lambda options: (count_on_targets if options.targets else count)(options), argv)

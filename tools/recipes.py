"""cnvlet: whole analyses in one command."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from cnvlet.shared.depth.options import EM, GAM
from cnvlet.shared.errors import InputError
from cnvlet.shared.paths import identity
from cnvlet.tools import frame, paths
from cnvlet.tools import options as shared


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "cnvlet",
        "Find copy-number variants in short reads. The steps are also executables of their own: bam-counts, "
        "paralog-map, gc-normalize, panel-normalize, hmm-call, bic-segment, pem-refine, merge-calls, jacg-features, "
        "rf-judge, rf-train, genotype-calls, purity-fit, cnv-regions, export-calls and cnv-report.",
        "cnvlet demo\ncnvlet germline -r ref.fa -o out sample.bam",
    )
    parser.add_version()
    recipes = parser.add_subparsers(title="recipes", metavar="RECIPE", required=True)

    demo = recipes.add_parser(
        "demo",
        help="simulate a small genome and call it",
        description="Simulate a small genome with known CNVs, call it, and print the calls beside the truth.",
        example="cnvlet demo -o cnvlet-demo\ncnvlet demo --examples -o examples",
    )
    demo.add_argument(
        "-o", "--output", default="cnvlet-demo", metavar="DIR", help="where to write (default: cnvlet-demo)"
    )
    demo.add_argument("--examples", action="store_true", help="instead, write simulated inputs for all four analyses")
    demo.add_common_options()
    demo.set_defaults(recipe=run_demo)

    germline = recipes.add_parser(
        "germline",
        help="call whole genomes",
        description="Call and judge the CNVs of whole genomes, and genotype every sample at every site. "
        "DIR gets calls.bed, calls.vcf.gz, report.html and qc_mqc.json.",
        example="cnvlet germline -r ref.fa -o out --genes genes.gtf.gz sample.bam\n"
        "cnvlet germline -r ref.fa -o out --ped trio.ped child.bam father.bam mother.bam",
    )
    _add_samples(germline)
    shared.add_reference(germline, required=True)
    shared.add_snvs(germline)
    shared.add_model(germline)
    _add_analysis_options(germline, EM)
    germline.set_defaults(recipe=run_germline)
    _add_exome(
        recipes.add_parser(
            "exome",
            help="call a batch of exomes or gene panels",
            description="Call and genotype a batch of exomes or gene panels, down to single exons. DIR gets calls.bed, "
            "calls.vcf.gz, poor-targets.tsv, report.html and qc_mqc.json.",
            example="cnvlet exome -r ref.fa --targets kit.bed -o out --save-panel *.bam\n"
            "cnvlet exome -r ref.fa --targets kit.bed -o new --panel out/panel.tsv.gz new.bam\n"
            "cnvlet exome --counts matrix.tsv -o out",
        )
    )
    _add_judge(
        recipes.add_parser(
            "judge",
            help="judge and genotype other callers' calls",
            description="Judge other callers' calls against the reads, and genotype every sample at them. DIR gets "
            "calls.bed, calls.vcf.gz, report.html and qc_mqc.json.",
            example="cnvlet judge -r ref.fa -o out --calls delly.bcf --calls cnvnator.txt sample.bam",
        )
    )
    _add_somatic(
        recipes.add_parser(
            "somatic",
            help="analyse a tumour",
            description="Segment a tumour, with or without its normal, and fit its purity and ploidy. DIR gets "
            "calls.bed, calls.vcf.gz, segments.tsv, segments.seg, report.html and qc_mqc.json.",
            example="cnvlet somatic -r ref.fa -o out --tumor t.bam --normal n.bam --snvs n.vcf.gz\n"
            "cnvlet somatic -o out --counts matrix.tsv --tumor T1 --normal N1",
        )
    )
    return parser


def _add_samples(parser: frame.Parser) -> None:
    parser.add_argument(
        "samples", type=paths.Input, nargs="+", metavar="READS",
        help="BAM, CRAM or SAM, sorted by position; - for standard input. A sample's kept depth and evidence tables "
        "may stand for its reads",
    )  # fmt: skip
    shared.add_cohort_options(parser)


def _add_exome(parser: frame.Parser) -> None:
    add = parser.add_argument
    add("samples", type=paths.Input, nargs="*", metavar="READS", help="BAM, CRAM or SAM, sorted by position")
    shared.add_targets(parser)
    shared.add_reference(parser, required=False, purpose="; not needed for --counts")
    add(
        "--counts", type=paths.Input, action="append", default=[], metavar="MATRIX",
        help="counts instead of reads: a matrix, or a table from bam-counts --targets. May be repeated",
    )  # fmt: skip
    add("--save-panel", action="store_true", help="also write the samples that pass QC as panel.tsv.gz")
    shared.add_cohort_options(parser)
    _add_result_options(parser)
    shared.add_panel_options(parser)
    shared.add_target_scan_options(parser)
    parser.add_common_options()
    parser.set_defaults(recipe=run_exome)


def _add_judge(parser: frame.Parser) -> None:
    _add_samples(parser)
    shared.add_reference(parser, required=True)
    parser.add_argument(
        "--calls", type=paths.Input, action="append", required=True, metavar="FILE",
        help="calls in any form that merge-calls reads. May be repeated",
    )  # fmt: skip
    shared.add_model(parser)
    shared.add_threshold(parser)
    shared.add_feature_tables(parser)
    _add_result_options(parser)
    shared.add_revisit_options(parser)
    parser.add_common_options()
    parser.set_defaults(recipe=run_judge)


def _add_somatic(parser: frame.Parser) -> None:
    add = parser.add_argument
    add(
        "--tumor",
        required=True,
        metavar="READS|COLUMN",
        help="the tumour's BAM, CRAM or SAM, or its column of --counts",
    )
    add("--normal", metavar="READS|COLUMN", help="the same for its matched normal")
    add("--counts", type=paths.Input, metavar="MATRIX", help="counts per bin instead of reads")
    shared.add_reference(parser, required=False, purpose="; not needed for --counts with a gc column")
    add(
        "--snvs",
        type=paths.Input,
        metavar="VCF",
        help="inherited SNVs, whose alleles are counted in the tumour's reads",
    )
    shared.add_purity_options(parser, "--tumor-ploidy")
    shared.add_penalty(parser)
    _add_analysis_options(parser, GAM)
    parser.set_defaults(recipe=run_somatic)


def _add_result_options(parser: frame.Parser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for the results")
    shared.add_genes(parser)
    shared.add_pictures(parser)
    parser.add_argument("--keep-tables", action="store_true", help="also write the tables between the steps")
    shared.add_as_published(parser)


def _add_analysis_options(parser: frame.Parser, method: str) -> None:
    _add_result_options(parser)
    shared.add_scan_options(parser)
    shared.add_normalize_options(parser, method)
    parser.add_common_options()


def run_somatic(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import somatic

    if options.tumor == options.normal:
        raise InputError(f"--tumor and --normal are both {options.tumor}. Give two samples.")
    if options.snvs and options.alleles:
        raise InputError("--snvs and --alleles both give the allele counts. Give one.")
    if options.counts:
        if options.snvs or options.regions or options.bin_size or options.sample:
            raise InputError("--snvs, --regions, --bin-size and --sample need reads. With --counts, leave them out.")
    else:
        frame.require_with("--tumor without --counts", True, "the FASTA, as -r", options.reference)
        options.tumor, options.normal = (path and paths.Input(path) for path in (options.tumor, options.normal))
    _check_folder(options)
    inputs = somatic.SomaticInputs(
        options.tumor, options.normal, options.counts, options.reference,
        options.snvs, options.alleles, options.map, options.genes,
    )  # fmt: skip
    settings = somatic.SomaticOptions(
        shared.scan_options(options, evidence=False), shared.normalize_options(options),
        options.penalty, options.purity, options.tumor_ploidy, options.keep_tables, shared.pictures(options),
    )  # fmt: skip
    with frame.progress_bar(options) as progress:
        somatic.run_somatic(inputs, options.output, settings, options.threads, progress)


def run_germline(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import germline

    _check_folder(options)
    paths.require_distinct(options.samples)
    settings = germline.GermlineOptions(
        shared.scan_options(options, evidence=True), shared.normalize_options(options), shared.cohort_options(options),
        options.map, options.snvs, options.model,
    )  # fmt: skip
    with frame.progress_bar(options) as progress:
        germline.run_germline(options.samples, options.reference, options.output, settings, options.threads, progress)


def run_exome(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import exome

    if bool(options.counts) == bool(options.samples) or bool(options.samples) != bool(options.targets):
        raise InputError("give either reads with --targets and -r, or --counts.")
    paths.require_distinct([*options.samples, *options.counts])
    inputs = exome.ExomeInputs(options.samples, options.targets, options.counts, options.reference, options.panel)
    settings = exome.ExomeOptions(
        shared.target_scan_options(options), shared.panel_options(options),
        shared.cohort_options(options, is_exome=True), options.save_panel,
    )  # fmt: skip
    _check_folder(options, settings.outputs())
    with frame.progress_bar(options) as progress:
        exome.run_exome(inputs, options.output, settings, options.threads, progress)


def run_judge(options: argparse.Namespace) -> None:
    from cnvlet.shared.judge.options import JudgeOptions
    from cnvlet.shared.recipes import judge

    _check_folder(options)
    paths.require_distinct([*options.samples, *options.calls])
    call_files = dict(zip(paths.source_names(options.calls, None), options.calls, strict=True))
    settings = judge.JudgeRecipeOptions(
        *shared.revisit_options(options), shared.cohort_options(options),
        JudgeOptions(options.threshold, as_published=options.as_published),
        options.model, options.repeats, options.common_snps,
    )  # fmt: skip
    with frame.progress_bar(options) as progress:
        judge.run_judge(
            call_files, options.samples, options.reference, options.output, settings, options.threads, progress
        )


def run_demo(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import demo

    _check_folder(options)
    if options.examples:
        demo.save_examples(options.output)
    else:
        print(demo.run_demo(options.output, options.threads), flush=True)


def _check_folder(options: argparse.Namespace, written: Sequence[str] = ()) -> None:
    """`written` are the files that this run may write; by default, those of any recipe."""
    from cnvlet.shared.recipes import files

    if os.path.exists(options.output) and not os.path.isdir(options.output):
        raise InputError(f"{options.output}: this is a file. Name a folder for the results.")
    folder = Path(options.output)
    results = [own / name for own in (folder, *folder.glob(f"{files.SAMPLES}/*")) for name in written or files.ALL]
    # Kept tables that stand for a sample's reads stay as they are.
    kept = {identity(path) for path in getattr(options, "samples", ())}
    results = [own for own in results if own.exists() and not (own.name in files.KEPT and identity(str(own)) in kept)]
    paths.check_paths(paths.paths_of(options, paths.Input), list(map(str, results)))


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), lambda options: options.recipe(options), argv)

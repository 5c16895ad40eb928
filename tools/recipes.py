"""cnvlet: whole analyses in one command."""

import argparse
import os
from collections.abc import Sequence

from cnvlet.shared.depth.options import EM
from cnvlet.shared.errors import InputError
from cnvlet.tools import frame
from cnvlet.tools import options as shared


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "cnvlet",
        "Find copy-number variants in short reads. The steps are also executables of their own: bam-counts, "
        "gc-normalize, hmm-call, pem-refine, export-calls and cnv-report.",
        "cnvlet demo\ncnvlet germline -r ref.fa -o out sample.bam",
    )
    parser.add_version()
    recipes = parser.add_subparsers(title="recipes", metavar="RECIPE", required=True)

    demo = recipes.add_parser(
        "demo",
        help="simulate a small genome and call it",
        description="Simulate a small genome with known CNVs, call it, and print the calls beside the truth.",
        example="cnvlet demo -o cnvlet-demo",
    )
    demo.add_argument(
        "-o", "--output", default="cnvlet-demo", metavar="DIR", help="where to write (default: cnvlet-demo)"
    )
    demo.add_common_options()
    demo.set_defaults(recipe=run_demo)

    germline = recipes.add_parser(
        "germline",
        help="call a whole genome",
        description="Call the CNVs of a whole genome. DIR gets calls.bed, calls.vcf.gz, report.html and qc_mqc.json.",
        example="cnvlet germline -r ref.fa -o out --genes genes.gtf.gz sample.bam",
    )
    germline.add_argument("reads", type=frame.Input, help="BAM, CRAM or SAM, sorted by position; - for standard input")
    shared.add_reference(germline, required=True)
    germline.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder for the results")
    shared.add_snvs(germline)
    shared.add_genes(germline)
    shared.add_pictures(germline)
    germline.add_argument("--keep-tables", action="store_true", help="also write the tables between the steps")
    shared.add_as_published(germline)
    shared.add_scan_options(germline)
    shared.add_normalize_options(germline, EM)
    germline.add_common_options()
    germline.set_defaults(recipe=run_germline)
    return parser


def run_germline(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import germline

    _check_folder(options)
    settings = germline.GermlineOptions(
        shared.scan_options(options, evidence=True),
        shared.normalize_options(options),
        options.map,
        options.snvs,
        options.genes,
        options.keep_tables,
        options.pictures,
    )
    with frame.progress_bar(options) as progress:
        germline.run_germline(options.reads, options.reference, options.output, settings, options.threads, progress)


def run_demo(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import demo

    _check_folder(options)
    print(demo.run_demo(options.output, options.threads), flush=True)


def _check_folder(options: argparse.Namespace) -> None:
    from cnvlet.shared.recipes import files

    if os.path.isdir(options.output):
        results = [os.path.join(options.output, name) for name in files.ALL]
        frame.check_paths(frame.paths_of(options, frame.Input), results)
    elif os.path.exists(options.output):
        raise InputError(f"{options.output}: this is a file. Name a folder for the results.")


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), lambda options: options.recipe(options), argv)

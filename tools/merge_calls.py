"""merge-calls: one call set from several callers, or cohort sites from many samples."""

import argparse
from collections.abc import Sequence

from cnvlet.shared.cohort.options import MergeOptions
from cnvlet.shared.errors import InputError, some_of
from cnvlet.tools import frame, paths


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "merge-calls",
        "Merge several callers' calls for one sample or, with --sites, many samples' calls into sites. It reads calls "
        "tables, BED, VCF, BCF and the tables of CNVnator, CNVpytor, Lumpy, Seeksv, CNVkit and XHMM.",
        "merge-calls calls.bed delly.bcf cnvnator.txt > merged.bed\nmerge-calls --sites cohort/*.bed > sites.bed",
    )
    add, usual = parser.add_argument, MergeOptions()
    add("calls", type=paths.Input, nargs="+", help="the files of calls; - is standard input")
    parser.add_output("the merged calls")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--sites", action="store_true", help="merge across samples")
    mode.add_argument(
        "--sample", metavar="NAME", help="the sample that all files are of; of a file with several, only it is taken"
    )
    add("--names", type=frame.comma_list, metavar="A,B", help="a name for each file (default: from the files' names)")
    add(
        "--priority", type=frame.comma_list, default=(), metavar="A,B",
        help="take breakpoints from these files, by name and in this order (default: from the most precise call)",
    )  # fmt: skip
    add(
        "--overlap", type=frame.number_between(0.01, 1), default=usual.overlap, metavar="SHARE",
        help=f"the reciprocal overlap at which calls are merged (default: {usual.overlap})",
    )  # fmt: skip
    add(
        "--min-support", type=frame.whole_number(1), default=usual.min_support, metavar="N",
        help=f"keep what this many files have or, with --sites, this many samples (default: {usual.min_support})",
    )  # fmt: skip
    add("--keep-failed", action="store_true", help="also merge the calls that did not pass their caller's filters")
    parser.add_common_options()
    return parser


def merge(options: argparse.Namespace) -> None:
    from cnvlet.shared.cohort.merge import Source, merge_callers, merge_samples
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.outputs import Outputs

    paths.require_distinct(options.calls)
    names = paths.source_names(options.calls, options.names)
    if unknown := [name for name in options.priority if name not in names]:
        raise InputError(f"--priority names {some_of(unknown)}, but the files are {some_of(names)}. Use those names.")
    settings = MergeOptions(options.overlap, options.min_support, options.priority, options.keep_failed)
    sources = (Source(name, read_calls(path)) for name, path in sorted(zip(names, options.calls, strict=True)))
    merged = merge_samples(sources, settings) if options.sites else merge_callers(sources, options.sample, settings)
    with Outputs() as outputs:
        outputs.write(options.output, write_calls, merged)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), merge, argv)

"""Groups of options that a tool and a recipe share, so that both take the same words."""

import argparse

from cnvlet.shared.reads.options import EXCLUDED_FLAGS, ScanOptions
from cnvlet.tools.frame import Input, Parser, whole_number


def add_reference(parser: Parser, required: bool, purpose: str = "") -> None:
    parser.add_argument(
        "-r", "--reference", type=Input, required=required, metavar="FASTA",
        help=f"the reference that the reads were aligned to, plain or bgzipped{purpose}",
    )  # fmt: skip


def add_scan_options(parser: Parser) -> None:
    add = parser.add_argument_group("reads").add_argument
    add("--regions", type=Input, metavar="BED", help="look only at these regions")
    add("--index", type=Input, metavar="FILE", help="the reads' index, if not beside them; it speeds up --regions")
    add("--sample", metavar="NAME", help="the sample's name (default: from the read groups, else the file name)")
    add("--bin-size", type=whole_number(10, 10**7), metavar="BP", help="(default: from the depth; 100 at 30x)")
    add("--min-mapq", type=whole_number(0, 60), default=0, metavar="Q", help="count no read below this (default: 0)")
    add(
        "--exclude-flags", type=whole_number(0, 0xFFFF), default=EXCLUDED_FLAGS, metavar="MASK",
        help="count no read with any of these SAM flags (default: 0xF04, which is unmapped, secondary, "
        "failing QC, duplicate and supplementary)",
    )  # fmt: skip


def scan_options(options: argparse.Namespace, evidence: bool, starts: bool = False) -> ScanOptions:
    return ScanOptions(
        bin_size=options.bin_size,
        min_mapq=options.min_mapq,
        excluded_flags=options.exclude_flags,
        regions=options.regions,
        index=options.index,
        sample=options.sample,
        evidence=evidence,
        starts=starts,
    )

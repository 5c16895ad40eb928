"""cnv-regions: CNVs that recur in cases, against controls."""

import argparse
from collections.abc import Sequence
from dataclasses import replace

from cnvlet.shared.cohort.options import RegionOptions
from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_genes


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "cnv-regions",
        "Merge the passing calls of many samples into recurrent regions, and test each for more carriers among cases "
        "than among controls.",
        "cnv-regions --cases cases/*.bed --controls controls/*.bed --genes genes.gtf.gz > regions.tsv",
    )
    add, share, usual = parser.add_argument, frame.number_between(0, 1), RegionOptions()
    for group in ("case", "control"):
        add(
            f"--{group}s", type=paths.Input, nargs="+", action="extend", required=True, metavar="FILE",
            help=f"the {group}s' calls: a file for each sample, or files with a sample column",
        )  # fmt: skip
        add(
            f"--{group}-count", type=frame.whole_number(1), metavar="N",
            help=f"how many {group}s there are, if some have no file and no call",
        )  # fmt: skip
    parser.add_output("the regions, the most significant first")
    add_genes(parser)
    for flag, kind, what in (
        ("--overlap", share, "the reciprocal overlap at which calls are merged; 0 for any"),
        ("--min-cases", frame.whole_number(1), "list only regions with this many case carriers"),
        ("--max-control-frequency", share, "mark a region Common above this share of controls"),
        ("--max-case-frequency", share, "or above this share of cases; the paper has 0.2"),
    ):
        default = getattr(usual, flag[2:].replace("-", "_"))
        add(flag, type=kind, default=default, metavar="N", help=f"{what} (default: {default})")
    parser.add_common_options()
    return parser


def find_regions(options: argparse.Namespace) -> None:
    from cnvlet.shared.cohort.groups import GroupReader
    from cnvlet.shared.cohort.regions import recurrent_regions
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.region_table import write_regions
    from cnvlet.shared.genome.genes import Annotation

    paths.require_distinct([*options.cases, *options.controls])
    reader = GroupReader()
    cases = reader.read(options.cases, options.case_count, "--case-count")
    controls = reader.read(options.controls, options.control_count, "--control-count")
    settings = RegionOptions(
        options.overlap, options.min_cases, options.max_control_frequency, options.max_case_frequency
    )
    regions = recurrent_regions(cases, controls, settings)
    if options.genes:
        annotation = Annotation.read(options.genes, list(reader.reference.spellings.values()), "the calls")
        hits = annotation.hits([region.span for region in regions])
        regions = [replace(region, genes=[hit.gene for hit in own]) for region, own in zip(regions, hits, strict=True)]
    with Outputs() as outputs:
        outputs.write(options.output, write_regions, regions)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), find_regions, argv)

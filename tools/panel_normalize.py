"""panel-normalize: what each sample's targets should hold, by the other samples."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame, paths
from cnvlet.tools import options as shared


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "panel-normalize",
        "Give each sample of a batch of exomes or gene panels the count to expect at each target and its variance, "
        "from the other samples or from a saved panel. Samples that fail QC are flagged, and are no references.",
        "panel-normalize *.counts.tsv --save-panel kit.panel.tsv.gz | hmm-call --model canoes > calls.bed\n"
        "panel-normalize new.counts.tsv --panel kit.panel.tsv.gz > new.depth.tsv",
    )
    add = parser.add_argument
    add(
        "counts", type=paths.Input, nargs="*", default=[paths.Input("-")],
        help="tables from bam-counts --targets, or count matrices (default: standard input)",
    )  # fmt: skip
    parser.add_output("the panel-depth table")
    add("--save-panel", type=paths.Output, metavar="FILE", help="also write the samples that pass QC as a panel")
    add("--poor-targets", type=paths.Output, metavar="FILE", help="also list the targets that are too poor to call")
    shared.add_reference(parser, required=False, purpose="; it gives GC content to counts that lack it")
    shared.add_panel_options(parser)
    shared.add_ped(parser)
    shared.add_as_published(parser)
    parser.add_common_options()
    return parser


def normalize(options: argparse.Namespace) -> None:
    from functools import partial

    from cnvlet.shared.exome.batch import on_reference, read_batch, read_panel
    from cnvlet.shared.exome.depths import BatchDepth, normalize_batch
    from cnvlet.shared.exome.poor_targets import PoorTargets
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.ped import read_ped
    from cnvlet.shared.formats.table_io import write_table
    from cnvlet.shared.genome.reference import Reference

    paths.require_distinct(options.counts)
    batch = on_reference(read_batch(options.counts), Reference(options.reference) if options.reference else None)
    saved = read_panel(options.panel) if options.panel else None
    pedigree = read_ped(options.ped, batch.counts) if options.ped else {}
    table, panel = normalize_batch(batch, saved, pedigree, shared.panel_options(options), options.threads)
    write = partial(write_table, threads=options.threads)
    with Outputs() as outputs:
        outputs.write(options.save_panel, write, panel)
        if options.poor_targets:
            outputs.write(options.poor_targets, PoorTargets.write, PoorTargets.of(BatchDepth(table, batch.source)))
        outputs.write(options.output, write, table)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), normalize, argv)

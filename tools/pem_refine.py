"""pem-refine: calls, checked against the abnormal reads."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_as_published


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "pem-refine",
        "Confirm and sharpen calls with read pairs, split reads and clipped reads, and add the deletions and "
        "duplications of 50 bp or more that these show.",
        "hmm-call s.depth.tsv | pem-refine --evidence s.evidence.tsv --depth s.depth.tsv > s.calls.bed",
    )
    parser.add_piped_input("calls", "a calls table, a BED with DEL or DUP in its fourth column, or a VCF")
    parser.add_output("the calls table")
    parser.add_argument(
        "--evidence", type=paths.Input, required=True, metavar="FILE", help="the table from bam-counts --evidence"
    )
    parser.add_argument(
        "--depth", type=paths.Input, metavar="FILE",
        help="the table from gc-normalize; it gives copy numbers and rejects false junctions",
    )  # fmt: skip
    parser.add_argument("--given-only", action="store_true", help="refine the given calls and add none")
    add_as_published(parser)
    parser.add_common_options()
    return parser


def refine(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.header import require_same_sample
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import read_table
    from cnvlet.shared.junctions.refine import refine_calls
    from cnvlet.shared.segment.sample_depth import SampleDepth

    # First, because in one long pipe the other tables are complete only when the calls arrive.
    given = read_calls(options.calls)
    evidence = read_table(options.evidence, "evidence")
    depth = SampleDepth.read(options.depth, options.as_published) if options.depth else None
    headers = {options.evidence: evidence.header, options.calls: given.header}
    require_same_sample(headers | ({options.depth: depth.table.header} if depth else {}))
    source, discover = display_name(options.calls), not options.given_only
    calls = refine_calls(given, source, evidence, depth, discover, options.as_published, options.threads)
    with Outputs() as outputs:
        outputs.write(options.output, write_calls, calls)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), refine, argv)

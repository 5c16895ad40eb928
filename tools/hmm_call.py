"""hmm-call: from depth to calls."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_as_published, add_map, add_snvs


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "hmm-call",
        "Call deletions, duplications and aneuploidies from a depth table with a hidden Markov model.",
        "hmm-call sample.depth.tsv --snvs sample.vcf.gz > sample.depth-calls.bed",
    )
    parser.add_piped_input("depth", "the depth table from gc-normalize or, for canoes, from panel-normalize")
    parser.add_output("the calls table")
    parser.add_argument(
        "--model", choices=["erds", "pse", "canoes"], default="erds",
        help="erds: depth and heterozygous SNVs (default); pse: the insert sizes and orientations of read pairs; "
        "canoes: exomes and gene panels",
    )  # fmt: skip
    parser.add_argument(
        "--evidence", type=paths.Input, metavar="FILE", help="for pse: the table from bam-counts --evidence"
    )
    add_snvs(parser)
    add_map(parser)
    parser.add_argument(
        "--paralogs",
        type=paths.Output,
        metavar="FILE",
        help="also write the copy number of each of the map's paralog sets",
    )
    add_as_published(parser)
    parser.add_common_options()
    return parser


def call(options: argparse.Namespace) -> None:
    is_pse = options.model == "pse"
    frame.require_with("--model pse", is_pse, "--evidence", options.evidence)
    frame.require_with("--evidence", options.evidence, "--model pse", is_pse)
    frame.require_with("--snvs or --map", options.snvs or options.map, "--model erds", options.model == "erds")
    frame.require_with("--paralogs", options.paralogs, "--map", options.map)
    {"erds": _call_erds, "pse": _call_pse, "canoes": _call_canoes}[options.model](options)


def _call_canoes(options: argparse.Namespace) -> None:
    from cnvlet.shared.exome.calls import call_canoes
    from cnvlet.shared.exome.depths import BatchDepth
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.outputs import Outputs

    calls = call_canoes(BatchDepth.read(options.depth, options.as_published), options.threads)
    with Outputs() as outputs:
        outputs.write(options.output, write_calls, calls)


def _call_pse(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.header import require_same_sample
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.schemas import BASES_COLUMNS
    from cnvlet.shared.formats.table_io import read_table
    from cnvlet.shared.segment.pse_calls import call_pse

    depth = read_table(options.depth, "depth", unused=("insert_shift", "insert_sd", "gc"))
    evidence = read_table(options.evidence, "evidence", unused=BASES_COLUMNS)
    require_same_sample({options.depth: depth.header, options.evidence: evidence.header})
    calls = call_pse(depth, evidence, display_name(options.depth), options.as_published, options.threads)
    with Outputs() as outputs:
        outputs.write(options.output, write_calls, calls)


def _call_erds(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.genome.genome_map import read_map
    from cnvlet.shared.genome.sites import load_snvs
    from cnvlet.shared.segment.erds_calls import call_erds
    from cnvlet.shared.segment.paralog_calls import sum_paralogs, write_set_copies
    from cnvlet.shared.segment.sample_depth import SampleDepth

    depth = SampleDepth.read(options.depth, options.as_published)
    table, source = depth.table, "the depth table"
    snvs = (
        load_snvs(options.snvs, table.header.sample, table.header.contigs, source, table.header.are_lengths_known)
        if options.snvs
        else {}
    )
    if genome_map := read_map(options.map, table.header, source) if options.map else None:
        genome_map.check_read_length(table.header)
    sets = genome_map.paralog_sets if genome_map else []
    calls, totals = sum_paralogs(call_erds(depth, snvs, options.threads), depth, sets)
    with Outputs() as outputs:
        outputs.write(options.paralogs, write_set_copies, totals)
        outputs.write(options.output, write_calls, calls)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), call, argv)

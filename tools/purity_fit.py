"""purity-fit: from a tumour's segments to purity, ploidy and whole copy numbers."""

import argparse
from collections.abc import Sequence

from cnvlet.tools import frame, paths
from cnvlet.tools.options import add_purity_options


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "purity-fit",
        "Fit a tumour's purity and ploidy, and add whole copy numbers to its segments; with allele counts, also the "
        "minor copy number and loss of heterozygosity. The fit and its runners-up go in the table's header.",
        "purity-fit segments.tsv --alleles tumor.alleles.tsv --calls calls.bed > fitted.tsv",
    )
    parser.add_piped_input("segments", "the table from bic-segment --segments")
    parser.add_output("the segments with their copy numbers")
    parser.add_argument(
        "--calls", type=paths.Output, metavar="FILE", help="also write the calls that follow from the fit"
    )
    add_purity_options(parser, "--ploidy")
    parser.add_common_options()
    return parser


def fit(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.formats.table_io import read_table, write_table
    from cnvlet.shared.genome.sites import load_alleles
    from cnvlet.shared.segment.somatic_calls import somatic_calls
    from cnvlet.shared.tumor.fit import fit_purity

    segments = read_table(options.segments, "segments")
    header = segments.header
    alleles = load_alleles(options.alleles, header, header.facts["normal"], "the segments") if options.alleles else {}
    fitted = fit_purity(segments, alleles, options.purity, options.tumor_ploidy)
    with Outputs() as outputs:
        outputs.write(options.calls, write_calls, somatic_calls(fitted))
        outputs.write(options.output, write_table, fitted)


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), fit, argv)

"""jacg-features: calls, with what the reads and the sequence say of each."""

import argparse
from collections.abc import Sequence

from cnvlet.shared.errors import InputError
from cnvlet.tools import frame, paths
from cnvlet.tools import options as shared


def build_parser() -> frame.Parser:
    parser = frame.Parser(
        "jacg-features",
        "Give each call CNV-JACG's 21 features and 36 more, for rf-judge or rf-train. Indexed reads are read only "
        "around the calls. From a sample's tables it is quicker still, but the three SNP features are left out.",
        "jacg-features -r ref.fa delly.bcf sample.bam | rf-judge > judged.bed\n"
        "jacg-features -r ref.fa calls.bed s.depth.tsv s.evidence.tsv > features.tsv",
    )
    add = parser.add_argument
    add("calls", type=paths.Input, help="calls in any form that merge-calls reads; - is standard input")
    add("samples", type=paths.Input, nargs="+", metavar="sample", help="its reads, or its depth and evidence tables")
    parser.add_output("the calls with their features")
    shared.add_reference(parser, required=True)
    shared.add_feature_tables(parser)
    shared.add_revisit_options(parser)
    parser.add_common_options()
    return parser


def measure(options: argparse.Namespace) -> None:
    from cnvlet.shared.formats.call_files import read_calls
    from cnvlet.shared.formats.calls import CallSet
    from cnvlet.shared.formats.calls_table import write_calls
    from cnvlet.shared.formats.inputs import display_name
    from cnvlet.shared.formats.outputs import Outputs
    from cnvlet.shared.genome.reference import Reference
    from cnvlet.shared.judge.from_sample import FeatureMeter, calls_for
    from cnvlet.shared.judge.samples import KeptTables, check_options_for_reads, open_samples

    # First, because in one long pipe the tables are complete only when the calls arrive.
    given, reference = read_calls(options.calls), Reference(options.reference)
    scan, normalize = shared.revisit_options(options)
    with open_samples(options.samples, reference, scan) as samples, frame.progress_bar(options) as progress:
        check_options_for_reads(samples, scan, normalize)
        sample, *others = samples
        if others:
            raise InputError(f"the inputs are of {len(samples)} samples. Give one, or use `cnvlet judge`.")
        frame.require_with("--common-snps", options.common_snps, "reads", not isinstance(sample.data, KeptTables))
        calls = CallSet(given.header, calls_for(sample, given, display_name(options.calls)))
        meter = FeatureMeter.for_contigs_of(sample, reference, normalize, options.repeats, options.common_snps, True)
        features, _ = meter.measure(calls, sample, options.threads, progress)
    with Outputs() as outputs:
        outputs.write(options.output, write_calls, features.as_table())


def main(argv: Sequence[str] | None = None) -> int:
    return frame.run(build_parser(), measure, argv)

"""Groups of options that a tool and a recipe share, so that both take the same words."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace

from cnvlet.shared.depth.options import METHODS, NormalizeOptions
from cnvlet.shared.exome.options import PanelOptions
from cnvlet.shared.genome.options import BUILD_NAMES, HIGHEST_PLOIDY, PloidyOptions
from cnvlet.shared.judge.options import OVERTURNING, JudgeOptions
from cnvlet.shared.reads.options import DUPLICATE_FLAG, EXCLUDED_FLAGS, TARGET_MAPQ, ScanOptions
from cnvlet.shared.recipes.options import CohortOptions
from cnvlet.shared.report.options import EXOME_PICTURES, PICTURES
from cnvlet.tools.frame import Parser, comma_list, number_between, whole_number
from cnvlet.tools.paths import Input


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
    _add_read_filters(add)


def add_target_scan_options(parser: Parser) -> None:
    _add_read_filters(parser.add_argument_group("reads").add_argument)


def _add_read_filters(add: Callable[..., object]) -> None:
    add(
        "--min-mapq", type=whole_number(0, 60), metavar="Q",
        help=f"count no read below this (default: 0 in bins, {TARGET_MAPQ} on targets)",
    )  # fmt: skip
    add("--keep-duplicates", action="store_true", help="count reads marked as duplicates, as amplicons need")
    add(
        "--exclude-flags", type=whole_number(0, 0xFFFF), default=EXCLUDED_FLAGS, metavar="MASK",
        help="count no read with any of these SAM flags (default: 0xF04, which is unmapped, secondary, "
        "failing QC, duplicate and supplementary)",
    )  # fmt: skip


def scan_options(options: argparse.Namespace, evidence: bool, starts: bool = False) -> ScanOptions:
    return ScanOptions(
        bin_size=options.bin_size,
        min_mapq=options.min_mapq or 0,
        excluded_flags=_excluded_flags(options),
        regions=options.regions,
        index=options.index,
        sample=options.sample,
        evidence=evidence,
        starts=starts,
    )


def target_scan_options(
    options: argparse.Namespace, index: str | None = None, sample: str | None = None
) -> ScanOptions:
    min_mapq = TARGET_MAPQ if options.min_mapq is None else options.min_mapq
    return ScanOptions(min_mapq=min_mapq, excluded_flags=_excluded_flags(options), index=index, sample=sample)


def _excluded_flags(options: argparse.Namespace) -> int:
    return int(options.exclude_flags & ~(DUPLICATE_FLAG * options.keep_duplicates))


def add_targets(parser: Parser) -> None:
    parser.add_argument("--targets", type=Input, metavar="BED", help="the capture targets, as BED or an interval list")


def add_panel_options(parser: Parser) -> None:
    add = parser.add_argument
    add("--panel", type=Input, metavar="FILE", help="a saved panel, whose samples are then the only references")
    add(
        "--sample", action="append", default=[], metavar="NAME",
        help="take only this sample, and the others as its references. May be repeated",
    )  # fmt: skip
    _add_ploidy_options(parser)


def panel_options(options: argparse.Namespace) -> PanelOptions:
    return PanelOptions(options.sample, ploidy_options(options), options.as_published)


def add_map(parser: Parser) -> None:
    parser.add_argument(
        "--map", type=Input, metavar="FILE",
        help="the table from paralog-map, or a mappability track as BED, bedGraph or bigWig",
    )  # fmt: skip


def add_normalize_options(parser: Parser, method: str) -> None:
    add_map(parser)
    add = parser.add_argument_group("expected depth").add_argument
    add(
        "--method", choices=METHODS, default=method,
        help=f"em: a Poisson mixture for each GC class (ERDS); "
        f"gam: splines for each library (BIC-seq2). Default: {method}",
    )  # fmt: skip
    add("--unique-reads", action="store_true", help="count only reads of MAPQ 20 or more, against mappable positions")
    add(
        "--mappable-per-bin", type=whole_number(10), metavar="N",
        help="join bins until each holds about this many mappable positions",
    )  # fmt: skip
    _add_ploidy_options(parser)


def _add_ploidy_options(parser: Parser) -> None:
    add = parser.add_argument_group("expected copies").add_argument
    add("--sex", type=_sex, metavar="XX|XY|...", help="the sex chromosomes to expect (default: inferred)")
    add(
        "--ploidy", type=_ploidy, action="append", default=[], metavar="[CONTIG=]N",
        help="copies of the genome (default: 2), or of one contig; 0 leaves a contig out. May be repeated",
    )  # fmt: skip
    add(
        "--par", type=_par, metavar="BUILD|BED",
        help=f"pseudoautosomal regions: {', '.join(BUILD_NAMES)} or a BED file (default: recognised from X)",
    )  # fmt: skip
    add(
        "--sex-chromosomes", type=_contig_pair, metavar="X,Y",
        help="their contigs, if these are not named X and Y or Z and W; give just `,` for none",
    )  # fmt: skip


def normalize_options(options: argparse.Namespace, is_tumor: bool = False) -> NormalizeOptions:
    ploidy = ploidy_options(options)
    return NormalizeOptions(
        options.method, ploidy, options.unique_reads, options.mappable_per_bin, is_tumor, options.as_published
    )


def ploidy_options(options: argparse.Namespace) -> PloidyOptions:
    stated = dict(options.ploidy)
    return PloidyOptions(stated.pop("", 2), stated, options.sex, options.sex_chromosomes, options.par)


def add_revisit_options(parser: Parser) -> None:
    """For the tools that read only around given sites."""
    add = parser.add_argument_group("reads").add_argument
    add("--index", type=Input, metavar="FILE", help="the reads' index, if not beside them; without one, all are read")
    add("--sample", metavar="NAME", help="the sample's name (default: from the read groups, else the file name)")
    _add_ploidy_options(parser)


def revisit_options(options: argparse.Namespace) -> tuple[ScanOptions, NormalizeOptions]:
    return ScanOptions(index=options.index, sample=options.sample), NormalizeOptions(ploidy=ploidy_options(options))


def add_feature_tables(parser: Parser) -> None:
    add = parser.add_argument
    add("--repeats", type=Input, metavar="BED", help="repeats (default: soft-masked bases and tandem repeats)")
    add("--common-snps", type=Input, metavar="FILE", help="common SNPs, as VCF or BED (default: those the reads show)")


def add_model(parser: Parser) -> None:
    parser.add_argument("--model", type=Input, metavar="FILE", help="forests from rf-train (default: the shipped ones)")


def add_threshold(parser: Parser) -> None:
    parser.add_argument(
        "--threshold", type=number_between(0, 1), default=JudgeOptions.threshold, metavar="P",
        help=f"the probability at which a call passes (default: {JudgeOptions.threshold}); "
        f"one that its caller rejected needs at least {OVERTURNING}",
    )  # fmt: skip


def add_ped(parser: Parser) -> None:
    parser.add_argument("--ped", type=Input, metavar="FILE", help="the samples' pedigree, as PED or FAM")


def add_cohort_options(parser: Parser) -> None:
    add_ped(parser)
    add = parser.add_argument
    add("--names", type=comma_list, metavar="A,B", help="a sample name for each file of reads")
    add(
        "--replicates", type=comma_list, action="append", default=[], metavar="A,B",
        help="samples of one person, whose concordance is wanted. May be repeated",
    )  # fmt: skip


def family_options(options: argparse.Namespace) -> CohortOptions:
    return CohortOptions(options.names, options.ped, options.replicates, options.genes)


def cohort_options(options: argparse.Namespace, is_exome: bool = False) -> CohortOptions:
    return replace(family_options(options), pictures=pictures(options, is_exome), keep_tables=options.keep_tables)


def add_snvs(parser: Parser) -> None:
    parser.add_argument(
        "--snvs", type=Input, metavar="VCF", help="the sample's SNVs; heterozygous ones speak against a deletion"
    )


def add_genes(parser: Parser) -> None:
    parser.add_argument("--genes", type=Input, metavar="FILE", help="genes to name, as BED, GFF3 or GTF")


def add_pictures(parser: Parser) -> None:
    parser.add_argument(
        "--pictures", type=whole_number(0), metavar="N",
        help=f"how many calls get a picture in the report (default: {PICTURES}; {EXOME_PICTURES} for exomes)",
    )  # fmt: skip


def pictures(options: argparse.Namespace, is_exome: bool = False) -> int:
    return int(options.pictures) if options.pictures is not None else EXOME_PICTURES if is_exome else PICTURES


def add_penalty(parser: Parser) -> None:
    parser.add_argument(
        "--penalty", type=number_between(0.01, 1000), metavar="LAMBDA",
        help="higher gives fewer segments (default: 1 times the measured dispersion; 1.2 as published)",
    )  # fmt: skip


def add_alleles(parser: Parser) -> None:
    parser.add_argument(
        "--alleles", type=Input, metavar="FILE",
        help="the tumour's reads at heterozygous SNVs: from bam-counts --alleles, a VCF with AD, or a table of "
        "chrom, position, ref_count and alt_count",
    )  # fmt: skip


def add_purity_options(parser: Parser, ploidy_flag: str) -> None:
    add_alleles(parser)
    add = parser.add_argument
    add("--purity", type=number_between(0.01, 1), metavar="SHARE", help="the share of tumour cells, if it is known")
    add(
        ploidy_flag,
        dest="tumor_ploidy",
        type=number_between(1, 6),
        metavar="N",
        help="their mean copy number, if it is known",
    )


def add_as_published(parser: Parser) -> None:
    parser.add_argument("--as-published", action="store_true", help="follow the paper, without our improvements")


def _sex(text: str) -> tuple[int, int]:
    letters = {"FEMALE": "XX", "MALE": "XY"}.get(text.upper(), text.upper())
    if not (found := re.fullmatch("([XZ]{1,5})(?:([YW]{1,4})|[0O])?", letters)):
        raise argparse.ArgumentTypeError(f"'{text}' is no set of sex chromosomes, such as XX, XY, X0, XXY or ZW")
    return len(found[1]), len(found[2] or "")


def _ploidy(text: str) -> tuple[str, int]:
    contig, _, copies = text.rpartition("=")
    return contig, whole_number(0 if contig else 1, HIGHEST_PLOIDY)(copies)


def _par(text: str) -> str:
    return {name.lower(): name for name in BUILD_NAMES}.get(text.lower()) or Input(text)


def _contig_pair(text: str) -> tuple[str, str]:
    x, _, y = text.partition(",")
    return x, y

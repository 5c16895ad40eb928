"""Calls as VCF 4.2, in the form that bcftools, truvari, AnnotSV, VEP and IGV all read."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO

from cnvlet.shared import __version__
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import CARRIERS, DEL, DUP, FILTERS, MISSING, PASS, SOURCES, SUPPORT, Call, format_value
from cnvlet.shared.formats.gene_table import GeneHit

_DECLARATIONS = """\
##ALT=<ID=DEL,Description="Deletion">
##ALT=<ID=DUP,Description="Duplication">
##INFO=<ID=END,Number=1,Type=Integer,Description="Last base of the event">
##INFO=<ID=SVTYPE,Number=1,Type=String,Description="DEL or DUP">
##INFO=<ID=SVLEN,Number=.,Type=Integer,Description="Length of the event, negative for a deletion">
##INFO=<ID=SVCLAIM,Number=1,Type=String,Description="Shown by depth (D), by a junction (J) or by both (DJ)">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The breakpoints are not known to the base">
##INFO=<ID=CIPOS,Number=2,Type=Integer,Description="Confidence interval around POS">
##INFO=<ID=CIEND,Number=2,Type=Integer,Description="Confidence interval around END">
##INFO=<ID=PARALOGS,Number=1,Type=Integer,Description="Set of indistinguishable regions over which CN is summed">
##INFO=<ID=GENES,Number=.,Type=String,Description="Genes that the event overlaps">
##INFO=<ID=EXONS,Number=.,Type=String,Description="Exons that it overlaps, as gene|transcript|first-last|total">
##INFO=<ID=SUPPORT,Number=1,Type=Integer,Description="How many merged files or samples have the event">
##INFO=<ID=SOURCES,Number=.,Type=String,Description="The merged files that have it">
##INFO=<ID=CARRIERS,Number=.,Type=String,Description="The merged samples that have it">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=CN,Number=1,Type=Integer,Description="Copy number">
##FORMAT=<ID=CNQ,Number=1,Type=Float,Description="Phred-scaled probability that the copy number is the expected one">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Phred-scaled probability that CN is wrong">
##FORMAT=<ID=CNF,Number=1,Type=Float,Description="Copy number from depth, not rounded">
##FORMAT=<ID=ECN,Number=1,Type=Integer,Description="Copy number expected here without the event">
##FORMAT=<ID=PE,Number=1,Type=Integer,Description="Read pairs across the junction">
##FORMAT=<ID=SR,Number=1,Type=Integer,Description="Split reads across the junction">
##FORMAT=<ID=CR,Number=1,Type=Integer,Description="Other reads clipped at the breakpoints">
##FORMAT=<ID=MF,Number=1,Type=Float,Description="Share of cells that carry a mosaic or subclonal event">"""
_COHORT_DECLARATIONS = """\
##INFO=<ID=AC,Number=A,Type=Integer,Description="Alleles with the event in the genotypes">
##INFO=<ID=AN,Number=1,Type=Integer,Description="Called alleles in the genotypes">
##INFO=<ID=AF,Number=A,Type=Float,Description="Allele frequency, from the copy numbers">
##FORMAT=<ID=SQ,Number=1,Type=Float,Description="Phred-scaled probability that no target here has the event">
##FORMAT=<ID=NQ,Number=1,Type=Float,Description="Phred-scaled probability that the sample has the event">
##FORMAT=<ID=INH,Number=1,Type=String,Description="Inheritance: maternal, paternal, both, de_novo or unknown">
##FORMAT=<ID=DQ,Number=1,Type=Float,Description="Phred-scaled doubt that the child has it and neither parent">"""
_FORMAT = "GT:CN:CNQ:GQ:CNF:ECN:PE:SR:CR:MF"
# These would break a ##contig line, or make a record of a comment.
_UNWRITABLE_CONTIG = re.compile(r'[\s,<>"]|^[#*=[]')


def write_vcf(
    calls: Sequence[Call],
    samples: Sequence[str],
    contigs: Mapping[str, int | None],
    base_at: Callable[[str, int], str],
    gene_hits: Sequence[Sequence[GeneHit]] | None,
    stream: BinaryIO,
    cohort: Iterable[tuple[list[str], str]] | None = None,
) -> None:
    """`calls` are sorted. Each is one record, in which the other samples' genotypes are missing.

    Or they are sites, for each of which `cohort` gives more INFO and the text from FORMAT on.
    """
    _require_writable(calls, samples)
    stream.write("".join(f"{line}\n" for line in _header(calls, samples, contigs, cohort is not None)).encode())
    columns = cohort or (([], _own_columns(call, samples)) for call in calls)
    for number, (call, (more_info, genotypes)) in enumerate(zip(calls, columns, strict=True)):
        # POS is the base before the event. An event at the very start has none, and gives up its first base.
        position = max(call.start, 1)
        end = max(call.end, position)
        info = _info(call, position, end, contigs[call.chrom], gene_hits[number] if gene_hits else ())
        fields = (
            call.chrom, position, f"{call.type.lower()}{number + 1}", base_at(call.chrom, position - 1),
            f"<{call.type}>", call.qual, ";".join(_filter_names(call)), ";".join([info, *more_info]),
            *[genotypes][: len(samples)],
        )  # fmt: skip
        stream.write(("\t".join(map(format_value, fields)) + "\n").encode())


def _require_writable(calls: Sequence[Call], samples: Sequence[str]) -> None:
    if contig := next(filter(_UNWRITABLE_CONTIG.search, dict.fromkeys(call.chrom for call in calls)), None):
        raise InputError(f"the contig {contig!r} has calls, but VCF does not allow its name. Rename it in the inputs.")
    if sample := next((name for name in samples if re.search(r"[\t\r\n]", name)), None):
        raise InputError(f"the sample {sample!r} has a tab or line break in its name, which VCF forbids. Rename it.")


def _own_columns(call: Call, samples: Sequence[str]) -> str:
    return "\t".join([_FORMAT, *(_genotype_fields(call) if sample == call.sample else "./." for sample in samples)])


def genotype(call: Call) -> str:
    if call.paralog_set:  # Which of the regions has changed is not known.
        return "./1"
    expected = 2 if call.expected_cn is None else call.expected_cn
    change = -1 if call.cn is None else (call.cn - expected) * call.sign
    is_refuted = change <= 0 and None not in (call.cn, call.gq)
    return genotype_text(call.type == DUP, not is_refuted, 0 if is_refuted else change, expected)


def genotype_text(is_gain: bool, is_carrier: bool, change: int, expected: int) -> str:
    """`change` and `expected` are negative where they are unknown."""
    copies = 2 if expected < 0 else max(expected, 1)
    if not is_carrier:
        return "/".join([MISSING if change < 0 else "0"] * copies)
    if change < 1 or (is_gain and change > 1):
        # A carrier, but how the copies are shared between its chromosomes is not known.
        return "/".join([MISSING] * (copies - 1) + ["1"])
    return "/".join(["0"] * (copies - change) + ["1"] * change)


def _header(
    calls: Sequence[Call], samples: Sequence[str], contigs: Mapping[str, int | None], is_cohort: bool
) -> Iterator[str]:
    yield "##fileformat=VCFv4.2"
    yield f"##source=cnvlet {__version__}"
    for name, length in contigs.items():
        if not _UNWRITABLE_CONTIG.search(name):
            yield f"##contig=<ID={name},length={length}>" if length else f"##contig=<ID={name}>"
    meanings = {PASS: "All filters passed"} | FILTERS
    for name in dict.fromkeys([*meanings, *(name for call in calls for name in _filter_names(call))]):
        yield f'##FILTER=<ID={name},Description="{meanings.get(name, "Set by another program")}">'
    yield _DECLARATIONS
    if is_cohort:
        yield _COHORT_DECLARATIONS
    yield "\t".join(
        ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", *["FORMAT"][: len(samples)], *samples]
    )


def _filter_names(call: Call) -> list[str]:
    """A filter may not recur, and 0 is reserved."""
    names = dict.fromkeys(name for name in call.filter.split(";") if name not in ("", MISSING))
    return ["%30" if name == "0" else _escape(name) for name in names] or [PASS]


def _info(call: Call, position: int, end: int, contig_length: int | None, hits: Sequence[GeneHit]) -> str:
    info = [f"END={end}", f"SVTYPE={call.type}", f"SVLEN={(end - position) * (-1 if call.type == DEL else 1)}"]
    if call.claim:
        info.append(f"SVCLAIM={call.claim}")
    if call.paralog_set:
        info.append(f"PARALOGS={call.paralog_set}")
    for key, column in (("SOURCES", SOURCES), ("CARRIERS", CARRIERS)):
        if (names := call.listed(column)) and SUPPORT in call.extra:
            info += [f"SUPPORT={len(names)}", f"{key}={','.join(map(_escape, names))}"]
            break
    if not call.is_precise:
        info.insert(0, "IMPRECISE")
    for key, at, offsets in (("CIPOS", position, call.start_ci), ("CIEND", end, call.end_ci)):
        if offsets:
            room = contig_length - at if contig_length else offsets[1]
            info.append(f"{key}={max(offsets[0], 1 - at)},{min(offsets[1], room)}")
    if hits:
        info.append("GENES=" + ",".join(_escape(hit.gene) for hit in hits))
    exons = [
        f"{_escape(hit.gene)}|{_escape(hit.transcript)}|{hit.exon_range()}|{hit.exon_count}"
        for hit in hits
        if hit.exons
    ]
    return ";".join([*info, "EXONS=" + ",".join(exons)] if exons else info)


def _genotype_fields(call: Call) -> str:
    values = (
        genotype(call),
        call.cn,
        call.qual,
        None if call.gq is None else int(call.gq),
        call.cn_estimate,
        call.expected_cn,
        call.pairs,
        call.splits,
        call.clips,
        call.mosaic_fraction,
    )
    return ":".join(map(format_value, values))


def _escape(text: str) -> str:
    return re.sub(r'[\s;=,%|<>"\\]', lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)

"""Genes and their exons, from BED, GFF3 or GTF."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, takewhile
from urllib.parse import unquote

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import Lines, bed_rows, label_of, parse_interval
from cnvlet.shared.formats.cells import is_comment, split_at, split_cells, whole_number
from cnvlet.shared.formats.inputs import display_name, line_error, numbered_lines

_GTF_ATTRIBUTE = re.compile(r'(?:^|;)\s*(gene_id|gene_name|gene|transcript_id) +"?([^";]*)')
_GFF_ATTRIBUTE = re.compile(r"(?:^|;)\s*(ID|Parent|Name|gene_name|gene)=([^;]*)")
_CANONICAL = re.compile("MANE.Select|Ensembl_canonical|RefSeq Select")
_STRANDS = ("+", "-", ".", "?")


@dataclass(slots=True)
class Transcript:
    """A gene of which only the extent is known is a transcript without exons."""

    gene: str
    name: str
    contig: str
    start: int
    end: int
    strand: str
    exons: list[tuple[int, int]] = field(default_factory=list)
    is_canonical: bool = False

    def add_exon(self, start: int, end: int) -> None:
        self.exons.append((start, end))
        self.start, self.end = min(self.start, start), max(self.end, end)


def read_transcripts(path: str) -> list[Transcript]:
    lines, opening = takewhile(lambda own: not own[1].startswith("##FASTA"), numbered_lines(path)), None
    for number, line in lines:
        if not is_comment(line):
            fields = split_cells(line)
            is_gff = len(fields) >= 9 and fields[3].isdigit() and fields[6] in _STRANDS and not fields[1].isdigit()
            return (_from_gff if is_gff else _from_bed)(path, chain(filter(None, [opening, (number, line)]), lines))
        opening = number, line  # It may be a BED's heading.
    raise _no_genes(path)


def _no_genes(path: str) -> InputError:
    return InputError(f"{display_name(path)}: it holds no genes or exons. Give a BED, GFF3 or GTF file of them.")


def _from_bed(path: str, lines: Lines) -> list[Transcript]:
    """A BED12 row is a transcript. In a narrower file a row is a gene, or one of its exons if its name recurs."""
    transcripts: list[Transcript] = []
    by_name: dict[tuple[str, str], Transcript] = {}
    for number, fields, heading in bed_rows(path, lines):
        contig, start, end = parse_interval(path, number, fields)
        name = label if (label := label_of(fields, heading)) not in ("", ".") else f"{contig}:{start + 1}-{end}"
        row = Transcript(name, "", contig, start, end, fields[5] if fields[5:6] in (["+"], ["-"]) else ".")
        if len(fields) >= 12 and fields[9][:1].isdigit():
            row.exons = _blocks(path, number, start, end, fields[9:12])
            transcripts.append(row)
        else:
            by_name.setdefault((contig, name), row).add_exon(start, end)
    for gene in by_name.values():
        gene.exons = gene.exons if len(gene.exons) > 1 else []
    if not transcripts and not by_name:
        raise _no_genes(path)
    return transcripts + list(by_name.values())


def _blocks(path: str, number: int, start: int, end: int, lists: list[str]) -> list[tuple[int, int]]:
    """A spreadsheet may have taken a list such as 100,200 for one number."""
    with suppress(ValueError):
        (count,), sizes, offsets = ([whole_number(item.strip()) for item in text.split(",") if item] for text in lists)
        blocks = [(start + at, start + at + size) for at, size in zip(offsets, sizes, strict=True)]
        if len(blocks) == count and all(start <= first <= stop <= end for first, stop in blocks):
            return blocks
    raise line_error(
        path, number, "its block count, sizes and starts do not fit the row. Give the file as it was made."
    )


def _from_gff(path: str, lines: Lines) -> list[Transcript]:
    # Keys hold the contig, since a gene in the PAR has the same ID on X and on Y.
    genes: dict[tuple[str, str], Transcript] = {}
    transcripts: dict[tuple[str, str], Transcript] = {}
    parents: dict[tuple[str, str], tuple[str, str, bool]] = {}  # A GFF3 transcript's gene, name and standing.
    for number, line in lines:
        if is_comment(line):
            continue
        fields = split_at("\t", line) if '\t"' in line else line.split("\t", 8)
        if len(fields) < 9:
            raise line_error(
                path, number, f"a GFF or GTF row has 9 columns, not {len(fields)}. Separate them with tabs."
            )
        contig, kind, strand, text = fields[0].strip(), fields[2].strip().lower(), fields[6].strip(), fields[8]
        if kind.endswith(("cds", "utr", "codon")):
            continue
        _, first, end = parse_interval(path, number, [contig, fields[3], fields[4]])
        start = max(first - 1, 0)
        tags = dict(_GTF_ATTRIBUTE.findall(text)) or {k: unquote(v) for k, v in _GFF_ATTRIBUTE.findall(text)}
        gene = tags.get("gene_name") or tags.get("gene") or tags.get("gene_id", "")
        if kind == "exon":
            owners = tags.get("transcript_id") or tags.get("Parent") or gene
            if not owners:
                raise line_error(path, number, "the exon has no Parent, transcript_id or gene. Give it one.")
            for parent in owners.split(","):
                if (contig, parent) not in transcripts:
                    is_canonical = bool(_CANONICAL.search(text))
                    transcripts[contig, parent] = Transcript(gene, parent, contig, start, end, strand, [], is_canonical)
                transcripts[contig, parent].add_exon(start, end)
        elif kind.endswith("gene"):
            key = tags.get("ID") or tags.get("gene_id") or f"line {number}"
            genes[contig, key] = Transcript(gene or tags.get("Name") or key, "", contig, start, end, strand)
        elif "ID" in tags:
            parents[contig, tags["ID"]] = tags.get("Parent", ""), tags.get("Name", ""), bool(_CANONICAL.search(text))
    for (contig, key), transcript in transcripts.items():
        parent, name, is_canonical = parents.get((contig, key), (key, "", False))
        transcript.gene = genes[contig, parent].gene if (contig, parent) in genes else transcript.gene or name or key
        transcript.name, transcript.is_canonical = name or key, transcript.is_canonical or is_canonical
    with_exons = {(transcript.contig, transcript.gene) for transcript in transcripts.values()}
    found = [*transcripts.values(), *(gene for gene in genes.values() if (gene.contig, gene.gene) not in with_exons)]
    if not found:
        raise _no_genes(path)
    return found

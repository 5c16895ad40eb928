"""A sorted BAM of simulated reads, placed where they came from as a local aligner would report it.

No read is ever misplaced here. For the effects of repeats, write FASTQ and run a real aligner.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import pysam

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.table_io import write_rows
from cnvlet.shared.reads import record as bam
from cnvlet.shared.simulate.individual import Haplotype, Individual
from cnvlet.shared.simulate.sequence import reverse_complement
from cnvlet.shared.simulate.sequencing import Fragments, Library, as_text, sequence

SHORTEST_ALIGNMENT = 30
MAPQ = 60
SECOND_OF_PAIR = 128


@dataclass(frozen=True)
class _Part:
    """The stretch of a read that lies in one piece. `is_reversed` is against the haplotype."""

    contig: str
    start: int
    length: int
    is_reversed: bool
    cigar: str

    def as_tag(self, is_right_read: bool) -> str:
        return f"SA:Z:{self.contig},{self.start + 1},{'+-'[self.is_reversed != is_right_read]},{self.cigar},{MAPQ},0;"


def write_bam(
    individual: Individual,
    libraries: Sequence[Library],
    path: Path,
    sample: str = "simulated",
    seed: int = 1,
    split_reads: bool = True,
) -> None:
    """Without `split_reads` there are no SA tags or supplementary records, as from older aligners."""
    header = ["@HD\tVN:1.6", *(f"@SQ\tSN:{name}\tLN:{len(bases)}" for name, bases in individual.reference.items())]
    header += [f"@RG\tID:{library.name}\tSM:{sample}\tLB:{library.name}" for library in libraries]
    with tempfile.TemporaryDirectory(prefix="cnvlet-") as scratch:
        unsorted = Path(scratch, "reads.sam")
        with open(unsorted, "wb") as sam:
            sam.write("".join(f"{line}\n" for line in header).encode())
            for batch in sequence(individual, libraries, seed):
                write_rows(_records(batch, split_reads), sam)
        pysam.sort("--no-PG", "-l", "1", "-O", "bam", "-T", scratch, "-o", str(path.absolute()), str(unsorted))
    pysam.index(str(path.absolute()))


def _records(batch: Fragments, split_reads: bool) -> pl.DataFrame:
    (left, left_extra), (right, right_extra) = (_place_reads(batch, side, split_reads) for side in (0, 1))
    limit = batch.library.insert + 4 * batch.library.insert_sd
    frames = []
    for side, (own, mate, extra) in enumerate(((left, right, left_extra), (right, left, right_extra))):
        reads = own.hstack(mate.select(pl.col("contig", "start", "end", "reverse").name.prefix("mate_")))
        is_first = pl.Series(batch.is_left_first != bool(side))
        reads = reads.with_columns(name=batch.names, first=is_first, duplicate=pl.Series(batch.is_duplicate))
        supplementary = reads[extra["row"]].with_columns(extra.drop("row").get_columns())
        frames += [_as_sam(reads, 0, limit), _as_sam(supplementary, bam.SUPPLEMENTARY, limit)]
    return pl.concat(frames).drop_nulls("rname")


def _place_reads(batch: Fragments, side: int, split_reads: bool) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One side's primary alignments, and the supplementary ones with the `row` of their primary."""
    haplotype, starts, length = batch.haplotype, batch.starts[side], batch.library.read_length
    group = f"RG:Z:{batch.library.name}"
    piece = np.searchsorted(haplotype.offsets, starts, "right") - 1
    start = starts - haplotype.offsets[piece] + np.array([piece.start for piece in haplotype.pieces])[piece]
    contig = pl.Series([piece.contig for piece in haplotype.pieces], dtype=pl.String).gather(piece)
    reads = pl.DataFrame({"contig": contig, "start": start, "end": start + length, "bases": as_text(batch.bases[side])})
    reads = reads.with_columns(reverse=bool(side), cigar=pl.lit(f"{length}M"), tags=pl.lit(group)).with_row_index("row")

    is_plain = np.array([bool(piece.contig) and not piece.is_reversed for piece in haplotype.pieces])[piece]
    primary: list[tuple[object, ...]] = []
    supplementary: list[tuple[object, ...]] = []
    for row in np.flatnonzero(~is_plain | (starts + length > haplotype.offsets[piece + 1])).tolist():
        parts = _parts(haplotype, int(starts[row]), length)[: 2 if split_reads else 1]
        if not parts:
            primary.append((row, None, None, None, batch.bases[side, row].tobytes().decode(), bool(side), "*", group))
        for number, part in enumerate(parts):
            bases: Array = reverse_complement(batch.bases[side, row]) if part.is_reversed else batch.bases[side, row]
            tags = "\t".join([group, *(other.as_tag(bool(side)) for other in parts if other is not part)])
            place = part.contig, part.start, part.start + part.length
            record = (row, *place, bases.tobytes().decode(), part.is_reversed != bool(side), part.cigar, tags)
            (supplementary if number else primary).append(record)
    broken, extra = (pl.DataFrame(rows, reads.schema, orient="row") for rows in (primary, supplementary))
    return pl.concat([reads.join(broken, on="row", how="anti"), broken]).sort("row").drop("row"), extra


def _parts(haplotype: Haplotype, start: int, length: int) -> list[_Part]:
    """The longest first."""
    parts = []
    first, last = np.searchsorted(haplotype.offsets, (start, start + length - 1), "right") - 1
    for piece, offset in zip(haplotype.pieces[first : last + 1], haplotype.offsets[first:].tolist(), strict=False):
        begin, end = max(start, offset), min(start + length, offset + piece.end - piece.start)
        if piece.contig and end - begin >= SHORTEST_ALIGNMENT:
            sizes = [(begin - start, "S"), (end - begin, "M"), (start + length - end, "S")]
            cigar = "".join(f"{size}{kind}" for size, kind in sizes[:: -1 if piece.is_reversed else 1] if size)
            position = piece.end - (end - offset) if piece.is_reversed else piece.start + begin - offset
            parts.append(_Part(piece.contig, position, end - begin, piece.is_reversed, cigar))
    return sorted(parts, key=lambda part: -part.length)


def _as_sam(reads: pl.DataFrame, extra_flag: int, longest_proper: float) -> pl.DataFrame:
    column = pl.col
    is_lost, mate_is_lost = column("contig").is_null(), column("mate_contig").is_null()
    is_together = (column("contig") == column("mate_contig")).fill_null(False)
    span = pl.max_horizontal("end", "mate_end") - pl.min_horizontal("start", "mate_start")
    is_leftmost = (column("start") < column("mate_start")) | (
        (column("start") == column("mate_start")) & ~column("reverse")
    )
    faces_inward = (column("reverse") != column("mate_reverse")) & (is_leftmost != column("reverse"))
    flags = {
        bam.PROPER: is_together & faces_inward & (span <= longest_proper),
        bam.UNMAPPED: is_lost,
        bam.MATE_UNMAPPED: mate_is_lost,
        bam.REVERSE: column("reverse"),
        bam.MATE_REVERSE: column("mate_reverse"),
        bam.FIRST_OF_PAIR: column("first"),
        SECOND_OF_PAIR: ~column("first"),
        bam.DUPLICATE: column("duplicate"),
    }
    return reads.select(
        "name",
        flag=pl.sum_horizontal(is_set.cast(pl.Int64) * bit for bit, is_set in flags.items()) + bam.PAIRED + extra_flag,
        rname=pl.coalesce("contig", "mate_contig"),
        pos=pl.coalesce("start", "mate_start") + 1,
        mapq=pl.when(is_lost).then(0).otherwise(MAPQ),
        cigar="cigar",
        rnext=pl.coalesce("mate_contig", "contig"),
        pnext=pl.coalesce("mate_start", "start") + 1,
        tlen=pl.when(is_together).then(pl.when(is_leftmost).then(span).otherwise(-span)).otherwise(0),
        bases="bases",
        qualities=pl.repeat("*", pl.len()),
        tags="tags",
    )

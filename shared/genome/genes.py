"""The genes and exons that calls overlap."""

import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pybedtools import Interval, IntervalFile

from cnvlet.shared.formats.annotation import Transcript, read_transcripts
from cnvlet.shared.formats.bed import merge_intervals
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.genome.contigs import match_names


@dataclass(frozen=True)
class Annotation:
    transcripts: list[Transcript]

    @classmethod
    def read(cls, path: str, contigs: Collection[str], contigs_source: str) -> Annotation:
        """With its contigs named as in `contigs`, and without those that are not among them."""
        transcripts = read_transcripts(path)
        names = (
            match_names(dict.fromkeys(t.contig for t in transcripts), path, contigs, contigs_source) if contigs else {}
        )
        return cls([replace(t, contig=names[t.contig]) for t in transcripts if t.contig in names])

    def hits(self, calls: Sequence[Call]) -> list[list[GeneHit]]:
        """For each call, one hit per gene, in order of position."""
        overlapping: list[dict[str, list[Transcript]]] = [{} for _ in calls]
        # Contigs go by number: their names are users' text, which the BED parser could take for a heading.
        numbers = {contig: f"c{number}" for number, contig in enumerate(dict.fromkeys(call.chrom for call in calls))}
        with tempfile.NamedTemporaryFile("w", prefix="cnvlet-", suffix=".bed") as bed:
            bed.writelines(f"{numbers[c.chrom]}\t{c.start}\t{c.end}\t{row}\n" for row, c in enumerate(calls))
            bed.flush()
            index = IntervalFile(bed.name)
            for transcript in sorted(self.transcripts, key=lambda t: (t.start, t.end)):
                if transcript.contig in numbers:
                    for found in index.all_hits(Interval(numbers[transcript.contig], transcript.start, transcript.end)):
                        if found.start < transcript.end and transcript.start < found.end:
                            overlapping[int(found.name)].setdefault(transcript.gene, []).append(transcript)
        return [
            [_best_hit(call, transcripts) for transcripts in genes.values()]
            for call, genes in zip(calls, overlapping, strict=True)
        ]


def _best_hit(call: Call, transcripts: list[Transcript]) -> GeneHit:
    """The canonical transcript speaks for its gene, unless only others have an exon in the call."""

    def rank(transcript: Transcript) -> tuple[bool, bool, int]:
        has_exon_hit = any(start < call.end and call.start < end for start, end in transcript.exons)
        return has_exon_hit, transcript.is_canonical, sum(end - start for start, end in transcript.exons)

    best = max(transcripts, key=rank)
    exons = merge_intervals(best.exons)[:: -1 if best.strand == "-" else 1]
    hit = [number for number, (start, end) in enumerate(exons, 1) if start < call.end and call.start < end]
    is_whole = call.start <= best.start and best.end <= call.end
    return GeneHit(best.gene, best.name, is_whole, (hit[0], hit[-1]) if hit else None, len(exons), best.start, best.end)

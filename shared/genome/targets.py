"""Capture targets on a reference."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.targets import Labelled, Targets, read_targets
from cnvlet.shared.genome.contigs import match_contigs, shared_contigs
from cnvlet.shared.genome.reference import BASE_CODES, UNKNOWN_BASE, Reference


def load_targets(path: str, contigs: dict[str, int], contigs_source: str) -> Targets:
    given, lengths = read_targets(path)
    placed: dict[str, list[Labelled]] = {}
    last_starts = {name: max(own)[0] for name, own in given.items()}
    for name, contig in shared_contigs(last_starts, path, contigs, contigs_source, lengths).items():
        placed.setdefault(contig, []).extend((start, min(end, contigs[contig]), own) for start, end, own in given[name])
    return Targets.of(placed, contigs)


def with_gc(targets: Targets, reference: Reference, source: str) -> Targets:
    """A target on a contig that the FASTA lacks, or of unknown bases, gets the usual GC content."""
    names = _reference_names(targets, reference, source)
    gc = np.full(len(targets), np.nan)
    for contig, rows in targets.rows.items():
        for row in range(rows.start, rows.stop) if contig in names else ():
            bases = reference.bases(names[contig], int(targets.start[row]), int(targets.end[row]))
            a, c, g, t = np.bincount(BASE_CODES[bases], minlength=UNKNOWN_BASE)[:UNKNOWN_BASE].tolist()
            gc[row] = (c + g) / (a + c + g + t) if a + c + g + t else np.nan
    if np.isnan(gc).all():
        raise InputError(f"{reference.path}: it has no known bases under the targets of {source}. Give their FASTA.")
    return replace(targets, gc=np.where(np.isnan(gc), np.nanmedian(gc), gc).round(3).astype(np.float32))


def with_lengths(targets: Targets, reference: Reference, source: str) -> Targets:
    """A count matrix takes its contigs' lengths from the FASTA."""
    names = _reference_names(targets, reference, source)
    lengths = {
        contig: reference.contigs[names[contig]] if contig in names else own for contig, own in targets.contigs.items()
    }
    return replace(targets, contigs=lengths, are_lengths_known=True)


def _reference_names(targets: Targets, reference: Reference, source: str) -> Mapping[str, str]:
    if targets.are_lengths_known:
        return reference.match(targets.contigs, source)
    last_bases = {contig: targets.contigs[contig] - 1 for contig in targets.rows}
    return match_contigs(source, reference.contigs, reference.path, "a FASTA and targets of", last_starts=last_bases)

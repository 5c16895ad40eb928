"""The reference FASTA."""

import os
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pysam

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.genome.contigs import match_contigs
from cnvlet.shared.genome.fasta_file import FastaFile
from cnvlet.shared.genome.fasta_index import index_fasta, out_of_date

UNKNOWN_BASE = 4
BASE_CODES = np.full(256, UNKNOWN_BASE, np.uint8)  # By ASCII code.
BASE_CODES[list(b"ACGTacgt")] = [0, 1, 2, 3] * 2

FEWEST_PROBE_BASES = 100
MOST_DIFFERING = 0.5  # Unrelated sequence differs in three bases of four.


class Reference:
    """A plain or bgzipped FASTA. Its index is checked, or else built, and kept in scratch space."""

    def __init__(self, path: str) -> None:
        self.path = path
        # htslib looks for the index beside the file that it is given, so it is given a link.
        scratch = tempfile.TemporaryDirectory(prefix="cnvlet-")
        weakref.finalize(self, scratch.cleanup)
        self.indexed_path = os.path.join(scratch.name, "reference.fa")
        with open(path, "rb") as opened:
            file = FastaFile(path, opened)
            entries = index_fasta(file)
        os.symlink(os.path.abspath(path), self.indexed_path)
        lines = ("\t".join(map(str, entry)) + "\n" for entry in entries)
        Path(self.indexed_path + ".fai").write_text("".join(lines), "utf-8")
        if file.is_bgzipped:
            Path(self.indexed_path + ".gzi").write_bytes(file.block_index())
        self.contigs = {entry.name: entry.length for entry in entries}
        self._per_thread = threading.local()
        pysam.set_verbosity(0)

    def _fasta(self) -> pysam.FastaFile:
        if not hasattr(self._per_thread, "fasta"):
            self._per_thread.fasta = pysam.FastaFile(self.indexed_path)
        fasta: pysam.FastaFile = self._per_thread.fasta
        return fasta

    def bases(self, contig: str, start: int = 0, end: int | None = None) -> Array:
        """The sequence as ASCII codes, in the file's own case."""
        end = self.contigs[contig] if end is None else min(end, self.contigs[contig])
        try:
            text = self._fasta().fetch(contig, start, end).encode()
        except OSError, ValueError:
            text = b""
        if len(text) != end - start or b">" in text or b"\n" in text:
            raise out_of_date(self.path)
        return np.frombuffer(text, np.uint8)

    def match(self, contigs: Mapping[str, int], source: str) -> dict[str, str]:
        """Our name for each of another file's contigs that we have, after checking that the lengths agree."""
        return match_contigs(source, self.contigs, self.path, "a FASTA and reads of", contigs)

    def check_probes(self, probes: Sequence[tuple[str, int, str]], names: Mapping[str, str], source: str) -> None:
        """Compare the bases of a few reads with ours, since equal lengths do not prove equal sequence."""
        compared = differing = 0
        for contig, start, bases in probes:
            if contig in names:
                ours = self.bases(names[contig], start, start + len(bases)).tobytes().decode().upper()
                pairs = [(a, b) for a, b in zip(ours, bases, strict=False) if a in "ACGT" and b in "ACGT"]
                compared, differing = compared + len(pairs), differing + sum(a != b for a, b in pairs)
        if compared >= FEWEST_PROBE_BASES and differing > MOST_DIFFERING * compared:
            raise InputError(
                f"{self.path} is the wrong reference for {source}: {differing / compared:.0%} of the bases checked "
                "differ from the reads'. Give the FASTA that the reads were aligned to."
            )

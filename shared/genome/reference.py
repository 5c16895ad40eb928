"""The reference FASTA."""

import os
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence

import numpy as np
import pysam

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.genome.contigs import match_contigs

UNKNOWN_BASE = 4
BASE_CODES = np.full(256, UNKNOWN_BASE, np.uint8)  # By ASCII code.
BASE_CODES[list(b"ACGTacgt")] = [0, 1, 2, 3] * 2

FEWEST_PROBE_BASES = 100
MOST_DIFFERING = 0.5  # Unrelated sequence differs in three bases of four.


class Reference:
    """A plain or bgzipped FASTA. If it has no usable index, one is built in scratch space."""

    def __init__(self, path: str) -> None:
        self.path = path
        # htslib writes a missing index beside the file that it is given, so it is given a link.
        scratch = tempfile.TemporaryDirectory(prefix="cnvlet-")
        weakref.finalize(self, scratch.cleanup)
        self.indexed_path = os.path.join(scratch.name, "reference.fa")
        with open(path, "rb"):  # For the system's own words on a missing or unreadable file.
            os.symlink(os.path.abspath(path), self.indexed_path)
        for suffix in (".fai", ".gzi"):
            if os.path.exists(path + suffix):
                with open(path + suffix, "rb") as source, open(self.indexed_path + suffix, "wb") as copy:
                    copy.write(source.read())
        self._per_thread = threading.local()
        try:
            fasta = self._fasta()
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path}: this cannot be indexed as FASTA. It must be plain or compressed with bgzip (not gzip: "
                "run `gunzip`, then `bgzip` if you wish), and each sequence needs lines of one length."
            ) from error
        self.contigs: dict[str, int] = dict(zip(fasta.references, fasta.lengths, strict=True))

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
        except (OSError, ValueError):
            text = b""
        if len(text) != end - start or b">" in text or b"\n" in text:
            raise InputError(
                f"{self.path}: contig {contig} cannot be read, so the file is cut short or its index is out of date. "
                "Copy the file again and run `samtools faidx` on it."
            )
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
                pairs = [(a, b) for a, b in zip(ours, bases, strict=False) if "N" not in (a, b)]
                compared, differing = compared + len(pairs), differing + sum(a != b for a, b in pairs)
        if compared >= FEWEST_PROBE_BASES and differing > MOST_DIFFERING * compared:
            raise InputError(
                f"{self.path} is the wrong reference for {source}: {differing / compared:.0%} of the bases checked "
                "differ from the reads'. Give the FASTA that the reads were aligned to."
            )

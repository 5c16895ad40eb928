"""What holds across batches: the order of the records, their totals, and the kind of data that they are."""

import numpy as np

from cnvlet.shared.errors import InputError
from cnvlet.shared.reads.decode import BASES, CLIPPED, COUNTED, SPLICED, TALLIES, Decoded, Decoder

REPORTED = ("primary", "unmapped", "duplicates")
LONGEST_SHORT_READ = 1000
# An aligner made for RNA splices a few reads of DNA too, most of all in the repeats that begin a chromosome.
MOST_SPLICED, FEWEST_SPLICED = 0.05, 100
READS_THAT_TELL_LENGTH, READS_THAT_TELL_ALIGNER = 1000, 100_000


class Census:
    def __init__(self, source: str, decoder: Decoder) -> None:
        self._source, self._decoder = source, decoder
        self._tallies, self._last_place = np.zeros(len(TALLIES), np.int64), 0

    def add(self, decoded: Decoded) -> None:
        """Take the next batch. Data that we cannot use are refused as soon as enough reads show it."""
        self._last_place = self._decoder.follows(self._last_place, decoded)
        self._tallies += decoded.tallies
        if self._tallies[COUNTED] >= READS_THAT_TELL_LENGTH:
            self._require_short_reads()
        if self._tallies[COUNTED] >= READS_THAT_TELL_ALIGNER:
            self._require_dna()

    def finish(self) -> dict[str, int]:
        self._require_short_reads()
        self._require_dna()
        return {name: int(self._tallies[TALLIES.index(name)]) for name in REPORTED}

    def is_end_to_end(self) -> bool:
        return bool(self._tallies[COUNTED] >= READS_THAT_TELL_ALIGNER and not self._tallies[CLIPPED])

    def _require_short_reads(self) -> None:
        if (length := self._tallies[BASES] / max(self._tallies[COUNTED], 1)) > LONGEST_SHORT_READ:
            raise InputError(
                f"{self._source}: these are long reads ({length:,.0f} bp on average). "
                "cnvlet reads short ones; use a long-read caller."
            )

    def _require_dna(self) -> None:
        spliced, counted = self._tallies[SPLICED], self._tallies[COUNTED]
        if spliced >= FEWEST_SPLICED and spliced > MOST_SPLICED * counted:
            raise InputError(
                f"{self._source}: these look like reads of RNA ({spliced / counted:.0%} of the first {counted:,} are "
                "spliced), whose depth follows expression. Give reads of DNA, aligned without splicing."
            )

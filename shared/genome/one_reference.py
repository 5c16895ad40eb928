"""Keeping the calls of several files on one reference."""

from collections import Counter
from dataclasses import replace

from cnvlet.shared.formats.calls import Call, CallSet
from cnvlet.shared.genome.contigs import match_contigs, plain_name


class OneReference:
    """Refuses a file whose contigs have other lengths, and spells each contig as the first file did."""

    def __init__(self) -> None:
        self.spellings: dict[tuple[str, str], str] = {}
        self.lengths: dict[str, int] = {}
        self.stated_names: dict[str, str] = {}  # By spelling, the name in the first header that lists it.
        self._length_from: dict[str, str] = {}
        self._distinct: set[str] = set()

    def calls_of(self, name: str, given: CallSet) -> list[Call]:
        # A reference of two species may have both chr1 and 1.
        uses = Counter(map(plain_name, given.known_lengths))
        self._distinct.update(contig for contig in given.known_lengths if uses[plain_name(contig)] > 1)
        shared: dict[str, dict[str, int]] = {}  # By the file that first stated them.
        for contig, length in given.known_lengths.items():
            spelt = self._spell(contig)
            self.stated_names.setdefault(spelt, contig)
            self.lengths.setdefault(spelt, length)
            shared.setdefault(self._length_from.setdefault(spelt, name), {})[spelt] = length
        for first, lengths in shared.items():
            match_contigs(name, {spelt: self.lengths[spelt] for spelt in lengths}, first, lengths=lengths)
        names = {contig: self._spell(contig) for contig in dict.fromkeys(call.chrom for call in given.calls)}
        return [
            call if names[call.chrom] == call.chrom else replace(call, chrom=names[call.chrom]) for call in given.calls
        ]

    def _spell(self, contig: str) -> str:
        return self.spellings.setdefault((plain_name(contig), contig if contig in self._distinct else ""), contig)

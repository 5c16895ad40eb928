"""Where in a genome reads map uniquely, and the sets of regions that reads cannot tell apart."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import open_bytes
from cnvlet.shared.formats.schemas import MAP, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.formats.table_io import is_table, parse_table
from cnvlet.shared.formats.tracks import read_mappable
from cnvlet.shared.genome.contigs import match_contigs, match_names

log = logging.getLogger(__name__)

NO_INTERVALS = np.empty((0, 2), np.int64)
MATE_SPREAD = 0.25  # Of the fragment's length, to either side.


class Member(NamedTuple):
    contig: str
    start: int
    end: int
    is_reversed: bool  # Against the set's first member.


@dataclass(frozen=True)
class GenomeMap:
    unique: dict[str, Array]  # Sorted rows of (start, end): where a read may start and map to one place only.
    paralog_sets: list[list[Member]]
    read_length: int | None = None

    def check_read_length(self, header: Header) -> None:
        own = header.typical_lengths()[0]
        if self.read_length and header.libraries and not 0.7 < own / self.read_length < 1.4:
            log.warning("the map is for reads of %d bp, but those of %s have %d", self.read_length, header.sample, own)

    def unique_share(self, contig: str, starts: Array, ends: Array) -> Array:
        intervals = self.unique.get(contig, NO_INTERVALS)
        if not len(intervals):
            return np.zeros(len(starts))
        lengths = np.cumsum(intervals[:, 1] - intervals[:, 0])
        before = np.column_stack([np.append(0, lengths[:-1]), lengths]).ravel()
        share: Array = (np.interp(ends, intervals.ravel(), before) - np.interp(starts, intervals.ravel(), before)) / (
            ends - starts
        )
        return share

    def confident_share(self, contig: str, starts: Array, ends: Array, header: Header) -> Array:
        """Of the reads whose middle lies in each bin, the share that they or their mates place uniquely."""
        read_length, fragment_length = header.typical_lengths()
        starts, ends = (bounds.astype(np.int64) - read_length // 2 for bounds in (starts, ends))
        own, apart = self.unique_share(contig, starts, ends), header.mate_distance
        if not apart:
            return own
        spread = int(MATE_SPREAD * fragment_length)
        mates = [self.unique_share(contig, starts + shift - spread, ends + shift + spread) for shift in (-apart, apart)]
        share: Array = own + (1 - own) * np.mean(mates, axis=0)
        return share

    def as_table(self, contigs: dict[str, int], **facts: object) -> Table:
        members = defaultdict(list)
        for number, paralogs in enumerate(self.paralog_sets, 1):
            for member in paralogs:
                members[member.contig].append((member.start, member.end, number, member.is_reversed))
        builder = TableBuilder(types_of(MAP))
        for contig in contigs:
            unique = np.pad(self.unique.get(contig, NO_INTERVALS), ((0, 0), (0, 2)))
            rows = np.concatenate([unique, np.array(members[contig], np.int64).reshape(-1, 4)])
            builder.append(contig, dict(zip(types_of(MAP), rows[np.argsort(rows[:, 0], kind="stable")].T, strict=True)))
        return builder.finish(Header("map", "", contigs, (), {"read_length": self.read_length, **facts}))


def read_map(path: str, header: Header, source: str) -> GenomeMap:
    """A table from paralog-map, or a mappability track, with its contigs named as in `header`."""
    with open_bytes(path) as stream:
        if not is_table(stream):
            unique, lengths = read_mappable(path, stream)
            names = _match(unique, lengths, path, header, source)
            return GenomeMap({ours: unique[theirs] for theirs, ours in names.items()}, [])
        table = parse_table(path, stream, "map")

    read_length = table.header.facts["read_length"]
    unique, sets = {}, defaultdict(list)
    every = {contig: np.column_stack(table.read(contig, *types_of(MAP))).astype(np.int64) for contig in table.rows}
    for theirs, ours in _match(every, table.header.contigs, path, header, source).items():
        rows = every[theirs]
        unique[ours] = rows[rows[:, 2] == 0, :2]
        for start, end, number, is_reversed in rows[rows[:, 2] > 0].tolist():
            sets[number].append(Member(ours, start, end, bool(is_reversed)))
    return GenomeMap(unique, [sets[number] for number in sorted(sets)], read_length)


def _match(
    rows: Mapping[str, Array], lengths: Mapping[str, int], path: str, header: Header, source: str
) -> dict[str, str]:
    if not header.are_lengths_known:
        return match_names(rows, path, header.contigs, source)
    last_starts = {name: int(own[:, 0].max(initial=0)) for name, own in rows.items()}
    return match_contigs(path, header.contigs, source, "a map of", lengths, last_starts)

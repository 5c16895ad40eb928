"""One pass over a sample's reads, which yields what every method needs."""

import logging
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import Regions, merge_intervals
from cnvlet.shared.formats.header import Header, Library
from cnvlet.shared.formats.schemas import EVIDENCE, STARTS, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.contigs import read_regions_on
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.parallel import map_stream
from cnvlet.shared.reads import starts
from cnvlet.shared.reads.alleles import AlleleCounter
from cnvlet.shared.reads.bins import BinCounter
from cnvlet.shared.reads.decode import TALLIES, Decoded, Decoder
from cnvlet.shared.reads.evidence import FINDING, EvidenceFinder
from cnvlet.shared.reads.htslib import Fields, HtsFile
from cnvlet.shared.reads.inserts import InsertCounter, InsertSizes
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.record import Batch
from cnvlet.shared.reads.sample import Sample, describe_sample
from cnvlet.shared.reads.sources import is_worth_indexing, open_batches
from cnvlet.shared.reads.target_counts import count_targets
from cnvlet.shared.reads.warm_up import warm_up

log = logging.getLogger(__name__)

# Reads this near a region are looked at too, for the pairs and junctions that cross its edge.
REGION_MARGIN = 1000
LONGEST_SHORT_READ = 1000

Progress = Callable[[int, int | None], None]


@dataclass(frozen=True)
class Scan:
    counts: Table
    evidence: Table  # Without rows unless asked for, as are the next two.
    starts: Table
    alleles: Table


def open_reads(path: str, reference: Reference | None, options: ScanOptions) -> "Reads":
    file = HtsFile(path, reference)
    try:
        return Reads(file, options)
    except BaseException:
        file.close()
        raise


class Reads:
    """An open file whose header has been read and checked, so that callers can check their other inputs too."""

    def __init__(self, file: HtsFile, options: ScanOptions) -> None:
        self._file, self._options, self.source = file, options, file.name
        self.sample = describe_sample(file, options.sample)
        contigs = self.sample.contigs
        self._reference_names = file.reference.match(contigs, file.name) if file.reference else {}
        self._regions = read_regions_on(options.regions, contigs, file.name) if options.regions else None

    def use_bin_size(self, size: int) -> None:
        self._options = replace(self._options, bin_size=size)

    def narrow_to(self, regions: Regions) -> None:
        """Read only these regions, unless that saves no time or the user has named others."""
        if self._regions is None and is_worth_indexing(self._file, _windows(self.sample, regions), self._options.index):
            self._regions = regions

    def close(self) -> None:
        self._file.close()

    def count_targets(self, targets: Targets, threads: int = 1, progress: Progress | None = None) -> Table:
        return count_targets(self._file, self.sample, targets, self._options, threads, progress)

    def scan(self, threads: int = 1, progress: Progress | None = None, snvs: Mapping[str, Array] | None = None) -> Scan:
        """`progress` is told how many more bytes have been read, and the file's size if it has one.

        The alleles of `snvs` are counted.
        """
        file, sample, options = self._file, self.sample, self._options
        windows = None if self._regions is None else _windows(sample, self._regions)
        decoder = Decoder(file.name, sample, options.excluded_flags, windows)
        fields = Fields.PLACEMENT
        fields |= Fields.READ_GROUP if sample.library_of_group else 0
        fields |= Fields.NAME_BASES_AND_TAGS if options.evidence else 0
        fields |= Fields.BASES if snvs else 0
        alleles = AlleleCounter(list(sample.contigs), snvs or {})
        with open_batches(file, fields, windows, options.index) as loaders:
            first = warm_up(loaders, decoder, sample)
            if file.reference:
                file.reference.check_probes(first.probes, self._reference_names, file.name)
            collector = _Collector(file.name, sample, self._regions, options, decoder, first.inserts)

            def examine(load: Callable[[], Batch]) -> tuple[Decoded, Array, Array]:
                decoded = decoder.decode(load())
                findings = collector.finder.find(decoded.reads if options.evidence else decoded.reads[:0])
                return decoded, findings, alleles.find(decoded.reads)

            with closing(map_stream(examine, chain(first.loaders(), loaders), threads)) as results:
                for decoded, findings, sightings in results:
                    alleles.add(sightings)
                    collector.add(decoded, findings)
                    if progress:
                        progress(decoded.batch.file_bytes, file.size)
        return collector.finish(first.probes, alleles)


def _windows(sample: Sample, regions: Regions) -> Array:
    return np.array(
        [
            (number, *window)
            for number, (contig, length) in enumerate(sample.contigs.items())
            for window in merge_intervals(
                (max(start - REGION_MARGIN, 0), min(end + REGION_MARGIN, length))
                for start, end in regions.get(contig, [])
            )
        ],
        np.int64,
    )


class _Collector:
    """Takes the examined batches in order and builds the tables, one contig at a time."""

    def __init__(
        self,
        source: str,
        sample: Sample,
        regions: Regions | None,
        options: ScanOptions,
        decoder: Decoder,
        inserts: list[InsertSizes],
    ) -> None:
        self._source, self._sample, self._regions, self._options = source, sample, regions, options
        self._decoder, self._first_inserts = decoder, inserts
        self._names = list(sample.contigs)
        self.finder = EvidenceFinder(sample.contigs, inserts, options.min_mapq)
        self._bins = BinCounter(options.bin_size, options.min_mapq, inserts)
        self._inserts = InsertCounter(len(inserts))
        self._evidence, self._starts = TableBuilder(types_of(EVIDENCE)), TableBuilder(types_of(STARTS))
        self._tallies = np.zeros(len(TALLIES), np.int64)
        self._last_place = 0
        self._contig: str | None = None
        self._findings = bytearray()  # It grows in place, where joining parts would need twice the memory.
        self._sampled: list[Array] = []

    def add(self, decoded: Decoded, findings: Array) -> None:
        self._last_place = self._decoder.follows(self._last_place, decoded)
        self._tallies += decoded.tallies
        numbers = decoded.reads["contig"]
        for first, stop in [(0, len(numbers))] if len(numbers) and numbers[0] == numbers[-1] else runs(numbers):
            reads, contig = decoded.reads[first:stop], self._names[numbers[first]]
            length = self._sample.contigs[contig]
            if contig != self._contig:
                self._end_contig()
                self._contig = contig
                self._bins.begin(contig, np.array(self._regions[contig] if self._regions else [(0, length)], np.int64))
            self._bins.add(reads)
            self._inserts.add(reads)
            self._findings += findings[findings.view(FINDING)["contig"] == numbers[first]].tobytes()
            if self._options.starts:
                self._sampled.append(starts.sampled_starts(reads, length, self._options.min_mapq))

    def _end_contig(self) -> None:
        if self._contig is None:
            return
        self._bins.end()
        findings, self._findings = np.frombuffer(self._findings, (np.void, FINDING.itemsize)), bytearray()
        for rows in self.finder.assemble(findings, self._sample.contigs[self._contig]):
            self._evidence.append(self._contig, rows)
        if self._sampled:
            sampled, self._sampled = np.concatenate(self._sampled), []
            self._starts.append(self._contig, sampled[np.argsort(sampled["start"], kind="stable")])

    def finish(self, probes: list[tuple[str, int, str]], alleles: AlleleCounter) -> Scan:
        self._end_contig()
        wanted = [name for name in self._names if self._regions is None or name in self._regions]
        empty = [name for name in wanted if not self._bins.has_reads(name)]
        if len(empty) == len(wanted):
            where = " in the given regions" if self._regions else ""
            raise InputError(f"{self._source}: it has no aligned reads that count{where}. Check the alignment.")
        libraries = self._libraries()
        bases = sum(library.reads * library.read_length for library in libraries)
        read_length = bases / sum(library.reads for library in libraries)
        if read_length > LONGEST_SHORT_READ:
            raise InputError(
                f"{self._source}: these are long reads ({read_length:,.0f} bp on average). "
                "cnvlet reads short ones; use a long-read caller."
            )
        reads = dict(zip(TALLIES, self._tallies.tolist(), strict=True))
        if not any(library.pairs for library in libraries):
            log.warning("%s has no read pairs, so calls will rest on depth and split reads alone", self._source)
        if not reads["duplicates"]:
            log.warning("%s has no reads marked as duplicates; if it has any, they count as depth", self._source)
        facts = {
            "reads": reads,
            "reads_per_base": float(f"{self._bins.typical_reads_per_base():.6g}"),
            "excluded_flags": self._options.excluded_flags,
            "min_mapq": self._options.min_mapq,
        }
        header = Header("", self._sample.name, self._sample.contigs, tuple(libraries), facts)
        counts = header.derive("counts", bin_size=self._bins.bin_size(), contigs_without_reads=empty, probes=probes)
        return Scan(
            self._bins.finish(counts, len(libraries)),
            self._evidence.finish(header.derive("evidence")),
            self._starts.finish(header.derive("starts", one_position_in=starts.ONE_POSITION_IN, seed=starts.SEED)),
            alleles.finish(header.derive("alleles")),
        )

    def _libraries(self) -> list[Library]:
        libraries = []
        for name, (reads, bases, pairs), sizes, first_sizes in zip(
            self._sample.libraries,
            self._bins.library_totals.tolist(),
            self._inserts.summaries(),
            self._first_inserts,
            strict=True,
        ):
            limit = first_sizes.limit or sizes.limit
            libraries.append(Library(name, reads, round(bases / max(reads, 1)), pairs, sizes.median, sizes.sd, limit))
        return libraries if libraries[-1].reads else libraries[:-1]

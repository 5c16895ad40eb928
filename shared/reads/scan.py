"""One pass over a sample's reads, which yields what every method needs."""

import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import Regions, merge_intervals
from cnvlet.shared.formats.header import Header, Library
from cnvlet.shared.formats.schemas import EVIDENCE, STARTS, types_of
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.formats.targets import Targets
from cnvlet.shared.genome.contigs import read_regions_on, spelt_like
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.parallel import map_stream
from cnvlet.shared.reads import starts
from cnvlet.shared.reads.alleles import AlleleCounter
from cnvlet.shared.reads.bins import BinCounter, require_room
from cnvlet.shared.reads.census import Census
from cnvlet.shared.reads.decode import Decoded, Decoder
from cnvlet.shared.reads.evidence import FINDING, EvidenceFinder
from cnvlet.shared.reads.grid import Grid
from cnvlet.shared.reads.htslib import Fields, HtsFile
from cnvlet.shared.reads.index import index_for
from cnvlet.shared.reads.inserts import InsertCounter, InsertSizes
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.record import Batch
from cnvlet.shared.reads.sample import Sample, describe_sample
from cnvlet.shared.reads.sources import open_batches
from cnvlet.shared.reads.target_counts import count_targets
from cnvlet.shared.reads.warm_up import warm_up

log = logging.getLogger(__name__)

# Reads this near a region are looked at too, for the pairs and junctions that cross its edge.
REGION_MARGIN = 1000

Progress = Callable[[int, int | None], None]


@dataclass(frozen=True)
class Scan:
    counts: Table
    evidence: Table  # Without rows unless asked for, as are the next two.
    starts: Table
    alleles: Table


def open_reads(
    path: str,
    reference: Reference | None,
    options: ScanOptions,
    spelling: Iterable[str] = (),
    regions: Regions | None = None,
) -> Reads:
    """A further sample takes the first's `spelling` of the contigs, and its `regions`, which a pipe gives only once."""
    file = HtsFile(path, reference)
    try:
        return Reads(file, options, spelling, regions)
    except BaseException:
        file.close()
        raise


class Reads:
    """An open file whose header has been read and checked, so that callers can check their other inputs too."""

    def __init__(self, file: HtsFile, options: ScanOptions, spelling: Iterable[str], regions: Regions | None) -> None:
        self._file, self._options, self.source = file, options, file.name
        contigs = spelt_like(file.header.contigs, spelling)
        self.sample = replace(describe_sample(file, options.sample), contigs=contigs)
        self._reference_names = file.reference.match(contigs, file.name) if file.reference else {}
        self.regions = regions or (read_regions_on(options.regions, contigs, file.name) if options.regions else None)

    def use_bin_size(self, size: int) -> None:
        self._options = replace(self._options, bin_size=size)

    def narrow_to(self, regions: Regions) -> None:
        """Read only these regions, unless that saves no time or the user has named others."""
        if self.regions is None and index_for(self._file, _windows(self.sample, regions), self._options.index):
            self.regions = regions

    def close(self) -> None:
        self._file.close()

    def count_targets(self, targets: Targets, threads: int = 1, progress: Progress | None = None) -> Table:
        return count_targets(self._file, self.sample, targets, self._options, threads, progress)

    def scan(self, threads: int = 1, progress: Progress | None = None, snvs: Mapping[str, Array] | None = None) -> Scan:
        """`progress` is told how many more bytes have been read, and the file's size if it has one.

        The alleles of `snvs` are counted.
        """
        file, sample, options = self._file, self.sample, self._options
        grid = Grid(sample.contigs, self.regions)
        require_room(file.name, grid, options.bin_size, len(sample.libraries))
        windows = None if self.regions is None else _windows(sample, self.regions)
        decoder = Decoder(file.name, sample, options.excluded_flags, windows)
        fields = Fields.PLACEMENT | Fields.MATE
        fields |= Fields.READ_GROUP if sample.library_of_group else 0
        fields |= Fields.NAME_BASES_AND_TAGS if options.evidence else 0
        fields |= Fields.BASES if snvs else 0
        alleles, census = AlleleCounter(grid.names, snvs or {}), Census(file.name, decoder)

        def checked(decoded: Decoded) -> Decoded:
            census.add(decoded)
            if progress:
                progress(decoded.batch.file_bytes, file.size)
            return decoded

        with open_batches(file, fields, windows, options.index) as loaders:
            first = warm_up((checked(decoder.decode(load())) for load in loaders), sample)
            if file.reference:
                file.reference.check_probes(first.probes, self._reference_names, file.name)
            collector = _Collector(file, sample, grid, options, first.inserts, alleles)
            for reads in first.release():
                collector.add(reads, *collector.examine(reads))

            def examine(load: Callable[[], Batch]) -> tuple[Decoded, Array, Array]:
                decoded = decoder.decode(load())
                return decoded, *collector.examine(decoded.reads)

            with closing(map_stream(examine, loaders, threads)) as results:
                for decoded, findings, sightings in results:
                    collector.add(checked(decoded).reads, findings, sightings)
        scan = collector.finish(census.finish(), first.probes, self.regions is not None)
        if options.evidence and census.is_end_to_end():
            log.warning(
                "%s has no clipped reads, so CNVs under about 300 bp will be missed and breakpoints rough; "
                "bwa mem, minimap2 and `bowtie2 --local` clip reads at junctions",
                file.name,
            )
        return scan


def _windows(sample: Sample, regions: Regions) -> Array:
    return np.array(
        [
            (number, *window)
            for number, (contig, length) in enumerate(sample.contigs.items())
            if contig in regions
            for window in merge_intervals(
                (max(start - REGION_MARGIN, 0), min(end + REGION_MARGIN, length)) for start, end in regions[contig]
            )
        ],
        np.int64,
    ).reshape(-1, 3)


class _Collector:
    """Takes the examined reads in order and builds the tables, one group of contigs at a time."""

    def __init__(
        self,
        file: HtsFile,
        sample: Sample,
        grid: Grid,
        options: ScanOptions,
        inserts: list[InsertSizes],
        alleles: AlleleCounter,
    ) -> None:
        self._source, self._sample, self._grid, self._options = file.name, sample, grid, options
        self._first_inserts, self._alleles = inserts, alleles
        self._finder = EvidenceFinder(file.header.contigs, inserts, options.min_mapq)  # As the SA tags spell them.
        self._bins = BinCounter(grid, options.bin_size, options.min_mapq, inserts)
        self._inserts = InsertCounter(len(inserts))
        self._evidence, self._starts = TableBuilder(types_of(EVIDENCE)), TableBuilder(types_of(STARTS))
        self._group: int | None = None
        self._findings = bytearray()  # It grows in place, where joining parts would need twice the memory.
        self._sampled: list[tuple[Array, Array]] = []

    def examine(self, reads: Array) -> tuple[Array, Array]:
        """The findings and alleles of reads whose records are still in memory. Any thread may call this."""
        return self._finder.find(reads if self._options.evidence else reads[:0]), self._alleles.find(reads)

    def add(self, reads: Array, findings: Array, sightings: Array) -> None:
        self._alleles.add(sightings)
        self._inserts.add(reads)
        findings_of = dict(self._grid.split(findings.view(FINDING)["contig"]))
        for group, rows in self._grid.split(reads["contig"]):
            if group != self._group:
                self._end_group()
                self._group = group
                self._bins.begin(group)
            self._bins.add(reads[rows])
            self._findings += findings[findings_of.get(group, slice(0))].tobytes()
            if self._options.starts:
                self._sampled.append(starts.sampled_starts(reads[rows], self._grid.lengths, self._options.min_mapq))

    def _end_group(self) -> None:
        if self._group is None:
            return
        self._bins.end()
        findings, self._findings = np.frombuffer(self._findings, (np.void, FINDING.itemsize)), bytearray()
        for contigs, rows in self._finder.assemble(findings):
            self._evidence.extend(self._grid.sizes(contigs), rows)
        if self._sampled:
            contigs, rows = map(np.concatenate, zip(*self._sampled, strict=True))
            self._starts.extend(self._grid.sizes(contigs), rows[np.lexsort((rows["start"], contigs))])
            self._sampled = []

    def finish(self, reads: dict[str, int], probes: list[tuple[str, int, str]], has_regions: bool) -> Scan:
        self._end_group()
        if not self._bins.has_reads.any():
            where = " in the given regions" if has_regions else ""
            raise InputError(f"{self._source}: it has no aligned reads that count{where}. Check the alignment.")
        wanted = np.unique(self._grid.spans[:, 0])
        empty = [self._grid.names[number] for number in wanted[~self._bins.has_reads[wanted]].tolist()]
        libraries = self._libraries()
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
            self._alleles.finish(header.derive("alleles"), self._grid),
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

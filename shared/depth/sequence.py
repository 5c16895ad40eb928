"""What is known of each bin's sequence: from the FASTA and a map of it, or from a count matrix's own columns."""

from dataclasses import replace

import numpy as np

from cnvlet.shared.arrays import Array, divide, window_sums
from cnvlet.shared.depth.options import GAM
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.bundles import Bundles, Fetch
from cnvlet.shared.genome.contigs import match_contigs
from cnvlet.shared.genome.gc import bin_sequence
from cnvlet.shared.genome.genome_map import GenomeMap
from cnvlet.shared.genome.reference import Reference

# Waves in depth follow the GC content this far to either side, beyond that of the fragment.
WIDE_GC = {"gc_1kb": 500, "gc_20kb": 10_000, "gc_400kb": 200_000}
FEWEST_WIDE_WINDOWS = 200  # With fewer, a curve through them would fit CNVs.
LEAST_MAPPABLE_IN_MATRIX = 0.5
LEAST_MAPPABLE = 0.15
BASES_THAT_TELL_THE_BUILD = 200_000


class ReferenceOfCounts:
    """A FASTA, if there is one, under the names that a counts table has for its contigs."""

    def __init__(self, counts: Table, source: str, fasta: Reference | None) -> None:
        self.fasta, header = fasta, counts.header
        if fasta is None:
            if "gc" not in counts.columns:
                raise InputError(f"{source} has no gc column, so the reference is needed. Give the FASTA with -r.")
            self.names = {name: name for name in header.contigs}
        elif header.facts.get("from_matrix"):
            self.names = _match_matrix(counts, source, fasta)
        else:
            self.names = fasta.match(header.contigs, source)
            fasta.check_probes(header.facts.get("probes", []), self.names, source)

    def bases(self, contig: str, start: int = 0, end: int = BASES_THAT_TELL_THE_BUILD) -> Array:
        if self.fasta is None or contig not in self.names:
            return np.empty(0, np.uint8)
        return self.fasta.bases(self.names[contig], start, end)


class BinSequence:
    """`counts` is the bundled table, by whose names contigs go here."""

    def __init__(
        self, counts: Table, bundles: Bundles, reference: ReferenceOfCounts, genome_map: GenomeMap | None, method: str
    ) -> None:
        self.counts, self.bundles, self.reference, header = bundles.table(counts), bundles, reference, counts.header
        self.genome_map = genome_map and replace(genome_map, unique=bundles.arrays(genome_map.unique, positions=2))
        self._is_matrix, self._is_unique = (bool(header.facts.get(key)) for key in ("from_matrix", "unique_reads"))
        # When all reads are counted, those of a repeat are shared among its copies, and depth stays level.
        self.scales_with_mappability = self._is_matrix or self._is_unique
        size = header.facts["bin_size"]
        bases_with_reads = counts.total("count") / header.facts["reads_per_base"] if method == GAM else 0
        self._wide_reach = {
            name: reach // size
            for name, reach in WIDE_GC.items()
            if reach >= 2 * size and bases_with_reads >= FEWEST_WIDE_WINDOWS * 2 * reach
        }
        self.covariates = ["gc", *self._wide_reach, *["mappability"] * self.scales_with_mappability]
        self.columns = ["gc", *self._wide_reach, "mappability", "usable"]

    def fetch(self, contig: str) -> Fetch:
        return self.bundles.fetch(contig, self.reference.bases)

    def describe(self, contig: str, start: Array, end: Array) -> dict[str, Array]:
        """`usable` is the bases that can hold counted reads; `positions` the mappable ones, whatever the sample."""
        if "gc" in self.counts.columns:
            (gc,) = self.counts.read(contig, "gc")
            usable = (end - start).astype(np.float32)
        else:
            gc, usable = bin_sequence(self.fetch(contig), start, end, *self.counts.header.typical_lengths())
        members = self.counts.members_at(contig, start)
        wide_gc = {
            name: divide(window_sums(gc * (usable > 0), reach, members), window_sums(usable > 0, reach, members))
            for name, reach in self._wide_reach.items()
        }
        mappability = self._mappability(contig, start, end)
        positions = usable * (mappability if self._is_matrix else 1)
        if self.genome_map is not None:
            positions = usable * self.genome_map.unique_share(contig, start.astype(np.int64), end.astype(np.int64))
        if self.scales_with_mappability:
            usable *= mappability * (mappability >= (LEAST_MAPPABLE_IN_MATRIX if self._is_matrix else LEAST_MAPPABLE))
        return wide_gc | {"gc": gc, "mappability": mappability, "usable": usable, "positions": positions}

    def _mappability(self, contig: str, start: Array, end: Array) -> Array:
        header = self.counts.header
        given = self.counts.read(contig, "mappability")[0] if self._is_matrix else None
        if self.genome_map is not None:
            mapped = self.genome_map.confident_share(contig, start, end, header)
            return (mapped if given is None else mapped * (given > 0)).round(3).astype(np.float32)
        if given is not None:
            return given
        count, low_share = self.counts.read(contig, "count", "low_share")
        # A few stray reads in an empty bin do not make it hard to map.
        low = divide(count * low_share, 1 - low_share, np.inf) if self._is_unique else count * low_share
        usual = 0.5 * header.facts["reads_per_base"] * (end - start)
        return np.asarray((1 - np.minimum(low_share, low / usual)).round(3), np.float32)


def _match_matrix(counts: Table, source: str, reference: Reference) -> dict[str, str]:
    """A matrix does not state its contigs' lengths, and its last bins may overhang them."""
    last_starts = {
        contig: int(counts.columns["start"][rows.stop - 1 : rows.stop][0]) for contig, rows in counts.rows.items()
    }
    last_starts = dict.fromkeys(counts.header.contigs, 0) | last_starts
    return match_contigs(source, reference.contigs, reference.path, "counts made on", last_starts=last_starts)

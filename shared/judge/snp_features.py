"""Features of the heterozygous sites in a call: at the common SNPs of a table, or else wherever the reads show one."""

from collections.abc import Mapping, Sequence

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.formats.bed import is_inside, merge_intervals
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.snvs import USUAL_FREQUENCY
from cnvlet.shared.formats.table import Table
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.reads.alleles import ANY_OTHER

# The middle of a longer call stands for all of it. Without a table every base is tried, so it is shorter.
LONGEST_WITH_TABLE, LONGEST_WITHOUT = 20_000, 2000
# The paper's rule: over three reads of each allele, and over a fifth of the other one.
FEWEST_READS, LEAST_SHARE = 4, 0.2
ERROR_RATE = 0.01
CASE_BIT = 0x20


class SnpFeatures:
    """`common` holds sorted rows of position and allele frequency for each contig."""

    def __init__(self, common: Mapping[str, Array] | None) -> None:
        self._common = common

    def middles(self, calls: Sequence[Call]) -> Array:
        """[call, start or end]."""
        longest = LONGEST_WITHOUT if self._common is None else LONGEST_WITH_TABLE
        spans = np.array([(call.start, call.end) for call in calls], np.int64).reshape(-1, 2)
        return spans + np.outer(np.maximum(spans[:, 1] - spans[:, 0] - longest, 0) // 2, [1, -1])

    def sites(self, contig: str, calls: Sequence[Call], reference: Reference, name_there: str) -> Array:
        """Where the scan is to count alleles, as it takes them."""
        spans = merge_intervals(map(tuple, self.middles(calls).tolist()))
        positions = np.concatenate([np.arange(*span) for span in spans])
        letters = np.concatenate([reference.bases(name_there, *span) for span in spans]) & ~np.uint8(CASE_BIT)
        sites = np.column_stack([positions, letters, np.full(len(letters), ANY_OTHER)])
        if self._common is None:
            return sites
        known = self._known(contig)[0]
        return sites[np.isin(positions, known[is_inside(known, spans)])]

    def of(self, contig: str, calls: Sequence[Call], alleles: Table) -> dict[str, Array]:
        position, plain, other = (
            own.astype(np.int64) for own in alleles.read(contig, "start", "ref_count", "alt_count")
        )
        is_seen = (other >= FEWEST_READS) & (other > LEAST_SHARE * (plain + other))
        if self._common is None:
            position, plain, other = (own[is_seen] for own in (position, plain, other))
            is_seen = is_seen[is_seen]
            known, frequency = position, np.full(len(position), USUAL_FREQUENCY)
        else:
            known, frequency = self._known(contig)
            frequency = frequency[np.searchsorted(known, position)]
        shares = np.array([ERROR_RATE, 0.5, 1 - ERROR_RATE])[:, None]
        prior = np.stack([(1 - frequency) ** 2, 2 * frequency * (1 - frequency), frequency**2])
        scores = np.log(prior) + other * np.log(shares) + plain * np.log(1 - shares)
        heterozygous = np.exp(scores[1] - np.logaddexp.reduce(scores, axis=0))

        middles = self.middles(calls)
        scale = np.array([call.size for call in calls]) / (middles[:, 1] - middles[:, 0])

        def total(places: Array, values: Array) -> Array:
            sums: Array = np.diff(np.append(0, np.cumsum(values))[np.searchsorted(places, middles)]).ravel()
            return sums

        snps = total(known, np.ones(len(known)))
        return {
            "Common_SNP": (scale * snps).round(),
            "Het_SNP": (scale * total(position, is_seen & (plain >= FEWEST_READS))).round(),
            "Het_Prob": divide(total(position, heterozygous), snps),
        }

    def _known(self, contig: str) -> tuple[Array, Array]:
        rows = (self._common or {}).get(contig, np.empty((0, 2)))
        return rows[:, 0].astype(np.int64), rows[:, 1]

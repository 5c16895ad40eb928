"""What the reads at heterozygous SNVs say about the share of the rarer allele in each segment."""

from collections.abc import Mapping

import numpy as np
from scipy.special import betaln, logsumexp

from cnvlet.shared.arrays import Array
from cnvlet.shared.formats.table import Table

FRACTIONS = np.linspace(0, 0.5, 101)
OVERDISPERSION = 0.01
ERROR_RATE = 0.005
# Sites that are not heterozygous after all: about this share, and at most the second.
FALSE_SITES = np.array([0.02, 0.15, 0.5])
FALSE_SITES_PRIOR = np.log([0.9, 0.09, 0.01])
# However many SNVs a segment has, biases leave its fraction this uncertain.
SYSTEMATIC_SD = 0.012
DEEPEST = 400
FEWEST_SNVS = 10


def fraction_likelihoods(segments: Table, alleles: Mapping[str, Array]) -> tuple[Array, Array]:
    """For each segment, the log likelihood of each of FRACTIONS, at most zero; and its number of SNVs."""
    segment, counts = _sites_in_segments(segments, alleles)
    log_likelihoods = np.zeros((len(segments), len(FRACTIONS)))
    snvs = np.bincount(segment, minlength=len(segments))
    if not len(counts):
        return log_likelihoods, snvs
    kinds, kind = np.unique(counts[:, 0] << 16 | counts[:, 1], return_inverse=True)
    ref, alt = (kinds >> 16)[:, None], (kinds & 0xFFFF)[:, None]
    odds = _reference_odds(counts)

    def beta_binomial(ref_share: Array) -> Array:
        share = (odds * ref_share / (odds * ref_share + 1 - ref_share)).clip(ERROR_RATE, 1 - ERROR_RATE)
        a, b = share * (1 / OVERDISPERSION - 1), (1 - share) * (1 / OVERDISPERSION - 1)
        log_probability: Array = betaln(ref + a, alt + b) - betaln(a, b)
        return log_probability

    either_way = np.logaddexp(beta_binomial(FRACTIONS), beta_binomial(1 - FRACTIONS))
    # A false site looks like one whose rarer allele is gone, or like anything at all.
    false = np.logaddexp(either_way[:, :1], np.log(0.2) + betaln(ref + 1, alt + 1))
    tables = [np.logaddexp(np.log1p(-share) + either_way, np.log(share) + false) for share in FALSE_SITES]
    blur = -0.5 * ((FRACTIONS[:, None] - FRACTIONS) / SYSTEMATIC_SD) ** 2
    blur -= logsumexp(blur, axis=1, keepdims=True)
    ends = np.cumsum(snvs)
    for row in np.flatnonzero(snvs >= FEWEST_SNVS):
        own, times = np.unique(kind[ends[row] - snvs[row] : ends[row]], return_counts=True)
        exact = logsumexp(
            [times @ table[own] + prior for table, prior in zip(tables, FALSE_SITES_PRIOR, strict=True)], axis=0
        )
        blurred = logsumexp(blur + exact, axis=1)
        log_likelihoods[row] = blurred - blurred.max()
    return log_likelihoods, snvs


def _sites_in_segments(segments: Table, alleles: Mapping[str, Array]) -> tuple[Array, Array]:
    numbers, counts = [np.empty(0, np.int64)], [np.empty((0, 2), np.int64)]
    for contig, rows in segments.rows.items():
        if contig in alleles:
            sites, (start, end) = alleles[contig], segments.read(contig, "start", "end")
            own = np.searchsorted(start, sites[:, 0], "right") - 1
            depth = sites[:, 1:].sum(axis=1)
            kept = (
                (own >= 0) & (sites[:, 0] < end[own]) & (depth >= 2)
            )  # One read cannot tell one fraction from another.
            numbers.append(rows.start + own[kept])
            counts.append(np.rint(sites[kept, 1:] * np.minimum(DEEPEST / depth[kept], 1)[:, None]).astype(np.int64))
    return np.concatenate(numbers), np.concatenate(counts)


def _reference_odds(counts: Array) -> float:
    """Reads of the reference allele map more easily. Which allele a tumour lost is chance, so the totals show it."""
    both = counts[counts.all(axis=1)].sum(axis=0) + 200
    return float(both[0] / both[1])

"""What the reads at heterozygous SNVs say about the share of the rarer allele in each segment."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from scipy.special import betaln, log_softmax, logsumexp

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.segment.hmm import Chain, normalise_rows, viterbi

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
_BLUR = log_softmax(-0.5 * ((FRACTIONS[:, None] - FRACTIONS) / SYSTEMATIC_SD) ** 2, axis=1)

# The search for changes takes SNVs in tens, and fractions in steps of 0.025.
SNVS_PER_STEP, STATE_STEP = 10, 5
MOST_PER_STEP, SWITCH_COST = 4.0, 15.0
FEWEST_SNVS_APART, FEWEST_STATES_APART = 100, 3


class AlleleModel:
    """Each SNV's reads are beta-binomial around either the rarer allele's share or the commoner one's."""

    def __init__(self, alleles: Mapping[str, Array]) -> None:
        self._positions, counts = {}, [np.empty((0, 2), np.int64)]
        for contig, sites in alleles.items():
            depth = sites[:, 1:].sum(axis=1)
            kept = depth >= 2  # One read cannot tell one fraction from another.
            self._positions[contig] = sites[kept, 0]
            counts.append(np.rint(sites[kept, 1:] * np.minimum(DEEPEST / depth[kept], 1)[:, None]).astype(np.int64))
        every = np.concatenate(counts)
        # Millions of SNVs have only thousands of distinct pairs of counts.
        kinds, kind = np.unique(every[:, 0] << 16 | every[:, 1], return_inverse=True)
        self._kinds = dict(zip(alleles, np.split(kind, np.cumsum([len(own) for own in counts[1:]])), strict=False))
        self._tables = _log_likelihood_tables((kinds >> 16)[:, None], (kinds & 0xFFFF)[:, None], _reference_odds(every))

    def _between(self, contig: str, start: int, end: int) -> tuple[Array, Array]:
        if contig not in self._positions:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        own = slice(*np.searchsorted(self._positions[contig], (start, end)))
        return self._positions[contig][own], self._kinds[contig][own]

    def likelihoods(self, contig: str, start: int, end: int) -> tuple[Array, int]:
        """The log likelihood of each of FRACTIONS, at most zero; and the number of SNVs."""
        _, kinds = self._between(contig, start, end)
        if len(kinds) < FEWEST_SNVS:
            return np.zeros(len(FRACTIONS)), len(kinds)
        own, times = np.unique(kinds, return_counts=True)
        exact = logsumexp(times @ self._tables[:, own] + FALSE_SITES_PRIOR[:, None], axis=0)
        blurred = logsumexp(_BLUR + exact, axis=1)
        return blurred - blurred.max(), len(kinds)

    def changes(self, contig: str, start: int, end: int) -> list[int]:
        """Where the fraction changes within a stretch of even depth, as it does where copy-neutral LOH begins."""
        positions, kinds = self._between(contig, start, end)
        if len(kinds) < 2 * FEWEST_SNVS_APART:
            return []
        table = self._tables[1, :, ::STATE_STEP].astype(np.float32)
        scores = np.add.reduceat(table[kinds], np.arange(0, len(kinds), SNVS_PER_STEP))
        log_emissions = np.maximum(scores - scores.max(axis=1, keepdims=True), -MOST_PER_STEP)
        states = scores.shape[1]
        matrix = normalise_rows(np.where(np.eye(states, dtype=bool), 1, np.exp(-SWITCH_COST)))
        path = viterbi(Chain(log_emissions, np.zeros(len(scores), np.uint8), np.full(states, 1 / states)), matrix[None])
        long = [(first, stop) for first, stop in runs(path) if (stop - first) * SNVS_PER_STEP >= FEWEST_SNVS_APART]
        return [
            int(positions[right * SNVS_PER_STEP])
            for (left, _), (right, _) in pairwise(long)
            if abs(int(path[left]) - int(path[right])) >= FEWEST_STATES_APART
        ]


def _log_likelihood_tables(ref: Array, alt: Array, odds: float) -> Array:
    """[share of false sites, pair of counts, fraction]"""

    def beta_binomial(ref_share: Array) -> Array:
        share = (odds * ref_share / (odds * ref_share + 1 - ref_share)).clip(ERROR_RATE, 1 - ERROR_RATE)
        a, b = share * (1 / OVERDISPERSION - 1), (1 - share) * (1 / OVERDISPERSION - 1)
        log_probability: Array = betaln(ref + a, alt + b) - betaln(a, b)
        return log_probability

    either_way = np.logaddexp(beta_binomial(FRACTIONS), beta_binomial(1 - FRACTIONS))
    # A false site looks like one whose rarer allele is gone, or like anything at all.
    false = np.logaddexp(either_way[:, :1], np.log(0.2) + betaln(ref + 1, alt + 1))
    return np.array([np.logaddexp(np.log1p(-share) + either_way, np.log(share) + false) for share in FALSE_SITES])


def _reference_odds(counts: Array) -> float:
    """Reads of the reference allele map more easily. Which allele a tumour lost is chance, so the totals show it."""
    both = counts[counts.all(axis=1)].sum(axis=0) + 200
    return float(both[0] / both[1])

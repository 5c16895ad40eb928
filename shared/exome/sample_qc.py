"""Which samples of a batch can be trusted. Each is judged against the others, since kits and depths differ."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.exome.members import Members
from cnvlet.shared.exome.options import FEWEST_REFERENCES
from cnvlet.shared.exome.sexes import TWO_X

log = logging.getLogger(__name__)

FEWEST_TARGETS, MOST_TARGETS = 5, 10_000
FEWEST_READS, LEAST_SHARE_OF_READS = 3, 0.1  # On the mean target; and of the batch's usual.
# Uncorrelated by this many times the batch's usual, and below this correlation, as a sample of another kit is.
MOST_UNCORRELATED, ALWAYS_CORRELATED = 5, 0.5
TWINS_BELOW, FEWEST_FOR_TWINS = 0.4, 60  # Of the variance from counting; and targets.
MOST_NOISE = 2.0  # Times the usual sd for its depth.
MOST_CALLS, SPARE_CALLS = 5, 10  # Times the usual number, and this many more.


class SampleQc:
    def __init__(self, members: Members) -> None:
        self._members = members
        self.failures: list[list[str]] = [[] for _ in members.names]
        self.is_reference = members.may_be_reference.copy()
        self.noise: dict[int, float] = {}
        self.calls: dict[int, int] = {}
        members.require_references(self.is_reference)
        if len(members.targets) < FEWEST_TARGETS:
            raise InputError(
                f"there are under {FEWEST_TARGETS} targets, too few to tell a CNV from a sample's depth. Add some."
            )
        is_used = members.sexes.is_autosomal if members.sexes.is_autosomal.any() else members.sexes.copies[TWO_X] > 0
        rows = np.flatnonzero(is_used if is_used.any() else ~is_used)
        self.reads = np.array([own[rows].mean() for own in members.counts])
        roots = np.sqrt([own[rows[:: len(rows) // MOST_TARGETS + 1]] for own in members.counts])
        self.correlations = _correlations(roots)
        self.is_twin = _twins(roots, self.correlations) & (self.reads >= FEWEST_READS)
        for one, other in np.argwhere(np.triu(self.is_twin, 1)).tolist():
            if members.kindred[one] != members.kindred[other]:
                names = members.names[one], members.names[other]
                log.warning(
                    "samples %s and %s seem to hold the same reads, so neither is the other's reference", *names
                )
                members.kindred[members.kindred == members.kindred[other]] = members.kindred[one]

        usual = self._usual(self.reads)
        self._fail(self.reads < max(FEWEST_READS, LEAST_SHARE_OF_READS * usual), "too few reads")
        self.correlation = self._best(self.correlations)
        # The steps between neighbours, since a long CNV spoils the correlation of the counts themselves.
        of_steps = self._best(_correlations(np.diff(roots)))
        limit = min(1 - MOST_UNCORRELATED * (1 - self._usual(of_steps)), ALWAYS_CORRELATED)
        self._fail(of_steps < limit, "unlike its references")

    def _best(self, correlations: Array) -> Array:
        """Each sample's mean with its closest references."""
        others = (
            own[self._members.references_of(sample, self.is_reference)] for sample, own in enumerate(correlations)
        )
        return np.array([np.sort(own)[-FEWEST_REFERENCES:].mean() if len(own) else 1.0 for own in others])

    def _usual(self, values: Array) -> float:
        return float(np.median(values[self.is_reference]))

    def judge_noise(self, scales: Array) -> None:
        """`scales` are variances."""
        self._fail(scales > MOST_NOISE**2 * self._usual(scales), "noisy")

    def judge_calls(self, calls: Mapping[int, int], scales: Mapping[int, float]) -> None:
        counts, variances = (np.array([own.get(n, 0) for n in range(len(self.failures))]) for own in (calls, scales))
        self.calls = dict(calls)
        self.noise = {sample: float(np.sqrt(scale / self._usual(variances))) for sample, scale in scales.items()}
        self._fail(counts > MOST_CALLS * self._usual(counts) + SPARE_CALLS, "too many calls")

    def _fail(self, has_failed: Array, reason: str) -> None:
        for sample in np.flatnonzero(has_failed).tolist():
            self.failures[sample] += [reason] * (reason not in self.failures[sample])
        self.is_reference &= ~has_failed
        self._members.require_references(self.is_reference)

    def describe(self) -> list[dict[str, Any]]:
        """Of each wanted sample, for the table's header."""
        members, places = self._members, _scaled(self.correlations)
        for sample in (sample for sample, failures in enumerate(self.failures) if failures):
            log.warning(
                "sample %s failed QC (%s), and is no reference", members.names[sample], ", ".join(self.failures[sample])
            )
        return [
            {
                "name": members.names[sample],
                "sex": members.sexes.of_sample[sample] if members.sexes.has_sex_chromosomes else None,
                "failures": self.failures[sample],
                "reads": round(float(self.reads[sample]), 1),
                "correlation": round(float(self.correlation[sample]), 4),
                "noise": round(self.noise[sample], 2) if sample in self.noise else None,
                "references": len(members.references_of(sample, self.is_reference)),
                "place": places[sample],
            }
            for sample in members.wanted
        ]

    def other_places(self) -> list[list[float]]:
        """Of the references that are not wanted themselves."""
        places = _scaled(self.correlations)
        return [places[own] for own in np.flatnonzero(self.is_reference) if own not in self._members.wanted]


def _twins(roots: Array, correlations: Array) -> Array:
    """The pairs that differ by less than counting alone would make two samples differ."""
    spread = roots.var(axis=1) + 1e-9
    by_counting = 0.25 * (1 + spread[:, None] / spread)
    limit = TWINS_BELOW if roots.shape[1] >= FEWEST_FOR_TWINS else 1e-3
    is_twin = spread[:, None] * (1 - correlations**2) < limit * by_counting
    return np.asarray(is_twin & is_twin.T & (correlations > 0.5))


def _correlations(values: Array) -> Array:
    off = values - values.mean(axis=1, keepdims=True)
    off /= np.linalg.norm(off, axis=1, keepdims=True) + 1e-12
    return np.asarray(off @ off.T)


def _scaled(correlations: Array) -> list[list[float]]:
    """Classical scaling to two dimensions, as in the paper's first figure."""
    centred = correlations - correlations.mean(axis=0) - correlations.mean(axis=1)[:, None] + correlations.mean()
    values, vectors = np.linalg.eigh(centred)
    places = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0, None))
    places *= np.sign(places[np.abs(places).argmax(axis=0), [0, 1]])  # An axis could point either way.
    return list((places.round(4) + 0.0).tolist())

"""Which samples of a batch can be trusted. Each is judged against the others, since kits and depths differ."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from cnvlet.shared.arrays import Array, divide
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.exome.gaps import places_of
from cnvlet.shared.exome.members import Members, require_references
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
TOO_FEW_READS = "too few reads"


class SampleQc:
    def __init__(self, members: Members) -> None:
        self._members = members
        self.failures: list[list[str]] = [[] for _ in members.names]
        self.is_reference = members.may_be_reference.copy()
        self.noise: dict[int, float] = {}
        self._require_references()
        if len(members.targets) < FEWEST_TARGETS:
            raise InputError(
                f"there are under {FEWEST_TARGETS} targets, too few to tell a CNV from a sample's depth. Add some."
            )
        is_used = members.sexes.is_autosomal if members.sexes.is_autosomal.any() else members.sexes.copies[TWO_X] > 0
        rows = np.flatnonzero(is_used if is_used.any() else ~is_used)
        samples, some = range(len(members.names)), rows[:: len(rows) // MOST_TARGETS + 1]
        self.reads = np.array([self._mean_reads(sample, rows) for sample in samples])
        self._warn_of_inputs()
        roots = np.sqrt([own[some] for own in members.counts])
        is_read = np.array([members.coverage.is_read(sample)[some] for sample in samples])
        self.correlations, spread, shared = _compared(roots, is_read)
        self.is_twin = _twins(self.correlations, spread, shared) & (self.reads >= FEWEST_READS)
        self.is_twin &= shared >= min(FEWEST_TARGETS, len(some))
        for one, other in np.argwhere(np.triu(self.is_twin, 1)).tolist():
            if members.kindred[one] != members.kindred[other]:
                names = members.names[one], members.names[other]
                log.warning(
                    "samples %s and %s seem to hold the same reads, so neither is the other's reference", *names
                )
                members.kindred[members.kindred == members.kindred[other]] = members.kindred[one]

        usual = self._usual(self.reads)
        is_bare = is_read.sum(axis=1) < min(FEWEST_TARGETS, len(some))
        self._fail(~is_bare & (self.reads < max(FEWEST_READS, LEAST_SHARE_OF_READS * usual)), TOO_FEW_READS)
        self._fail(is_bare, "reads on too few autosomal targets")
        self.correlation = self._best(self.correlations)
        # The steps between neighbours, since a long CNV spoils the correlation of the counts themselves.
        of_steps = self._best(_compared(np.diff(roots), is_read[:, 1:] & is_read[:, :-1])[0])
        limit = min(1 - MOST_UNCORRELATED * (1 - self._usual(of_steps)), ALWAYS_CORRELATED)
        self._fail(~is_bare & (of_steps < limit), "unlike its references")

    def _mean_reads(self, sample: int, rows: Array) -> float:
        """A file that lacks some targets gets the mean that it would have with them."""
        count, coverage = self._members.counts[sample], self._members.coverage
        if not coverage.is_partial(sample):
            return float(count[rows].mean())
        read = rows[coverage.is_read(sample)[rows]]
        return float(count[read].sum() * coverage.profile[rows].mean() / max(coverage.profile[read].sum(), 1e-9))

    def _inputs_of(self, sample: int) -> dict[str, Any]:
        members = self._members
        gaps, copies = members.coverage.gaps[sample], members.sexes.copies_of(sample)
        # A saved panel may hold a namesake.
        duplicates = members.duplicates.get(members.names[sample]) if members.is_new(sample) else None
        return {
            "duplicates": round(duplicates.share, 3) if duplicates else None,
            "like_amplicons": bool(duplicates and duplicates.hide_amplicons),
            "unread": places_of(gaps.unread, members.targets, copies),
            "maybe_unread": places_of(gaps.doubtful, members.targets, copies),
        }

    def _warn_of_inputs(self) -> None:
        members = self._members
        inputs = {name: self._inputs_of(n) for n, name in enumerate(members.names) if members.is_new(n)}
        if amplicons := [f"{name} ({own['duplicates']:.0%})" for name, own in inputs.items() if own["like_amplicons"]]:
            log.warning(
                "most reads of %s are marked as duplicates and not counted, which hides CNVs; if they are amplicons, "
                "count them with --keep-duplicates", some_of(amplicons),
            )  # fmt: skip
        for key, verdict in (
            ("unread", "that is too much for a deletion, so the file is taken to lack them, and is neither assessed "
             "nor a reference there"),
            ("maybe_unread", "that is taken for a deletion, but a file that lacks them would look the same"),
        ):  # fmt: skip
            alike: dict[str, list[str]] = {}
            for name in (name for name, own in inputs.items() if own[key]):
                alike.setdefault(some_of(inputs[name][key], 12), []).append(name)
            for places, names in alike.items():
                log.warning("%s: no reads on the targets of %s; %s", some_of(names), places, verdict)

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
        self.noise = {sample: float(np.sqrt(scale / self._usual(variances))) for sample, scale in scales.items()}
        self._fail(counts > MOST_CALLS * self._usual(counts) + SPARE_CALLS, "too many calls")

    def _fail(self, has_failed: Array, reason: str) -> None:
        for sample in np.flatnonzero(has_failed).tolist():
            self.failures[sample] += [reason] * (reason not in self.failures[sample])
        self.is_reference &= ~has_failed
        self._require_references()

    def _require_references(self) -> None:
        members = self._members
        counts = {members.names[own]: len(members.references_of(own, self.is_reference)) for own in members.wanted}
        if min(counts.values()) >= FEWEST_REFERENCES:
            return
        failed: dict[str, list[str]] = {}
        for sample in np.flatnonzero(members.may_be_reference & ~self.is_reference).tolist():
            failed.setdefault(self.failures[sample][0], []).append(members.names[sample])
        why = "; ".join(f"{some_of(names)} failed QC ({reason})" for reason, names in failed.items())
        if 2 * len(failed.get(TOO_FEW_READS, ())) > members.may_be_reference.sum():
            remedy = "Check that the targets are this kit's, on the build that the reads were aligned to"
            if any(own.hide_amplicons for own in members.duplicates.values()):
                remedy = "Most reads are marked as duplicates: if they are amplicons, give --keep-duplicates"
            usual = np.median(self.reads[members.may_be_reference])
            raise InputError(f"{why}: the usual sample has {usual:.1f} reads on the mean target. {remedy}.")
        for name, count in counts.items():
            require_references(name, count, why and f"; {why}")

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
                **self._inputs_of(sample),
            }
            for sample in members.wanted
        ]

    def other_places(self) -> list[list[float]]:
        """Of the references that are not wanted themselves."""
        places = _scaled(self.correlations)
        return [places[own] for own in np.flatnonzero(self.is_reference) if own not in self._members.wanted]


def _twins(correlations: Array, spread: Array, shared: Array) -> Array:
    """The pairs that differ by less than counting alone would make two samples differ."""
    by_counting = 0.25 * (1 + spread / spread.T)
    limit = np.where(shared >= FEWEST_FOR_TWINS, TWINS_BELOW, 1e-3)
    is_twin = spread * (1 - correlations**2) < limit * by_counting
    return np.asarray(is_twin & is_twin.T & (correlations > 0.5))


def _compared(values: Array, is_read: Array) -> tuple[Array, Array, Array]:
    """For each pair, on the targets that both have: their correlation, the first's variance, and how many those are."""
    off = (values - divide((values * is_read).sum(axis=1), is_read.sum(axis=1))[:, None]) * is_read
    # Where no file lacks a target, one column stands for every partner.
    partners = (is_read[:1] if is_read.all() else is_read).T.astype(float)
    shared, sums, squares = (np.broadcast_to(own @ partners, (len(off), len(off))) for own in (is_read, off, off**2))
    mean = divide(sums, shared)
    spread = np.maximum(divide(squares, shared) - mean**2, 0) + 1e-9
    return (divide(off @ off.T, shared) - mean * mean.T) / np.sqrt(spread * spread.T), spread, shared


def _scaled(correlations: Array) -> list[list[float]]:
    """Classical scaling to two dimensions, as in the paper's first figure."""
    centred = correlations - correlations.mean(axis=0) - correlations.mean(axis=1)[:, None] + correlations.mean()
    values, vectors = np.linalg.eigh(centred)
    places = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1].clip(0, None))
    places *= np.sign(places[np.abs(places).argmax(axis=0), [0, 1]])  # An axis could point either way.
    return list((places.round(4) + 0.0).tolist())

"""The samples that a panel is made of or used for, and who may be whose reference."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.exome.batch import Batch, Duplicates, on_targets_of
from cnvlet.shared.exome.gaps import Coverage
from cnvlet.shared.exome.options import FEWEST_REFERENCES, PanelOptions
from cnvlet.shared.exome.sexes import Sexes, find_chromosomes, infer_sexes, sex_label
from cnvlet.shared.formats.ped import Pedigree, kindreds
from cnvlet.shared.formats.targets import Targets


@dataclass(frozen=True)
class Members:
    targets: Targets
    names: list[str]
    counts: list[Array]
    coverage: Coverage
    sexes: Sexes
    kindred: Array  # Relatives share a number. So do a sample and its namesake in a saved panel.
    may_be_reference: Array
    wanted: list[int]
    new: int  # So many come first that are not a saved panel's.
    duplicates: Mapping[str, Duplicates]  # Of those.

    @classmethod
    def of(cls, batch: Batch, saved: Batch | None, pedigree: Pedigree, options: PanelOptions) -> Members:
        """With a saved panel, only its samples are references, so that a result does not depend on the batch."""
        if absent := [name for name in options.samples if name not in batch.counts]:
            raise InputError(f"{batch.source}: there is no sample {some_of(absent)}, only {some_of(batch.counts, 12)}.")
        wanted = list(dict.fromkeys(options.samples or batch.counts))
        names = wanted if saved else list(batch.counts)
        stated = [pedigree[name].sex if name in pedigree else None for name in names]
        if options.ploidy.sex:
            label, is_wanted = sex_label(*options.ploidy.sex), set(wanted)
            stated = [label if name in is_wanted else sex for name, sex in zip(names, stated, strict=True)]
        counts, own = [batch.counts[name] for name in names], len(names)
        if saved:
            names, stated = [*names, *saved.counts], [*stated, *saved.sexes.values()]
            counts += on_targets_of(batch, saved).counts.values()
        kinds = find_chromosomes(batch.targets, options.ploidy)
        coverage = Coverage(batch.targets, kinds, counts)
        known = [
            np.where(coverage.is_read(sample), count.astype(np.float32), np.nan)
            if coverage.is_partial(sample)
            else count
            for sample, count in enumerate(counts)
        ]
        sexes = infer_sexes(batch.targets, kinds, known, names, stated)
        may_be_reference = np.arange(len(names)) >= (own if saved else 0)
        kindred = np.array(kindreds(names, pedigree, options.replicates))
        numbers, duplicates = [names.index(name) for name in wanted], batch.duplicates
        return cls(batch.targets, names, counts, coverage, sexes, kindred, may_be_reference, numbers, own, duplicates)

    def is_new(self, sample: int) -> bool:
        return sample < self.new

    def copies_read(self, sample: int) -> Array:
        """The copies to expect, but none of the targets that its file lacks."""
        copies = self.sexes.copies_of(sample)
        return copies * self.coverage.is_read(sample) if self.coverage.is_partial(sample) else copies

    def references_of(self, sample: int, is_reference: Array) -> Array:
        return np.flatnonzero(is_reference & (self.kindred != self.kindred[sample]))


def require_references(sample: str, count: int, why: str = "") -> None:
    if count < FEWEST_REFERENCES:
        raise InputError(
            f"too few references: sample {sample} has {count} unrelated ones, and needs {FEWEST_REFERENCES}{why}. "
            "Add samples from the same kit, ideally 20 or more, or give a saved --panel."
        )

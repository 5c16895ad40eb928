"""Reading the calls of a group of samples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cnvlet.shared.cohort.regions import Group
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.genome.one_reference import OneReference


class GroupReader:
    """Keeps the groups that it reads on one reference, with one spelling of each contig and no sample twice."""

    def __init__(self) -> None:
        self.reference = OneReference()
        self._file_of_sample: dict[str, str] = {}

    def read(self, paths: Sequence[str], size: int | None, size_option: str) -> Group:
        calls, samples = [], 0
        for path in paths:
            own, name = read_calls(path), display_name(path)
            if any(call.is_cohort_site for call in own.calls):
                raise InputError(f"{name}: it holds merged sites. Give the samples' own calls.")
            unnamed = own.header.sample or Path(name).name.split(".")[0]
            for sample in sorted({*own.stated_samples, *(call.sample or unnamed for call in own.calls)} or {unnamed}):
                if (other_file := self._file_of_sample.setdefault(sample, name)) != name:
                    raise InputError(
                        f"{other_file} and {name} both hold a sample '{sample}'. Rename one, or leave it out."
                    )
                samples += 1
            calls += [replace(call, sample=call.sample or unnamed) for call in self.reference.calls_of(name, own)]
        if size is not None and size < samples:
            raise InputError(f"{size_option} is {size}, but the files hold {samples} samples. Correct it.")
        return Group(calls, size or samples)

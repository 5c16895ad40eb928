"""Reading the calls of a group of samples."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cnvlet.shared.cohort.regions import Group
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import require_same_reference
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.vcf_input import read_calls
from cnvlet.shared.genome.contigs import plain_name


class GroupReader:
    """Keeps the groups that it reads on one reference, with one spelling of each contig and no sample twice."""

    def __init__(self) -> None:
        self.spellings: dict[str, str] = {}
        self._file_of_sample: dict[str, str] = {}
        self._first: tuple[str, dict[str, int]] | None = None

    def read(self, paths: Sequence[str], size: int | None, size_option: str) -> Group:
        calls, samples = [], 0
        for path in paths:
            own, name = read_calls(path), display_name(path)
            if own.header.contigs:
                self._first = self._first or (name, own.header.contigs)
                shared = own.header.contigs.keys() & self._first[1].keys()
                first, other = (
                    {contig: lengths[contig] for contig in shared} for lengths in (self._first[1], own.header.contigs)
                )
                require_same_reference(self._first[0], first, name, other)
            unnamed = own.header.sample or Path(name).name.split(".")[0]
            for sample in {call.sample or unnamed for call in own.calls} or {unnamed}:
                if (other_file := self._file_of_sample.setdefault(sample, name)) != name:
                    raise InputError(
                        f"{other_file} and {name} both hold a sample '{sample}'. Rename one, or leave it out."
                    )
                samples += 1
            calls += [
                replace(
                    call,
                    sample=call.sample or unnamed,
                    chrom=self.spellings.setdefault(plain_name(call.chrom), call.chrom),
                )
                for call in own.calls
            ]
        if size is not None and size < samples:
            raise InputError(f"{size_option} is {size}, but the files hold {samples} samples. Correct it.")
        return Group(calls, size or samples)

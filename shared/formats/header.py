"""The `##key=value` lines that open every cnvlet table."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.cells import LARGEST_NUMBER
from cnvlet.shared.formats.facts import LIBRARY, first_missing, fits, is_sound
from cnvlet.shared.formats.inputs import display_name, line_error

FORMAT_VERSION = 1
TABLE_START = b"##table="
USUAL_FRAGMENT = 250  # Assumed of single reads, whose GC bias still comes from the whole fragment.
MADE_BY = {
    "counts": "bam-counts",
    "starts": "bam-counts --starts",
    "evidence": "bam-counts --evidence",
    "depth": "gc-normalize",
    "map": "paralog-map",
    "alleles": "bam-counts --alleles",
    "segments": "bic-segment --segments",
    "readings": "genotype-calls --readings",
    "panel": "panel-normalize --save-panel",
    "panel-depth": "panel-normalize",
    "calls": "hmm-call or pem-refine",
}


@dataclass(frozen=True)
class Library:
    """What the scan learnt about one sequencing library. A library of single reads has no pairs and no insert size."""

    name: str
    reads: int
    read_length: int
    pairs: int
    insert_median: int
    insert_sd: float
    insert_limit: int  # Longer inserts count as stretched.

    @property
    def fragment_length(self) -> int:
        return max(self.insert_median or USUAL_FRAGMENT, self.read_length)


@dataclass(frozen=True)
class Header:
    kind: str
    sample: str = ""
    contigs: dict[str, int] = field(default_factory=dict)
    libraries: tuple[Library, ...] = ()
    facts: dict[str, Any] = field(default_factory=dict)  # Every other key; each step passes them on and adds its own.

    def derive(self, kind: str, **facts: Any) -> Header:
        return Header(kind, self.sample, self.contigs, self.libraries, self.facts | facts)

    @property
    def are_lengths_known(self) -> bool:
        """A count matrix states none, so each contig is taken to end with its last row."""
        return not self.facts.get("from_matrix")

    @property
    def mate_distance(self) -> int | None:
        """From the start of a read to that of its mate; None if there are no pairs."""
        read_length, fragment_length = self.typical_lengths()
        return fragment_length - read_length if any(library.pairs for library in self.libraries) else None

    def typical_lengths(self) -> tuple[int, int]:
        """The length of a read and of a fragment, averaged over the libraries; 1 for a count matrix."""
        reads = max(sum(library.reads for library in self.libraries), 1)
        return (
            max(sum(library.reads * library.read_length for library in self.libraries) // reads, 1),
            max(sum(library.reads * library.fragment_length for library in self.libraries) // reads, 1),
        )

    def text(self, columns: Iterable[str]) -> str:
        lines = [f"#table={self.kind}", f"#version={FORMAT_VERSION}", f"#sample={self.sample}"]
        lines += [f"#contig={name},{length}" for name, length in self.contigs.items()]
        lines += [f"#library={_compact(asdict(library))}" for library in self.libraries]
        lines += [f"#{key}={_compact(value)}" for key, value in self.facts.items()]
        return "".join(f"#{line}\n" for line in [*lines, "\t".join(columns)])


def parse_header(path: str, lines: Iterable[tuple[int, str]]) -> Header:
    """Read numbered `##` lines and check their facts. A file without any gives a header of no kind."""
    kind, sample, contigs, libraries, facts = "", "", {}, [], {}
    for number, line in lines:
        key, is_fact, value = line[2:].partition("=")
        try:
            if key == "table":
                kind = value
            elif key == "version":
                if int(value) > FORMAT_VERSION:
                    raise line_error(path, number, f"format version {value} is from a newer cnvlet. Upgrade cnvlet.")
            elif key == "sample":
                sample = value
            elif key == "contig":
                name, length = value.rsplit(",", 1)
                contigs[name] = int(length)
                _require(0 <= contigs[name] <= LARGEST_NUMBER)
            elif key == "library":
                _require(fits(library := json.loads(value), LIBRARY))
                libraries.append(Library(**library))
            elif is_fact:
                facts[key] = json.loads(value)
                _require(is_sound(kind, key, facts[key]))
        except (ValueError, TypeError, RecursionError) as error:
            raise line_error(path, number, f"the ##{key[:40]} line is damaged. Make the table again.") from error
    if missing := first_missing(kind, facts, bool(libraries)):
        raise InputError(
            f"{display_name(path)}: the {kind} table is cut short or altered (its ##{missing} line is missing). "
            f"Give it as {MADE_BY[kind]} wrote it."
        )
    return Header(kind, sample, contigs, tuple(libraries), facts)


def _require(is_met: bool) -> None:
    if not is_met:
        raise ValueError


def require_kind(path: str, header: Header, kind: str) -> None:
    if header.kind != kind:
        found = f"a {header.kind} table" if header.kind else "no cnvlet table (the ##table line is missing)"
        remedy = f"Give the {kind} table that {MADE_BY[kind]} writes"
        remedy += ", or use `hmm-call --model canoes` on this one" * ((header.kind, kind) == ("panel-depth", "depth"))
        raise InputError(f"{display_name(path)}: this is {found}. {remedy}.")


def require_same_sample(headers: dict[str, Header]) -> None:
    """Refuse to combine tables, given by path, that come from different samples or references."""
    known = [(display_name(path), header) for path, header in headers.items() if header.contigs]
    for path, header in known[1:]:
        first_path, first = known[0]
        if header.sample != first.sample:
            raise InputError(
                f"{first_path} is of sample '{first.sample}', but {path} is of '{header.sample}'. "
                "Give tables of one sample."
            )
        require_same_reference(first_path, first.contigs, path, header.contigs)


def require_same_reference(
    first: str, contigs: Mapping[str, int], second: str, other_contigs: Mapping[str, int]
) -> None:
    if differing := contigs.items() ^ other_contigs.items():
        if sorted(contigs.values()) == sorted(other_contigs.values()):
            raise InputError(
                f"{first} and {second} name their contigs differently: one lacks {min(differing)[0]}. "
                "Give files made with the same names."
            )
        raise InputError(
            f"{first} and {second} come from different references: contig {min(differing)[0]} is missing from one or "
            "has another length. Give files made with the same FASTA."
        )


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))

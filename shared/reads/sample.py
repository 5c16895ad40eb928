"""What an alignment file's header says about its sample."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.reads.htslib import HtsFile
from cnvlet.shared.reads.limits import MOST_READ_GROUPS

UNDECLARED = "undeclared"


@dataclass(frozen=True)
class Sample:
    name: str
    contigs: dict[str, int]
    libraries: list[str]  # With several, the last is for reads whose group the header does not declare.
    library_of_group: dict[str, int]  # Empty when there is one library, so that no read's tags need searching.


def describe_sample(file: HtsFile, name: str | None) -> Sample:
    if any(tags.get("SO") == "queryname" for tags in _header_lines(file, "HD", 1)):
        raise InputError(f"{file.name}: the reads are sorted by name, not by position. Sort them with `samtools sort`.")
    contigs = file.header.contigs
    groups = _header_lines(file, "RG", MOST_READ_GROUPS + 1)
    if len(groups) > MOST_READ_GROUPS:
        raise InputError(
            f"{file.name}: it has more than the limit of {MOST_READ_GROUPS:,} read groups. "
            "Give all reads one group with `samtools addreplacerg`."
        )
    groups = [tags for tags in groups if "ID" in tags]
    samples = sorted({group["SM"] for group in groups if group.get("SM")})
    if name is None and len(samples) > 1:
        raise InputError(
            f"{file.name}: it holds several samples ({some_of(samples)}). "
            "Split it with `samtools split`, or give --sample to treat them as one."
        )
    if name is None:
        name = samples[0] if samples else "sample" if file.path == "-" else Path(file.path).stem
    if not name.strip() or not name.isprintable():
        raise InputError(f"{file.name}: {name!r} cannot be a sample name. Give a printable one with --sample.")

    library_names = {group["ID"]: group.get("LB") or group["ID"] for group in groups}
    libraries = list(dict.fromkeys(library_names.values()))
    if len(libraries) <= 1:
        return Sample(name, contigs, libraries or [UNDECLARED], {})
    numbers = {library: number for number, library in enumerate(libraries)}
    library_of_group = {group: numbers[library] for group, library in library_names.items()}
    return Sample(name, contigs, [*libraries, UNDECLARED], library_of_group)


def _header_lines(file: HtsFile, kind: str, most: int) -> list[dict[str, str]]:
    """The tags of the first lines of one kind."""
    lines = islice(re.finditer(f"\n@{kind}\t([^\r\n]*)", "\n" + file.header.text), most)
    return [dict(field.split(":", 1) for field in line[1].split("\t") if ":" in field) for line in lines]

"""What an alignment file's header says about its sample."""

from dataclasses import dataclass
from pathlib import Path

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.reads.htslib import HtsFile

LONGEST_CONTIG = 2**31 - 1
UNDECLARED = "undeclared"


@dataclass(frozen=True)
class Sample:
    name: str
    contigs: dict[str, int]
    libraries: list[str]  # With several, the last is for reads whose group the header does not declare.
    library_of_group: dict[str, int]  # Empty when there is one library, so that no read's tags need searching.


def describe_sample(file: HtsFile, name: str | None) -> Sample:
    lines = [line.split("\t") for line in file.header_text().splitlines()]
    records = [(line[0], dict(field.split(":", 1) for field in line[1:] if ":" in field)) for line in lines]
    if any(kind == "@HD" and tags.get("SO") == "queryname" for kind, tags in records):
        raise InputError(f"{file.name}: the reads are sorted by name, not by position. Sort them with `samtools sort`.")
    contigs = file.contigs()
    if not contigs:
        raise InputError(f"{file.name}: its header lists no contigs. Give aligned reads with their header.")
    if too_long := [contig for contig, length in contigs.items() if length > LONGEST_CONTIG]:
        raise InputError(f"{file.name}: contig {too_long[0]} is longer than {LONGEST_CONTIG:,} bp. Split it.")

    groups = [tags for kind, tags in records if kind == "@RG" and "ID" in tags]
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
    numbers = {group: libraries.index(library) for group, library in library_names.items()}
    return Sample(name, contigs, [*libraries, UNDECLARED], numbers)

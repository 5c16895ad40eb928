"""The header of an alignment file. We parse a BAM's ourselves, so that its sizes are checked before they are used."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cnvlet.shared.errors import InputError
from cnvlet.shared.reads.limits import LARGEST_HEADER, LONGEST_CONTIG, MOST_CONTIGS

_BAM_MAGIC = b"BAM\1"
_STRAY_LINE = re.compile(rb"\n[^@]")
_UNFIT_FOR_NAMES = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class FileHeader:
    text: str
    contigs: dict[str, int]  # Records refer to these by their place.


def parse_bam_header(read: Callable[[int], bytes], source: str) -> FileHeader:
    """`read` gives the next bytes of the inflated file; fewer than asked for only at its end."""
    size = 0

    def take(wanted: int) -> bytes:
        nonlocal size
        size += wanted
        if size > LARGEST_HEADER:
            raise _too_large(source)
        if len(data := read(wanted)) < wanted:
            raise damaged_header(source)
        return data

    def number() -> int:
        return int.from_bytes(take(4), "little")

    if take(len(_BAM_MAGIC)) != _BAM_MAGIC:
        raise damaged_header(source)
    text = take(number()).partition(b"\0")[0]
    if _STRAY_LINE.search(b"\n" + text):
        raise damaged_header(source)
    count = number()
    require_few_contigs(count, source)
    contigs = [(take(number()).partition(b"\0")[0], number()) for _ in range(count)]
    return checked_header(text, contigs, source)


def checked_header(text: bytes, contigs: Sequence[tuple[bytes, int]], source: str) -> FileHeader:
    if len(text) > LARGEST_HEADER:
        raise _too_large(source)
    if not contigs:
        raise InputError(f"{source}: its header lists no contigs. Give aligned reads with their header.")
    names = [name.decode(errors="replace") for name, _ in contigs]
    lengths = {name: length for name, (_, length) in zip(names, contigs, strict=True)}
    if len(lengths) < len(names):
        raise InputError(
            f"{source}: its header lists contig {Counter(names).most_common(1)[0][0]!r} more than once. "
            "Align the reads to a FASTA whose names all differ."
        )
    for name, length in lengths.items():
        if not name or _UNFIT_FOR_NAMES.search(name):
            raise InputError(f"{source}: its header names a contig {name[:100]!r}. Copy or make the file again.")
        if not 0 <= length <= LONGEST_CONTIG:
            raise InputError(f"{source}: contig {name} is longer than {LONGEST_CONTIG:,} bp. Split it.")
    return FileHeader(text.decode(errors="replace"), lengths)


def require_few_contigs(count: int, source: str) -> None:
    if count > MOST_CONTIGS:
        raise InputError(
            f"{source}: its header claims {count:,} contigs, and the limit is {MOST_CONTIGS:,}. "
            "Copy the file again, or align the reads to an assembly without its shortest contigs."
        )


def damaged_header(source: str) -> InputError:
    return InputError(
        f"{source}: its header is damaged, cut short or lists a contig twice. Copy or make the file again."
    )


def _too_large(source: str) -> InputError:
    return InputError(
        f"{source}: its header claims more than the limit of {LARGEST_HEADER >> 20} MB. "
        "Copy the file again, or shorten the header with `samtools reheader`."
    )

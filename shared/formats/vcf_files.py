"""Handing a VCF or BCF to htslib."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import pysam

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.inputs import Text, display_name, is_pipe, open_bytes, start_of

_VCF_START, _BCF_START = b"##fileformat=VCF", b"BCF\x02"


def is_vcf(stream: io.BufferedReader) -> bool:
    return start_of(stream).startswith((_VCF_START, _BCF_START))


@contextmanager
def plain_copy(path: str, stream: io.BufferedReader) -> Iterator[str]:
    """htslib wants a file that it can open more than once, which a pipe is not."""
    with tempfile.TemporaryDirectory(prefix="cnvlet-") as scratch:
        plain = os.path.join(scratch, "input")
        with open(plain, "wb") as copy:
            if start_of(stream).startswith(_BCF_START):
                shutil.copyfileobj(stream, copy, 1 << 20)
            else:
                text = Text(path, stream, needs_last_newline=is_pipe(path))
                while block := text.read():
                    if block.startswith("\n") or "\n\n" in block:  # htslib takes a blank line for a record.
                        block = re.sub("(?m)^\n", "", block)
                    copy.write(block.encode())
        yield plain


@contextmanager
def as_plain_vcf(path: str) -> Iterator[str]:
    with open_bytes(path) as stream:
        if not is_vcf(stream):
            raise InputError(f"{display_name(path)}: this is no VCF or BCF. Give one, with its header.")
        with plain_copy(path, stream) as plain:
            yield plain


@contextmanager
def open_variants(path: str, plain: str) -> Iterator[pysam.VariantFile]:
    pysam.set_verbosity(0)
    try:
        with pysam.VariantFile(plain) as file:
            yield file
    except (OSError, ValueError, TypeError) as error:
        raise unreadable_vcf(path) from error


def stated_lengths(header: pysam.VariantHeader) -> dict[str, int]:
    return {str(name): contig.length for name, contig in header.contigs.items() if contig.length}


def unreadable_vcf(path: str, place: str = "") -> InputError:
    return InputError(
        f"{display_name(path)}{place}: this is no valid VCF or BCF. `bcftools view` shows where it goes wrong."
    )

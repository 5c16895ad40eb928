"""Reading calls, whichever program wrote them."""

from itertools import chain

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import CallSet, parse_calls
from cnvlet.shared.formats.inputs import numbered_lines
from cnvlet.shared.formats.native_calls import parser_for
from cnvlet.shared.formats.vcf_input import VCF_STARTS, as_plain_file, read_sites


def read_calls(path: str) -> CallSet:
    """A calls table, a BED of deletions and duplications, a VCF or BCF, or another caller's own table."""
    with as_plain_file(path) as plain:
        with open(plain, "rb") as stream:
            start = stream.read(32)
        if not start and path == "-":
            raise InputError("standard input is empty. Check that the program before this one finished.")
        if start.startswith(VCF_STARTS):
            return read_sites(path, plain)
        lines, opening = numbered_lines(plain, shown_as=path), []
        for number, line in lines:
            opening.append((number, line))
            if not line.startswith("#"):
                if parse := parser_for(line):
                    return parse(path, chain(opening[-1:], lines))
                break
        return parse_calls(path, chain(opening, lines))

"""Reading calls, whichever program wrote them."""

import logging
from itertools import chain

from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.calls_table import parse_calls
from cnvlet.shared.formats.header import TABLE_START
from cnvlet.shared.formats.inputs import Text, cut_short, is_pipe, line_error, open_bytes, start_of
from cnvlet.shared.formats.native_calls import parser_for
from cnvlet.shared.formats.vcf_files import is_vcf, plain_copy
from cnvlet.shared.formats.vcf_input import read_sites

log = logging.getLogger(__name__)

MOST_HEADER_LINES, MOST_HEADER_LETTERS = 2_000_000, 200_000_000


def read_calls(path: str) -> CallSet:
    """A calls table, a BED of deletions and duplications, a VCF or BCF, or another caller's own table."""
    with open_bytes(path) as stream:
        if is_vcf(stream):
            with plain_copy(path, stream) as plain:
                return read_sites(path, plain)
        start = start_of(stream)
        if not start:
            if path == "-" or is_pipe(path):
                raise cut_short(path, "it is empty")
            log.warning("%s is empty, and is taken to hold no calls", path)
        is_ours = bool(start) and TABLE_START.startswith(start[: len(TABLE_START)])
        # An editor may leave out the last newline. A tool does so only if it is stopped.
        lines = Text(path, stream, needs_last_newline=is_ours and is_pipe(path)).lines()
        comments, letters = list[tuple[int, str]](), 0
        for number, line in lines:
            if not line.startswith(("#", '"#')):
                rest = chain([(number, line)], lines)
                return parse(path, rest) if (parse := parser_for(line)) else parse_calls(path, comments, rest)
            comments.append((number, line))
            if len(comments) > MOST_HEADER_LINES or (letters := letters + len(line)) > MOST_HEADER_LETTERS:
                limit = f"{MOST_HEADER_LINES:,} lines or {MOST_HEADER_LETTERS:,} characters"
                raise line_error(path, number, f"the header has over {limit}. Check that this is the right file.")
        if is_ours and all(line.startswith(("##", '"##')) for _, line in comments):
            raise cut_short(path, "it ends inside its header")
        return parse_calls(path, comments, ())

"""BAM files byte by byte, in forms that htslib does not write."""

import gzip
import struct
import zlib
from pathlib import Path

END_MARKER = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")


def block(data, before=b"", after=b""):
    """`before` and `after` are subfields around the one that gives the block's size."""
    packed, extra = zlib.compress(data, 1, wbits=-15), len(before) + 6 + len(after)
    size = struct.pack("<2sHH", b"BC", 2, 12 + extra + len(packed) + 8 - 1)
    footer = struct.pack("<II", zlib.crc32(data), len(data))
    return END_MARKER[:10] + struct.pack("<H", extra) + before + size + after + packed + footer


def blocks(data, size=60_000, **subfields):
    return [block(data[at : at + size], **subfields) for at in range(0, len(data), size)]


def bgzf(data, size=60_000, **subfields):
    return b"".join([*blocks(data, size, **subfields), END_MARKER])


def header(contigs, text=""):
    parts = [struct.pack(f"<I{len(name) + 1}sI", len(name) + 1, name.encode(), length) for name, length in contigs]
    return b"".join([b"BAM\1", struct.pack("<I", len(text)), text.encode(), struct.pack("<I", len(parts)), *parts])


def record(contig=0, start=0, cigar=((50, 0),), bases=0, tags=b"", flag=0, mate=(-1, -1), name=b"r\0"):
    fixed = struct.pack("<iiBBHHHIiii", contig, start, len(name), 60, 0, len(cigar), flag, bases, *mate, 0)
    operations = b"".join(struct.pack("<I", size << 4 | operation) for size, operation in cigar)
    body = fixed + name + operations + b"\x11" * ((bases + 1) // 2) + b"\xff" * bases + tags
    return struct.pack("<I", len(body)) + body


def take_apart(path):
    """The header and each record."""
    data = gzip.decompress(Path(path).read_bytes())

    def number(at):
        return int.from_bytes(data[at : at + 4], "little")

    at = 12 + number(4)
    for _ in range(number(at - 4)):
        at += 8 + number(at)
    head, records = data[:at], []
    while at < len(data):
        records.append(data[at : (at := at + 4 + number(at))])
    return head, records

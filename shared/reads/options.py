"""The scan's settings, apart from the scan so that `--help` need not load it."""

from dataclasses import dataclass

# Unmapped, secondary, failing QC, duplicate, supplementary.
EXCLUDED_FLAGS = 0xF04
DUPLICATE_FLAG = 0x400
TARGET_MAPQ = 20  # CANOES's.


@dataclass(frozen=True)
class ScanOptions:
    bin_size: int | None = None  # None: from the depth.
    min_mapq: int = 0
    excluded_flags: int = EXCLUDED_FLAGS
    regions: str | None = None
    index: str | None = None
    sample: str | None = None
    evidence: bool = False
    starts: bool = False

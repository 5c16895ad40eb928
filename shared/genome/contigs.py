"""Contig names: matching them between files, and telling chromosomes from the rest of an assembly."""

import logging
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.bed import Regions, merge_intervals, read_regions
from cnvlet.shared.formats.calls import Call, CallSet
from cnvlet.shared.formats.inputs import display_name

log = logging.getLogger(__name__)

# hg19's haplotypes are named one by one, since a phased assembly's own chromosomes may end in _hap1.
_ALTERNATE = re.compile(r"(_alt|_fix|_PATCH|_(apd|cox|dbb|mann|mcf|qbl|ssto|ctg\d)_hap\d)$|^HLA-|^HSCHR")
_DECOY_OR_ORGANELLE = re.compile(
    r"_decoy$|^(hs37d5|hs38d1|(chr)?EBV|NC_007605(\.1)?|NC_012920(\.1)?)$"
    r"|^(chr)?(M|MT|C|Cp|Pt|Mito|mitochondri(a|on|on_genome)|chloroplast)$",
    re.IGNORECASE,
)
_LETTER_BEFORE = {"C": "B", "M": "L"}  # Some genomes letter their chromosomes: beside a B, C is no chloroplast.
_UNPLACED = re.compile(r"_random$|^(chr)?Un(_|$)|^(GL|KI)\d{6}\.\d$", re.IGNORECASE)
_MOST_UNPLACED = 0.2


def match_names(names: Iterable[str], source: str, known: Collection[str], known_source: str) -> dict[str, str]:
    """Map each of `names` to its spelling in `known`, leaving out those that it lacks. `chr1` matches `1`."""
    wanted = list(names)
    spellings: dict[str, list[str]] = {}
    for name in () if all(name in known for name in wanted) else known:
        spellings.setdefault(plain_name(name), []).append(name)
    matched = {}
    for name in wanted:
        if name in known:
            matched[name] = name
        elif len(others := spellings.get(plain_name(name), [])) == 1:
            matched[name] = others[0]
    if wanted and not matched:
        raise InputError(
            f"{source} and {known_source} share no contig: the first has {some_of(wanted)}, "
            f"the second {some_of(known)}. Give files made for the same reference."
        )
    return matched


def match_contigs(
    source: str,
    contigs: Mapping[str, int],
    contigs_source: str,
    wanted: str = "files made for",
    lengths: Mapping[str, int] | None = None,
    last_starts: Mapping[str, int] | None = None,
) -> dict[str, str]:
    """As `match_names`, for a file that must be of the same reference. `wanted` words the remedy.

    Its contigs are those of `last_starts`, where its last row on each starts, or else those whose `lengths` it states.
    """
    lengths = lengths or {}
    names = match_names(lengths if last_starts is None else last_starts, source, contigs, contigs_source)
    for theirs, ours in list(names.items()):
        length, last_start = contigs[ours], (last_starts or {}).get(theirs, -1)
        if lengths.get(theirs, length) != length:
            sign = f"not {lengths[theirs]:,}"
        elif last_start >= length:
            sign = f"too short for the row at {last_start:,}"
        else:
            continue
        # hg19 and GRCh37 differ in the mitochondrion alone.
        if plain_name(ours) != "MT" or len(names) == 1:
            raise InputError(
                f"{contigs_source} does not fit {source}: its contig {ours} is {length:,} bp long, {sign}, so they "
                f"come from different references. Give {wanted} the same reference."
            )
        del names[theirs]
    return names


def plain_name(name: str) -> str:
    plain = name[3:] if name[:3].lower() == "chr" else name
    return "MT" if plain == "M" else plain


def spelt_like(contigs: dict[str, int], others: Iterable[str]) -> dict[str, int]:
    """Under the names that `others` has for them, unless two would then share one."""
    spellings = {plain_name(name): name for name in others}
    renamed = {spellings.get(plain_name(name), name): length for name, length in contigs.items()} if spellings else {}
    return renamed if len(renamed) == len(contigs) else contigs


def require_stated_lengths(given: CallSet, source: str, contigs: Mapping[str, int], contigs_source: str) -> None:
    """Calls on another build mostly lie inside these contigs too, so only their header gives them away."""
    match_contigs(source, contigs, contigs_source, "calls made on", given.known_lengths)


def place_calls(calls: Sequence[Call], source: str, contigs: Mapping[str, int], contigs_source: str) -> list[Call]:
    """The calls, named as in `contigs`. Each must start on its contig; a caller's last bin may overhang, and is cut."""
    names = match_names(dict.fromkeys(call.chrom for call in calls), source, contigs, contigs_source)
    for call in calls:
        if call.chrom not in names or call.start >= contigs[names[call.chrom]]:
            raise InputError(
                f"{source}: the call at {call.chrom}:{call.start}-{call.end} lies outside the contigs of "
                f"{contigs_source}. Give calls made on the same reference."
            )
    return [
        call
        if call.end <= contigs.get(call.chrom, -1)
        else replace(call, chrom=names[call.chrom], end=min(call.end, contigs[names[call.chrom]]))
        for call in calls
    ]


def shared_contigs(
    last_starts: Mapping[str, int],
    path: str,
    contigs: Mapping[str, int],
    contigs_source: str,
    lengths: Mapping[str, int] | None = None,
) -> dict[str, str]:
    """The name in `contigs` for each contig of a file of intervals, with a warning of those that are left out."""
    source = display_name(path)
    names = match_contigs(source, contigs, contigs_source, "regions made for", lengths, last_starts)
    if absent := [name for name in last_starts if name not in names]:
        log.warning("%s: left out the regions on %s, which %s lacks", source, some_of(absent), contigs_source)
    return names


def read_regions_on(path: str, contigs: Mapping[str, int], contigs_source: str) -> Regions:
    """A BED file's regions, named as in `contigs` and cut to their lengths."""
    given = read_regions(path)
    regions: Regions = {}
    last_starts = {name: own[-1][0] for name, own in given.items()}
    for name, contig in shared_contigs(last_starts, path, contigs, contigs_source).items():
        inside = [(start, min(end, contigs[contig])) for start, end in given[name]]
        regions[contig] = merge_intervals(regions.get(contig, []) + inside)
    return regions


def is_alternate(contig: str) -> bool:
    return bool(_ALTERNATE.search(contig))


def side_contigs(contigs: Mapping[str, int]) -> set[str]:
    """Alternate haplotypes, decoys, organelles and, unless they are much of the assembly, unplaced scaffolds."""
    side = {name for name in contigs if is_alternate(name) or _DECOY_OR_ORGANELLE.search(name)}
    side -= {name for name in side if name[-1] in _LETTER_BEFORE and name[:-1] + _LETTER_BEFORE[name[-1]] in contigs}
    unplaced = {name for name in contigs if _UNPLACED.search(name)} - side
    if sum(contigs[name] for name in unplaced) < _MOST_UNPLACED * sum(contigs.values()):
        side |= unplaced
    return side if len(side) < len(contigs) else set()

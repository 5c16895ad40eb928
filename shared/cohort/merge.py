"""Uniting several callers' calls for one sample, and many samples' calls into sites."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.cohort.clusters import UNKNOWN, clusters, ranked
from cnvlet.shared.cohort.options import MergeOptions
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.calls import (
    BY_BOTH,
    BY_DEPTH,
    BY_JUNCTION,
    CARRIERS,
    DEL,
    DUP,
    LOW_QUALITY,
    PASS,
    SOURCES,
    SUPPORT,
    Call,
    CallSet,
)
from cnvlet.shared.formats.header import Header
from cnvlet.shared.genome.contigs import place_calls
from cnvlet.shared.genome.one_reference import OneReference

log = logging.getLogger(__name__)

_CLAIMS = (None, BY_DEPTH, BY_JUNCTION, BY_BOTH)  # As bits, so that `|` unites them.
_DETAILS = np.dtype([("sample", "i4"), ("claim", "i1"), ("offsets", "i4", 4), ("qual", "f4"), ("paralog_set", "i4")])


@dataclass(frozen=True)
class Source:
    name: str
    given: CallSet

    @property
    def samples(self) -> set[str]:
        given = self.given
        return {given.header.sample, *given.stated_samples, *(call.sample for call in given.calls)} - {""}


def merge_callers(sources: Iterable[Source], sample: str | None, options: MergeOptions) -> CallSet:
    """`sources` come in order of name, which settles ties."""
    sources, reference = list(sources), OneReference()
    name = _only_sample(sources) if sample is None else sample
    contigs: dict[str, int] = {}
    calls: list[tuple[list[str], Call]] = []
    ranks = []
    for source in sources:
        of_sample = Source(source.name, replace(source.given, calls=source.given.of_sample(name, source.name)))
        own = sorted(_usable(of_sample, reference, options), key=repr)
        if any(CARRIERS in call.extra for call in own):
            raise InputError(f"{source.name} holds the sites of several samples. Give --sites to merge it.")
        calls += [(call.listed(SOURCES) or [source.name], call) for call in own]
        ranks.append(ranked(own, contigs, options.priority_of(source.name)))
    merged = []
    for members in clusters(np.concatenate(ranks), options.overlap):
        names, call = sorted({own for n in members for own in calls[n][0]}), _unite([calls[n][1] for n in members])
        if len(names) >= options.min_support:
            support = {SUPPORT: str(len(names)), SOURCES: ",".join(names)}
            merged.append(replace(call, sample=name, extra=call.extra | support))
    # Of our own tables, the karyotype and the rest of the header carry on.
    ours = [own.given.header for own in sorted(sources, key=lambda own: options.priority_of(own.name))]
    header = next((own for own in ours if own.contigs), Header("calls"))
    return _in_order(replace(header, sample=name), merged, reference)


def _only_sample(sources: Sequence[Source]) -> str:
    names = sorted({name for source in sources for name in source.samples})
    if len(names) > 1:
        raise InputError(
            f"the calls are of several samples: {some_of(names)}. Give --sites to merge samples, or --sample NAME "
            "if the files are all of one."
        )
    return names[0] if names else ""


def _usable(source: Source, reference: OneReference, options: MergeOptions) -> list[Call]:
    given = reference.calls_of(source.name, source.given)
    kept = [call for call in given if call.filter == PASS or options.keep_failed]
    if len(kept) < len(given):
        log.info("%s: left out %d calls that did not pass", source.name, len(given) - len(kept))
    return kept


def _unite(members: list[Call]) -> Call:
    """The best call, with copy numbers and read counts from the best that has any. Depth counts copies best."""
    counted = min(members, key=lambda call: (call.cn is None, call.cn_estimate is None and call.claim != BY_DEPTH))
    read = next((call for call in members if call.pairs or call.splits or call.clips), members[0])
    # Our own call has been set against all the evidence already.
    believed = [members[0], *(call for call in members if call.filter == PASS and not members[0].is_measured)]
    passes = not members[0].is_settled and any(call.filter == PASS for call in members)
    return replace(
        members[0], filter=PASS if passes else members[0].filter,
        claim=_CLAIMS[np.bitwise_or.reduce([_CLAIMS.index(call.claim) for call in believed])],
        cn=counted.cn, expected_cn=counted.expected_cn, cn_estimate=counted.cn_estimate,
        mosaic_fraction=counted.mosaic_fraction, paralog_set=counted.paralog_set,
        pairs=read.pairs, splits=read.splits, clips=read.clips,
    )  # fmt: skip


def merge_samples(sources: Iterable[Source], options: MergeOptions) -> CallSet:
    """`sources` come in order of name, and only one is held at a time."""
    reference = OneReference()
    contigs: dict[str, int] = {}
    samples: dict[str, int] = {}
    parts = []
    for source in sources:
        own, unnamed = _usable(source, reference, options), source.given.header.sample or source.name
        carried = [call.listed(CARRIERS) or [call.sample or unnamed] for call in own]
        rows = np.repeat(np.arange(len(own)), [len(names) for names in carried])
        owners = [samples.setdefault(name, len(samples)) for names in carried for name in names]
        parts.append((ranked(own, contigs, options.priority_of(source.name))[rows], _details(own, rows, owners)))
    if unfit := [name for name in samples if "," in name]:
        raise InputError(f"a list of samples cannot hold {some_of(unfit)}. Give them names without a comma.")
    ranks, details = (np.concatenate(own) for own in zip(*parts, strict=True))
    del parts
    contig_names, sample_names, sample_of, claim_of = list(contigs), list(samples), details["sample"], details["claim"]
    sites = []
    for members in clusters(ranks, options.overlap, part_alleles=True):
        carriers = sorted(sample_names[number] for number in set(sample_of[members].tolist()))
        if len(carriers) >= options.min_support:
            contig, is_gain, start, end, has_failed, _, doubt = ranks[members[0]].item()
            a, b, c, d = details["offsets"][members[0]].tolist()
            start_ci, end_ci = (None, None) if doubt == UNKNOWN else ((a, b), (c, d))
            qual = round(float(details["qual"][members].max()), 1)
            site = Call(
                contig_names[contig], start, end, DUP if is_gain else DEL, filter=LOW_QUALITY if has_failed else PASS,
                claim=_CLAIMS[np.bitwise_or.reduce(claim_of[members])], start_ci=start_ci, end_ci=end_ci,
                qual=qual if qual >= 0 else None, paralog_set=int(details["paralog_set"][members[0]]) or None,
                extra={SUPPORT: str(len(carriers)), CARRIERS: ",".join(carriers)},
            )  # fmt: skip
            sites.append(site)
    return _in_order(Header("calls"), sites, reference)


def _details(calls: Sequence[Call], rows: Array, samples: list[int]) -> Array:
    """`rows` repeats the number of each call for each of its samples."""
    details = np.zeros(len(calls), _DETAILS)
    details["qual"] = [-1 if call.qual is None else call.qual for call in calls]
    details["paralog_set"] = [call.paralog_set or 0 for call in calls]
    details["claim"] = [_CLAIMS.index(call.claim) for call in calls]
    offsets = [(call.start_ci or (0, 0)) + (call.end_ci or (0, 0)) for call in calls]
    details["offsets"] = np.reshape(offsets, (-1, 4)).clip(-UNKNOWN, UNKNOWN)
    details = details[rows]
    details["sample"] = samples
    return details


def _in_order(header: Header, calls: list[Call], reference: OneReference) -> CallSet:
    names = reference.stated_names
    lengths = {names[contig]: length for contig, length in reference.lengths.items()}
    calls = [
        call if names.get(call.chrom) in (None, call.chrom) else replace(call, chrom=names[call.chrom])
        for call in calls
    ]
    listed = [call for call in calls if call.chrom in lengths]
    calls = [call for call in calls if call.chrom not in lengths] + place_calls(
        listed, "the inputs", lengths, "their own headers"
    )
    # A header lists every contig that has a call, or none.
    contigs = lengths if all(call.chrom in lengths for call in calls) else {}
    by_name = sorted(calls, key=lambda call: (len(call.chrom), call.chrom))
    return CallSet(replace(header, contigs=contigs), by_name).in_genome_order()

"""Calls, their verdicts, and sets of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.header import Header

DEL, DUP = "DEL", "DUP"
PASS = "PASS"
LOW_QUALITY, LOW_MAPPABILITY, PILEUP, NO_SUPPORT, NO_DEPTH = (
    "LowQual",
    "LowMappability",
    "Pileup",
    "NoSupport",
    "NoDepth",
)
POSSIBLE_PAR, SPIKE, GERMLINE, SHORT = "PossiblePAR", "Spike", "Germline", "Short"
NO_CARRIER, NOT_ASSESSED, REDUNDANT = "NoCarrier", "NotAssessed", "Redundant"
FAILED_SAMPLE = "FailedSample"
FILTERS = {
    FAILED_SAMPLE: "Its sample failed QC",
    NO_CARRIER: "A site whose genotypes show no carrier",
    NOT_ASSESSED: "On a contig whose depth is not assessed in this sample",
    REDUNDANT: "Another call accounts for this one",
    POSSIBLE_PAR: "Two copies at an end of a single X, in a genome whose pseudoautosomal regions are unknown",
    LOW_QUALITY: "The evidence is too weak",
    LOW_MAPPABILITY: "Depth is the only evidence, and most reads here could lie elsewhere",
    SPIKE: "A gain that rests on a short peak in depth, as at a collapsed tandem repeat",
    GERMLINE: "The matched normal departs from the expected depth here",
    SHORT: "Short, in a tumour without a normal, so likely inherited or an artefact",
    PILEUP: "Over ten times the expected depth, as at collapsed repeats",
    NO_SUPPORT: "No junction supports it",
    NO_DEPTH: "A long junction, and no depth to tell a CNV from a rearrangement",
}
BY_DEPTH, BY_JUNCTION, BY_BOTH = "D", "J", "DJ"
MISSING = "."
# The columns in which merge-calls records who has a call.
SUPPORT, SOURCES, CARRIERS = "support", "sources", "samples"
# The column in which hmm-call marks a call of 100 kb or more: it may be a mosaic or an aneuploidy.
LARGE = "large"
PROBABILITY, VOTE = "probability", "vote"
# Verdicts that come from what real genomes do to depth, which no forest has learnt better.
GUARDS = frozenset((LOW_MAPPABILITY, SPIKE, PILEUP, POSSIBLE_PAR))
OTHER_TYPES = frozenset(("INS", "INV", "BND", "TRA", "CTX"))


@dataclass(frozen=True, slots=True)
class Call:
    chrom: str
    start: int
    end: int
    type: str
    cn: int | None = None
    qual: float | None = None
    filter: str = PASS
    sample: str = ""
    expected_cn: int | None = None
    cn_estimate: float | None = None
    claim: str | None = None
    start_ci: tuple[int, int] | None = None  # Offsets from `start` between which the breakpoint lies.
    end_ci: tuple[int, int] | None = None
    pairs: int | None = None
    splits: int | None = None
    clips: int | None = None
    mosaic_fraction: float | None = None
    paralog_set: int | None = None  # Then the copy numbers are summed over the regions of that set.
    gq: float | None = None  # Phred-scaled probability that `cn` is wrong.
    extra: dict[str, str] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def sign(self) -> int:
        return 1 if self.type == DUP else -1

    @property
    def is_measured(self) -> bool:
        """By cnvlet. Other callers give a baseline only by assuming it."""
        return None not in (self.expected_cn, self.cn_estimate, self.claim)

    @property
    def is_settled(self) -> bool:
        """Of a kind that the forests have not learnt, so that it keeps its caller's verdict and copy number."""
        return self.extra.get(LARGE, MISSING) != MISSING or bool(self.paralog_set) or self.filter in GUARDS

    @property
    def is_precise(self) -> bool:
        """Known to the base, but for the homology along which both ends of a junction can slide right together."""
        is_junction = self.claim in (BY_JUNCTION, BY_BOTH)
        return is_junction and self.start_ci is not None and self.start_ci == self.end_ci and self.start_ci[0] == 0

    @property
    def is_cohort_site(self) -> bool:
        return CARRIERS in self.extra and not self.sample

    def listed(self, column: str) -> list[str]:
        """The names that a merge recorded."""
        return [] if (text := self.extra.get(column, "")) in (MISSING, "") else text.split(",")

    def overlap(self, other: Call) -> int:
        return max(min(self.end, other.end) - max(self.start, other.start), 0)


@dataclass(frozen=True)
class CallSet:
    header: Header
    calls: list[Call]
    # From a VCF's header, which may list fewer contigs than the reference has, and samples without a call.
    stated_lengths: dict[str, int] = field(default_factory=dict)
    stated_samples: tuple[str, ...] = ()

    @property
    def known_lengths(self) -> dict[str, int]:
        return (self.header.contigs if self.header.are_lengths_known else {}) or self.stated_lengths

    def passing(self) -> CallSet:
        return replace(self, calls=[call for call in self.calls if call.filter == PASS])

    def of_sample(self, name: str, source: str) -> list[Call]:
        """A file of one sample is taken under whatever name its caller gave it."""
        samples = {*self.stated_samples, *(call.sample for call in self.calls)} - {""}
        if len(samples) > 1 and name not in samples:
            raise InputError(
                f"{source}: it holds {some_of(sorted(samples))}, but not '{name}'. Give this sample's calls."
            )
        return [call for call in self.calls if len(samples) < 2 or call.sample == name]

    def in_genome_order(self) -> CallSet:
        contigs = dict.fromkeys([*self.header.contigs, *(call.chrom for call in self.calls)])
        order = {name: place for place, name in enumerate(contigs)}
        return CallSet(self.header, sorted(self.calls, key=lambda c: (order[c.chrom], c.start, c.end, c.type)))


def by_contig(calls: Iterable[Call]) -> dict[str, list[Call]]:
    grouped: dict[str, list[Call]] = {}
    for call in calls:
        grouped.setdefault(call.chrom, []).append(call)
    return grouped


def format_value(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return MISSING if value is None or value == "" else f"{value:g}" if isinstance(value, float) else str(value)

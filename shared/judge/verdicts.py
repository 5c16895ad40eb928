"""From features to a probability and a verdict for each call."""

from dataclasses import replace

from cnvlet.shared.depth.likelihood import SHORTEST_MOSAIC
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.calls import (
    DEL,
    DUP,
    LOW_QUALITY,
    NOT_ASSESSED,
    PASS,
    POSSIBLE_PAR,
    PROBABILITY,
    REDUNDANT,
    VOTE,
    Call,
    CallSet,
)
from cnvlet.shared.genome.overlaps import CallIndex, likeness
from cnvlet.shared.judge.feature_table import Features
from cnvlet.shared.judge.forest import Model
from cnvlet.shared.judge.locate import TOLERANCE
from cnvlet.shared.judge.names import FEATURES, SNP_FEATURES
from cnvlet.shared.judge.options import JudgeOptions
from cnvlet.shared.segment.depth_calls import phred

MOSTLY_COVERED = 0.5


def require_table_features(model: Model, model_name: str | None) -> None:
    """For a sample whose reads are not looked at again."""
    if lacking := [name for name in model.features if name not in FEATURES or name in SNP_FEATURES]:
        raise InputError(
            f"{model_name or 'the model'} needs the features {some_of(lacking)}, which a sample's tables do not give. "
            "Use `cnvlet judge` on the reads, or another model."
        )


def judge(features: Features, model: Model, model_name: str | None, options: JudgeOptions) -> CallSet:
    calls, rows = list(features.calls.calls), features.columns(model.features)
    for kind in (DEL, DUP):
        own = [n for n, call in enumerate(calls) if call.type == kind and call.filter != NOT_ASSESSED]
        own = [number for number in own if not calls[number].is_settled]
        if own and kind not in model.forests:
            raise InputError(
                f"{model_name}: it has no forest for {kind} calls, having been trained on none. "
                "Leave those calls out, or give another model."
            )
        if own:
            votes = model.forests[kind].votes(rows[own])
            probabilities = votes if options.as_published else model.forests[kind].probability(rows[own], votes)
            for number, vote, probability in zip(own, votes.tolist(), probabilities.tolist(), strict=True):
                calls[number] = _judged(calls[number], vote, probability, options)
    if not options.as_published:
        calls = _without_repeats(calls)
    kept = [call for call in calls if call.filter == PASS or _probability(call) >= options.drop_below]
    return CallSet(
        features.calls.header.derive("calls", judged="as published" if options.as_published else "yes"), kept
    )


def _probability(call: Call) -> float:
    """A call that the forest did not judge is never dropped."""
    return 1 if call.is_settled or call.filter == NOT_ASSESSED else float(call.extra[PROBABILITY])


def _judged(call: Call, vote: float, probability: float, options: JudgeOptions) -> Call:
    # Whatever the forest says, a call needs a copy number that bears it out.
    is_changed = call.cn is None or call.expected_cn is None or (call.cn - call.expected_cn) * call.sign > 0
    probability = probability if is_changed else min(probability, 0.1)
    threshold = options.least_passing(call.filter == PASS)
    qual = float(phred(1 - probability))
    extra = call.extra | {PROBABILITY: f"{probability:.4f}", VOTE: f"{vote:.4f}"}
    return replace(
        call, qual=qual, filter=PASS if probability >= threshold and is_changed else LOW_QUALITY, extra=extra
    )


def _without_repeats(calls: list[Call]) -> list[Call]:
    """Several proposals may each be borne out by one event. The one with the best ends stands for it."""

    def rank(number: int) -> tuple[bool, bool, bool, int]:
        call = calls[number]
        return not call.is_settled, not call.is_precise, not (call.pairs or call.splits), -call.size

    standing: dict[tuple[str, str], CallIndex] = {}
    verdicts = list(calls)
    for number in sorted((n for n, call in enumerate(calls) if call.filter in (PASS, POSSIBLE_PAR)), key=rank):
        call = calls[number]
        index = standing.setdefault((call.sample, call.chrom), CallIndex())
        others = [index.calls[other] for other in index.near(call)]
        others = [own for own in others if max(own.start - call.end, call.start - own.end) <= TOLERANCE]
        explaining = sum(call.overlap(other) for other in others if _explains(other, call))
        is_repeat = (
            any(likeness(call, other) or _shown(call) == _shown(other) for other in others)
            or explaining >= MOSTLY_COVERED * call.size
        )
        if is_repeat and not call.is_settled:
            verdicts[number] = replace(call, filter=REDUNDANT)
        else:
            index.add(call)
    return verdicts


def _shown(call: Call) -> object:
    """The same for two calls that were moved to one junction, however their stated ends differ."""
    return (call.pairs, call.splits, call.clips, call.cn_estimate) if call.pairs or call.splits else id(call)


def _explains(other: Call, call: Call) -> bool:
    """Whether `call` finds no more change than `other` accounts for."""
    if call.cn is None or other.cn is None:
        return True
    # hmm-call has seen any long change inside a large event for itself, as at the PAR of an extra X.
    is_long = 2 * call.size > other.size or (other.is_settled and call.size >= SHORTEST_MOSAIC)
    return (call.cn - other.cn) * call.sign <= 0 or (is_long and not (call.pairs or call.splits))

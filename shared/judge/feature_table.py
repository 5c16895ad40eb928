"""Calls with their features, and the table that holds them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.calls import MISSING, NOT_ASSESSED, Call, CallSet
from cnvlet.shared.judge.names import FEATURES, SNP_FEATURES


@dataclass(frozen=True)
class Features:
    calls: CallSet
    names: Sequence[str]
    values: Array  # [call, feature]; NaN for a call that could not be assessed.

    def as_table(self) -> CallSet:
        texts = ([MISSING if own != own else f"{own:.12g}" for own in row] for row in self.values.tolist())
        calls = [
            replace(call, extra=call.extra | dict(zip(self.names, row, strict=True)))
            for call, row in zip(self.calls.calls, texts, strict=True)
        ]
        return replace(self.calls, calls=calls)

    @classmethod
    def from_table(cls, table: CallSet, names: Sequence[str], source: str) -> Features:
        """The calls lose the columns of all features, named or not."""
        rows = []
        for call in table.calls:
            if absent := [name for name in names if name not in call.extra]:
                remedy = "Give the table that jacg-features writes"
                raise InputError(
                    f"{source}: it lacks the features {some_of(absent)}, which the model needs. {remedy}"
                    f"{' from the reads' if set(absent) <= set(SNP_FEATURES) else ''}."
                )
            rows.append([_number(call, name, source) for name in names])
        dropped = {*FEATURES, *names}
        calls = [replace(c, extra={k: v for k, v in c.extra.items() if k not in dropped}) for c in table.calls]
        return cls(replace(table, calls=calls), names, np.array(rows, np.float64).reshape(-1, len(names)))

    def columns(self, names: Sequence[str]) -> Array:
        if absent := [name for name in names if name not in self.names]:
            raise InputError(f"the model needs {some_of(absent)}, which cnvlet does not measure. Give another model.")
        return self.values[:, [self.names.index(name) for name in names]]


def _number(call: Call, name: str, source: str) -> float:
    text = call.extra[name]
    try:
        if text == MISSING and (call.filter == NOT_ASSESSED or call.is_settled):
            return np.nan
        if abs(value := float(text)) < np.finfo(np.float32).max:
            return value
    except ValueError:
        pass
    raise InputError(
        f"{source}: {name} of the call at {call.chrom}:{call.start}-{call.end} is '{text[:30]}', not a number. "
        "Make the table again with jacg-features."
    )

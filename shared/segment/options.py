"""The settings of BIC segmentation, apart from the code so that `--help` need not load it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BicOptions:
    is_tumor: bool = False
    penalty: float | None = None  # The paper's lambda.
    as_published: bool = False

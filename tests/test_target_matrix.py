"""Count matrices as other programs write them: read as a clean one is, or refused for the true cause."""

import numpy as np
import polars as pl
import pytest

from cnvlet.shared.errors import InputError
from cnvlet.shared.exome.batch import read_batch

ROWS = 60
random = np.random.default_rng(1)
START = 1000 * np.arange(1, ROWS + 1)
SIZE = random.integers(1, 400, ROWS)
PLACE = {"chrom": ["1"] * ROWS, "start": START, "end": START + SIZE}
NAMES = [f"G{row}" for row in range(ROWS)]
# Samples that have all but failed are samples still.
COUNTS = {f"S{number}": random.poisson(mean, ROWS) for number, mean in enumerate((200, 0, 0.5, 2, 5), 1)}
ONE_BASED = {"Chr": PLACE["chrom"], "Start": START + 1, "End": START + SIZE, "Strand": ["+"] * ROWS}


def read(tmp_path, columns, has_heading=True):
    text = pl.DataFrame(columns).write_csv(separator="\t", include_header=has_heading)
    (tmp_path / "counts").write_text(f"# Program: some\n{text}")
    batch = read_batch([str(tmp_path / "counts")])
    targets, counts = batch.targets, {name: own.tolist() for name, own in batch.counts.items()}
    return targets.start.tolist(), targets.end.tolist(), targets.name.tolist(), counts


@pytest.mark.parametrize(
    ("described", "has_heading"),
    [
        ({"Geneid": NAMES, **ONE_BASED, "Length": SIZE}, True),
        ({"Geneid": NAMES, **ONE_BASED}, True),
        ({"gene": NAMES, **ONE_BASED, "width": SIZE}, True),
        ({"Geneid": NAMES, **PLACE, "Length": SIZE}, True),
        ({**PLACE, "name": NAMES, "size": SIZE}, True),
        ({**PLACE, "name": NAMES}, False),
        ({**PLACE, "name": NAMES, "score": [0] * ROWS, "strand": ["-"] * ROWS}, False),
    ],
)
def test_other_layouts(tmp_path, described, has_heading):
    assert read(tmp_path, described | COUNTS, has_heading) == read(tmp_path, PLACE | {"name": NAMES} | COUNTS)


@pytest.mark.parametrize("has_heading", [True, False])
@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (SIZE, "the targets' lengths"),
        (SIZE + 1, "the targets' lengths"),
        (np.arange(ROWS) + 1, "numbers that name"),
        (random.permutation(ROWS), "numbers that name"),
        (np.cumsum(SIZE), "numbers that name"),
        (12 - np.arange(ROWS) % 12, "numbers that name"),
        (np.repeat([672, 675, 1756], ROWS // 3), "numbers that name"),
        (np.full(ROWS, 1000), "numbers that name"),
    ],
)
def test_numbers_that_are_no_counts(tmp_path, column, cause, has_heading):
    with pytest.raises(InputError, match=f"column {'extra' if has_heading else 4} holds {cause}"):
        read(tmp_path, PLACE | {"extra": column} | COUNTS, has_heading)


@pytest.mark.parametrize(
    ("described", "has_heading", "cause"),
    [
        ({"id": NAMES, **ONE_BASED, "Length": SIZE}, True, "the column id holds text"),
        ({"Geneid": NAMES, **ONE_BASED, "Start": ["1;500"] * ROWS}, True, "line 3: this row sums several exons"),
        ({**PLACE, "name": NAMES, "score": [0] * ROWS}, False, "column 5 is all 0"),
    ],
)
def test_the_true_cause_is_given(tmp_path, described, has_heading, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, described | COUNTS, has_heading)

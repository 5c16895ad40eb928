"""The facts in the headers of our own tables."""

import re

import pytest

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import parse_header


@pytest.mark.parametrize(
    "key", ["bin_size", "reads_per_base", "expected_copies", "sex", "top_mapq", "contigs_without_reads", "library"]
)
def test_a_missing_or_mistyped_fact_is_one_message(refuse, sample, tmp_path, key):
    text, line = (sample.out / "depth.tsv").read_text(), f"(?m)^##{key}=.*\n"
    (tmp_path / "depth").write_text(re.sub(line, "", text))
    assert f"its ##{key} line is missing" in refuse("hmm-call", tmp_path / "depth")
    for value in ('"100"', "null", "{}", "-1", "true", "NaN", "[" * 100_000):
        (tmp_path / "depth").write_text(re.sub(line, f"##{key}={value}\n", text))
        assert re.search(rf"depth, line \d+: the ##{key} line is damaged", refuse("hmm-call", tmp_path / "depth"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("table=map rows=0", "##read_length line is missing"),
        ("table=map read_length=0", "##read_length line is damaged"),
        ("table=segments bin_size=9 centre=0 rows=0", "##normal line is missing"),
        ("table=segments normal=7", "##normal line is damaged"),
        ("table=readings rows=0", "##samples line is missing"),
        ("table=readings samples=[]", "##samples line is damaged"),
        ('table=panel samples=["a"]', "##samples line is damaged"),
        ("table=counts targets=true rows=0", "##min_mapq line is missing"),
        ("table=calls contig=1,-5", "##contig line is damaged"),
    ],
)
def test_the_facts_of_other_tables(lines, message):
    with pytest.raises(InputError, match=message):
        parse_header("table", enumerate((f"##{line}" for line in lines.split()), 1))


def test_calls_need_no_facts_and_unknown_ones_pass_through():
    assert parse_header("table", [(1, "##table=calls"), (2, "##ours=[1]")]).facts == {"ours": [1]}

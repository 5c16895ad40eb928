"""merge-calls."""

from itertools import permutations

import numpy as np
import pysam
import pytest
from support import run, shell

from cnvlet.shared.cohort.clusters import clusters, ranked
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import Call, CallSet
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.header import Header

EXACT = {"claim": "J", "start_ci": (0, 3), "end_ci": (0, 3)}
ROUGH = {"claim": "D", "start_ci": (-100, 100), "end_ci": (-100, 100)}


def table(path, calls, sample="s", length=100_000):
    with open(path, "wb") as stream:
        write_calls(CallSet(Header("calls", sample, {calls[0].chrom: length}), calls), stream)
    return path


def merged(tmp_path, *arguments):
    run("merge-calls", *arguments, "-o", tmp_path / "merged")
    return read_calls(str(tmp_path / "merged")).calls


@pytest.fixture
def callers(tmp_path):
    (tmp_path / "plain.bed").write_text("1\t1100\t3200\tDEL\n1\t1000\t3000\tDUP\n")
    depth = [Call("chr1", 900, 3100, "DEL", 1, **ROUGH), Call("chr1", 50_000, 60_000, "DUP", 3, **ROUGH)]
    pairs = [
        Call("1", 1003, 2998, "DEL", splits=9, **EXACT),
        Call("1", 50_100, 60_100, "DUP", filter="LowQual", **EXACT),
    ]
    return [table(tmp_path / "depth.bed", depth), table(tmp_path / "pairs.bed", pairs), tmp_path / "plain.bed"]


def test_breakpoints_come_from_the_most_precise_and_copies_from_who_has_them(tmp_path, callers):
    assert [
        (c.chrom, c.start, c.end, c.type, c.cn, c.claim, c.splits, c.extra) for c in merged(tmp_path, *callers)
    ] == [
        ("chr1", 1000, 3000, "DUP", None, None, None, {"support": "1", "sources": "plain"}),
        ("chr1", 1003, 2998, "DEL", 1, "DJ", 9, {"support": "3", "sources": "depth,pairs,plain"}),
        ("chr1", 50_000, 60_000, "DUP", 3, "D", None, {"support": "1", "sources": "depth"}),
    ]


def test_priority_support_and_overlap(tmp_path, callers):
    (call,) = merged(tmp_path, *callers, "--names", "a,b,c", "--priority", "c,a", "--min-support", 2)
    assert (call.start, call.end, call.extra["sources"]) == (1100, 3200, "a,b,c")
    assert merged(tmp_path, *callers, "--overlap", 0.99, "--min-support", 2) == []


def test_a_failed_call_can_support_but_does_not_lead(tmp_path, callers):
    call = merged(tmp_path, *callers, "--keep-failed")[-1]
    assert (call.start, call.filter, call.extra["sources"]) == (50_000, "PASS", "depth,pairs")


@pytest.mark.parametrize("mode", [[], ["--sites"]])
def test_the_order_of_files_and_rows_does_not_matter(tmp_path, mode):
    random, results = np.random.default_rng(1), set()
    rows = [
        [
            f"{c}\t{10 * s}\t{10 * (s + n)}\tDEL\t{cn % 2}\n"
            for c, s, n, cn in random.integers(1, (4, 30, 12, 3), (60, 4))
        ]
        for _ in range(3)
    ]
    for order in permutations(range(3)):
        for number, own in enumerate(rows):
            (tmp_path / str(number)).write_text("chrom\tstart\tend\ttype\tcn\n" + "".join(random.permutation(own)))
        merged(tmp_path, *mode, *(tmp_path / str(number) for number in order))
        results.add((tmp_path / "merged").read_text())
    assert len(results) == 1


@pytest.mark.parametrize("overlap", [0.1, 0.5, 0.9, 1])
def test_clusters_against_brute_force(overlap):
    def share(one, other):
        return (one.type == other.type) * one.overlap(other) / max(one.size, other.size)

    random = np.random.default_rng(2)
    spans = random.integers((0, 1, 0), (150, 40, 2), (400, 3)).tolist()
    calls = [
        Call("1", start, start + size, ("DEL", "DUP")[gain], start_ci=(-rank - 1, 0), end_ci=(0, 0))
        for rank, (start, size, gain) in enumerate(spans)
    ]
    groups = {}
    for number, call in enumerate(calls):
        close = [leader for leader in groups if share(call, calls[leader]) >= overlap]
        groups.setdefault(max(close, key=lambda own: share(call, calls[own]), default=number), []).append(number)
    assert sorted(own.tolist() for own in clusters(ranked(calls, {}, 0), overlap)) == list(groups.values())


def test_sites_take_the_commonest_breakpoints_and_count_a_sample_once(tmp_path, refuse):
    starts = {"a": ("ann", 990), "b": ("bo", 1000), "c": ("cy", 1000), "d": ("cy", 1010)}
    files = [table(tmp_path / name, [Call("1", at, 3000, "DEL", **EXACT)], who) for name, (who, at) in starts.items()]
    (site,) = merged(tmp_path, "--sites", *files)
    assert site == Call("1", 1000, 3000, "DEL", **EXACT, extra={"support": "3", "samples": "ann,bo,cy"})
    assert "several samples" in refuse("merge-calls", *files)
    assert merged(tmp_path, "--sample", "one", *files)[0].sample == "one"


def test_one_sample_is_taken_from_a_file_of_several(tmp_path, refuse):
    both = table(
        tmp_path / "both", [Call("1", 10, 900, "DEL", sample="a"), Call("1", 2000, 2900, "DUP", sample="b")], ""
    )
    assert [call.type for call in merged(tmp_path, both, "--sample", "b")] == ["DUP"]
    assert "but not 'c'" in refuse("merge-calls", both, "--sample", "c")


@pytest.mark.parametrize("mode", [[], ["--sites"]])
def test_files_without_calls(tmp_path, mode):
    (tmp_path / "empty").write_text("")
    assert merged(tmp_path, tmp_path / "empty", *mode) == []


def test_bad_input(tmp_path, refuse, callers):
    other = table(tmp_path / "other", [Call("1", 10, 900, "DEL")], length=99_000)
    (tmp_path / "far").write_text("1\t100000\t100500\tDEL\n")
    assert "different references" in refuse("merge-calls", *callers, other)
    assert "lies outside" in refuse("merge-calls", *callers, tmp_path / "far")
    assert "given twice" in refuse("merge-calls", *callers, callers[0])
    assert "--priority names" in refuse("merge-calls", *callers, "--priority", "manta")
    assert "a name of its own" in refuse("merge-calls", *callers, "--names", "a,b")


def test_in_a_pipe(tmp_path, callers):
    for mode in ("", "--sites"):
        text = shell(f"merge-calls {mode} - pairs.bed < depth.bed | export-calls", tmp_path).stdout
        assert [line.split("\t")[1] for line in text.splitlines() if line[0] != "#"] == ["1003", "50000"]


def test_merging_in_steps_keeps_the_support(tmp_path, refuse, callers):
    run("merge-calls", *callers[:2], "-o", tmp_path / "both")
    assert merged(tmp_path, tmp_path / "both", *callers[1:]) == merged(tmp_path, *callers)
    files = [table(tmp_path / name, [Call("1", 1000, 3000, "DEL", **EXACT)], name) for name in "abc"]
    run("merge-calls", "--sites", *files[:2], "-o", tmp_path / "sites")
    assert merged(tmp_path, "--sites", tmp_path / "sites", files[2]) == merged(tmp_path, "--sites", *files)
    assert "Give --sites" in refuse("merge-calls", tmp_path / "sites")
    assert "merged sites" in refuse("cnv-regions", "--cases", tmp_path / "sites", "--controls", files[2])


def test_sites_become_a_vcf_without_genotypes(tmp_path):
    files = [table(tmp_path / name, [Call("1", 1000, 3000, "DEL", **EXACT)], name) for name in ("a", "b;c")]
    merged(tmp_path, "--sites", *files)
    run("export-calls", tmp_path / "merged", "-o", tmp_path / "sites.vcf")
    with pysam.VariantFile(str(tmp_path / "sites.vcf")) as vcf:
        (record,) = vcf
        assert (len(record.samples), record.info["SUPPORT"], record.info["CARRIERS"]) == (0, 2, ("a", "b%3Bc"))


def test_a_header_spells_the_contigs(tmp_path):
    (tmp_path / "a").write_text("chr1\t1000\t3000\tDEL\n")
    stated = table(tmp_path / "b", [Call("1", 5000, 6000, "DEL")])
    assert [call.chrom for call in merged(tmp_path, tmp_path / "a", stated)] == ["1", "1"]

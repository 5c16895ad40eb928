"""paralog-map, against brute force and against bwa."""

import numpy as np
import pyBigWig
import pysam
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from support import Sample, frame_of, make_reference, program, real_x, run, shell

from cnvlet.shared.formats.header import Header
from cnvlet.shared.genome.genome_map import read_map
from cnvlet.shared.genome.paralogs import build_map
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import N, mutate, reverse_complement, write_fasta
from cnvlet.shared.simulate.sequencing import Library


def as_mask(intervals, length):
    mask = np.zeros(length, bool)
    for start, end in intervals:
        mask[start:end] = True
    return mask


@pytest.mark.parametrize(
    ("seed", "length", "mismatches"), [(0, 60, 2), (1, 60, 0), (2, 100, 1), (3, 75, 2), (4, 150, 3)]
)
def test_unique_positions_equal_brute_force(tmp_path, seed, length, mismatches):
    random, contigs = np.random.default_rng(seed), make_reference({"a": 1600, "b": 1300, "tiny": 20}, seed)
    a, b = contigs["a"], contigs["b"]
    for source, target, size in ((50, 100, 300), (500, 900, 300), (1000, 500, 250)):
        copy = a[source : source + size].copy()
        mutate(copy, 0.012, random)
        b[target : target + size] = reverse_complement(copy) if target > 200 else copy
    a[1300:1500] = np.tile(a[1300:1340], 5)
    a[400:430] = N
    write_fasta(contigs, tmp_path / "ref.fa")
    found = build_map(Reference(str(tmp_path / "ref.fa")), length, mismatches, threads=seed % 3 + 1)

    reads = {name: sliding_window_view(contigs[name], length) for name in "ab"}
    places = np.concatenate([*reads.values(), *map(reverse_complement, reads.values())])
    places = places[(places != N).all(axis=1)]
    for name, own in reads.items():
        is_unique = [(read != N).all() and ((places != read).sum(axis=1) <= mismatches).sum() == 1 for read in own]
        assert 0.3 < np.mean(is_unique) < 0.95
        assert as_mask(found.unique[name], len(contigs[name])).tolist() == is_unique + [False] * (length - 1)
    assert len(found.unique["tiny"]) == 0


def test_the_map_agrees_with_bwa_on_real_sequence(tmp_path):
    program("bwa")
    bases = real_x(60_000, 4_060_000)
    write_fasta({"X": bases}, tmp_path / "ref.fa")
    starts = [start for start in range(0, len(bases) - 100, 41) if N not in bases[start : start + 100]]
    (tmp_path / "reads.fa").write_text("".join(f">{at}\n{bases[at : at + 100].tobytes().decode()}\n" for at in starts))
    shell("bwa index ref.fa; bwa mem -t 2 ref.fa reads.fa > reads.sam", tmp_path)
    with pysam.AlignmentFile(str(tmp_path / "reads.sam")) as sam:
        mapq = np.array([read.mapping_quality for read in sam if not read.flag & 0x900])
    is_unique = as_mask(build_map(Reference(str(tmp_path / "ref.fa")), 100, 1).unique["X"], len(bases))[starts]
    assert (mapq == 0).sum() > 2000
    assert np.mean(is_unique[mapq == 0]) < 0.01
    assert np.mean(is_unique[mapq == 60]) > 0.999
    assert np.mean(mapq[is_unique] >= 10) > 0.99


@pytest.fixture(scope="module")
def paralogous(tmp_path_factory):
    """40 kb at three places, one reversed and one slightly changed. The sample has four copies of half of it."""
    contigs = {"1": real_x(16_000_000, 16_700_000), "2": real_x(18_000_000, 18_500_000)}
    unit = contigs["1"][100_000:140_000]
    contigs["1"][400_000:440_000], contigs["2"][200_000:240_000] = reverse_complement(unit), unit
    mutate(contigs["2"][200_000:240_000], 0.001, np.random.default_rng(1))
    variants = [Variant(Change.SEAMLESS_DELETION, "1", 100_000, 120_000, (0, 1))]
    made = Sample(tmp_path_factory.mktemp("paralogs"), Individual(contigs, variants)).align(Library(duplicate_rate=0))
    run("paralog-map", made.fasta, "-o", made.folder / "map.gz")
    return made


def test_indistinguishable_regions_form_a_set(paralogous):
    (members,) = read_map(
        str(paralogous.folder / "map.gz"), Header("", contigs={"chr1": 700_000, "chr2": 500_000}), ""
    ).paralog_sets
    assert [(m.contig, m.is_reversed) for m in members] == [("chr1", False), ("chr1", True), ("chr2", False)]
    spans = [edge for member in members for edge in (member.start, member.end)]
    assert spans == pytest.approx([100_000, 140_000, 400_000, 440_000, 200_000, 240_000], abs=1000)


def test_copy_number_is_summed_over_the_set(paralogous):
    calls = paralogous.call("--map", paralogous.folder / "map.gz")
    assert [(call.chrom, call.cn, call.expected_cn, call.paralog_set) for call in calls] == [
        (c, 4, 6, 1) for c in "112"
    ]
    spans = [edge for call in calls for edge in (call.start, call.end)]
    assert spans == pytest.approx([100_000, 120_000, 420_000, 440_000, 200_000, 220_000], abs=2000)
    assert frame_of(paralogous.out / "paralogs.tsv")["cn_estimate"].to_list() == pytest.approx([5] * 3, abs=0.15)
    run(
        "hmm-call",
        paralogous.out / "depth.tsv",
        "--map",
        paralogous.folder / "map.gz",
        "-o",
        paralogous.folder / "piped",
    )
    assert (paralogous.folder / "piped").read_text() == (paralogous.out / "depth-calls.bed").read_text()


def test_a_users_own_track(tmp_path):
    (tmp_path / "bed").write_text(
        "track name=k100\n1\t0\t50\tk100\t1\t+\n1\t50\t80\tk100\t1\t+\n1\t200\t300\tk100\t1\t+\n"
    )
    (tmp_path / "graph").write_text("chr1\t0\t80\t1\nchr1\t80\t200\t0.5\nchr1\t200\t300\t1.0\nchr1\t300\t400\t2e-05\n")
    with pyBigWig.open(str(tmp_path / "wig"), "w") as track:
        track.addHeader([("chr1", 1000)])
        track.addEntries(["chr1"] * 3, [0, 80, 200], ends=[80, 200, 300], values=[1.0, 0.25, 1.0])
    for name in ("bed", "graph", "wig"):
        found = read_map(str(tmp_path / name), Header("", contigs={"chr1": 1000}), "reads")
        assert found.unique["chr1"].tolist() == [[0, 80], [200, 300]]
        assert found.unique_share("chr1", np.array([0, 100]), np.array([100, 250])).tolist() == pytest.approx(
            [0.8, 1 / 3]
        )


def test_a_map_of_another_reference_is_refused(refuse, sample, paralogous):
    message = refuse("hmm-call", sample.out / "depth.tsv", "--map", paralogous.folder / "map.gz")
    assert "Give a map of the same reference" in message

"""An assembly of short contigs, which the steps take in bundles. Each contig taken alone is the independent answer."""

import numpy as np
import pytest
from support import Sample, frame_of, make_reference, match, passing, run

from cnvlet.shared.arrays import window_sums
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.genome import bundles
from cnvlet.shared.simulate.individual import Change, Individual, Variant


def name(number):
    return f"scaffold|{number}:a"


VARIANTS = [
    Variant(Change.DELETION, name(110), 5000, 9000),
    Variant(Change.DELETION, name(90), 3000, 3120),
    Variant(Change.TANDEM_DUPLICATION, name(100), 2000, 6000),
    # Neighbours in a bundle, which must not become one call.
    Variant(Change.SEAMLESS_DELETION, name(114), 9000, 23_000),
    Variant(Change.SEAMLESS_DELETION, name(115), 100, 14_000),
]


@pytest.fixture(scope="module")
def assembly(tmp_path_factory):
    reference = make_reference({name(number): 300 + 200 * number for number in range(120)})
    made = Sample(tmp_path_factory.mktemp("assembly"), Individual(reference, VARIANTS)).simulate()
    made.call()
    return made


@pytest.fixture
def both_ways(tmp_path, monkeypatch):
    def outputs(tool, *arguments):
        for way, fewest in (("bundled", bundles.FEWEST_MEMBERS), ("alone", 10**9)):
            with monkeypatch.context() as patch:
                patch.setattr(bundles, "FEWEST_MEMBERS", fewest)
                patch.setattr(bundles, "BUNDLE_BASES", 700_000)
                run(tool, *arguments, "-o", tmp_path / way)
        return tmp_path / "bundled", tmp_path / "alone"

    return outputs


def test_every_planted_cnv_and_nothing_else(assembly):
    calls, truth = passing(assembly.out / "calls.bed"), assembly.individual.truth()
    assert [match(own, calls).cn for own in truth] == [own.cn for own in truth]
    assert len(calls) == len(truth)
    assert (calls[0].chrom, calls[0].size) == (name(90), 120)


@pytest.mark.parametrize("options", [(), ("--method", "gam"), ("--mappable-per-bin", 500, "--unique-reads")])
def test_depth_is_that_of_contigs_alone(assembly, both_ways, options):
    ours, alone = map(frame_of, both_ways("gc-normalize", assembly.out / "counts.tsv", "-r", assembly.fasta, *options))
    assert ours.drop("expected", "gc", "mapq", "low_share").equals(alone.drop("expected", "gc", "mapq", "low_share"))
    assert ((ours["expected"] > 0) == (alone["expected"] > 0)).mean() > 0.995
    both = (ours["expected"] > 0) & (alone["expected"] > 0)
    assert (ours["gc"] - alone["gc"]).filter(both).abs().max() < 0.003
    assert (ours["expected"] / alone["expected"]).filter(both).median() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    "job",
    [
        "hmm-call depth.tsv",
        "hmm-call depth.tsv --model pse --evidence evidence.tsv",
        "bic-segment depth.tsv",
        "pem-refine depth-calls.bed --evidence evidence.tsv --depth depth.tsv",
        "pem-refine depth-calls.bed --evidence evidence.tsv",
    ],
)
def test_calls_are_those_of_contigs_alone(assembly, both_ways, monkeypatch, job):
    monkeypatch.chdir(assembly.out)
    ours, alone = map(passing, both_ways(*job.split()))
    assert len(ours) == len(alone) > 1
    for call in alone:
        found = match(call, ours)
        assert found.cn == call.cn
        assert (found.start, found.end) == pytest.approx((call.start, call.end), abs=0 if call.is_precise else 300)


def test_features_are_those_of_contigs_alone(assembly, both_ways, tmp_path):
    (tmp_path / "given").write_text(
        f"{name(0)}\t10\t200\tDEL\n{name(110)}\t5000\t9000\tDEL\n{name(111)}\t0\t900\tDUP\n"
    )
    tables = assembly.out / "depth.tsv", assembly.out / "evidence.tsv"
    ours, alone = (
        read_calls(str(own)).calls
        for own in both_ways("jacg-features", "-r", assembly.fasta, tmp_path / "given", *tables)
    )
    assert [call.filter for call in ours] == [call.filter for call in alone] == ["NotAssessed", "PASS", "PASS"]
    for call, other in zip(ours[1:], alone[1:], strict=True):
        values = [{key: float(text) for key, text in own.extra.items()} for own in (call, other)]
        assert values[0] == pytest.approx(values[1], rel=0.1, abs=0.1)


def test_a_table_sorted_by_name_gives_the_same_calls(assembly, tmp_path):
    lines = (assembly.out / "depth.tsv").read_text().splitlines(keepends=True)
    (tmp_path / "depth").write_text("".join(sorted(lines, key=lambda line: line.split("\t")[0] * (line[0] != "#"))))
    run("hmm-call", tmp_path / "depth", "-o", tmp_path / "calls")
    assert (tmp_path / "calls").read_text() == (assembly.out / "depth-calls.bed").read_text()


def test_a_tumour_has_segments_on_its_own_contigs(assembly, tmp_path):
    run("cnvlet", "somatic", "-r", assembly.fasta, "-o", tmp_path, "--tumor", assembly.bam)
    segments, lengths = frame_of(tmp_path / "segments.tsv"), assembly.individual.reference
    assert all(end <= len(lengths[contig]) for contig, end in segments.select("chrom", "end").rows())
    assert segments.filter(chrom=name(115))["log2"].to_list() == pytest.approx([-1, 0], abs=0.2)


def test_window_sums_within_groups():
    random = np.random.default_rng(0)
    values, groups = random.random(60), np.sort(random.integers(2, 12, 60))
    plain = [sum(values[j] for j in range(60) if abs(i - j) <= 3 and groups[i] == groups[j]) for i in range(60)]
    assert window_sums(values, 3, groups) == pytest.approx(plain)


@pytest.mark.parametrize(("copies", "kind"), [(1, "DEL"), (3, "DUP")])
def test_the_first_and_last_scaffold_do_not_set_the_normal_level(tmp_path, copies, kind):
    reference = make_reference({f"s{number}": 40_000 for number in range(12)})
    made = Sample(tmp_path, Individual(reference, copies={"s0": copies, "s11": copies})).simulate()
    made.call()
    calls = [call for call in read_calls(str(made.out / "calls.bed")).calls if call.size > 20_000]
    assert [(call.chrom, call.type, call.cn) for call in calls] == [("s0", kind, copies), ("s11", kind, copies)]


def test_a_given_call_on_a_scaffold_without_reads_keeps_its_copy_number(tmp_path):
    reference = make_reference({f"s{number}": 20_000 for number in range(12)})
    made = Sample(tmp_path, Individual(reference, copies={"s5": 0})).simulate()
    made.call()
    (tmp_path / "given").write_text("#chrom\tstart\tend\ttype\tcn\ns5\t2000\t9000\tDEL\t0\n")
    tables = "--depth", made.out / "depth.tsv", "--evidence", made.out / "evidence.tsv"
    run("pem-refine", tmp_path / "given", *tables, "--given-only", "-o", tmp_path / "refined")
    assert [(call.cn, call.filter) for call in read_calls(str(tmp_path / "refined")).calls] == [(0, "NoSupport")]

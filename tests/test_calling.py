"""Calls on simulated samples, from each step and from the whole."""

import numpy as np
import pysam
import pytest
from support import Sample, make_reference, match, passing, real_x, run, shell

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequencing import Library


def assert_all_found(sample, calls, sharp=0):
    truths = sample.individual.truth()
    assert len(calls) == len(truths)
    seamless = {v.start for v in sample.individual.variants if v.change.name.startswith("SEAMLESS")}
    for truth in truths:
        call = match(truth, calls)
        assert call.cn == truth.cn or truth.size < 500
        assert call.start_ci[0] <= truth.start - call.start <= call.start_ci[1] or truth.start in seamless
        assert abs(call.size - truth.size) <= (2000 if truth.start in seamless else sharp)


def test_every_planted_cnv_and_nothing_else(sample):
    assert_all_found(sample, passing(sample.out / "calls.bed"))


def test_clips_alone_give_exact_breakpoints(sample, tmp_path):
    old_aligner = Sample(tmp_path, sample.individual).simulate(Library(read_length=100, depth=40), split_reads=False)
    calls = old_aligner.call()
    assert_all_found(old_aligner, calls)
    assert not any(call.splits for call in calls)


def test_reads_aligned_by_bwa_to_real_sequence(sample, tmp_path):
    reference = {"chr1": real_x(5_000_000, 5_900_000), "chr2": real_x(9_000_000, 9_600_000)}
    aligned = Sample(tmp_path, Individual(reference, sample.individual.variants)).align(
        Library(depth=25, duplicate_rate=0)
    )
    assert_all_found(aligned, aligned.call(), sharp=12)


def test_single_reads_are_called_from_depth_and_splits(sample, tmp_path, capfd):
    single = Sample(tmp_path, sample.individual)
    with pysam.AlignmentFile(str(sample.bam)) as paired, pysam.AlignmentFile(str(single.bam), "wb", paired) as bam:
        for read in paired:
            read.query_name += str(read.is_read1)
            read.flag, read.next_reference_id, read.next_reference_start, read.template_length = (
                read.flag & 0xF14,
                -1,
                -1,
                0,
            )
            bam.write(read)
    assert_all_found(single, single.call())
    assert "no read pairs" in capfd.readouterr().err


@pytest.mark.parametrize("threads", [1, 2])
def test_the_pipe_and_the_recipe_give_the_same_bytes(sample, tmp_path, threads):
    shell(
        f"bam-counts -t {threads} {sample.bam} --evidence ev.tsv"
        f" | gc-normalize -t {threads} -r {sample.fasta} > depth.tsv\n"
        f"hmm-call -t {threads} depth.tsv | pem-refine -t {threads} --evidence ev.tsv --depth depth.tsv > erds.bed\n"
        f"bic-segment -t {threads} depth.tsv > bic.bed\n"
        f"hmm-call -t {threads} --model pse depth.tsv --evidence ev.tsv > pse.bed\n"
        "merge-calls --keep-failed --priority erds,bic,pse erds.bed bic.bed pse.bed"
        f" | jacg-features -t {threads} -r {sample.fasta} - depth.tsv ev.tsv"
        " | rf-judge --drop-below 0.02 | tee calls.bed"
        f" | export-calls -r {sample.fasta} -o calls.vcf.gz\n"
        "cnv-report calls.bed --depth depth.tsv --evidence ev.tsv --qc qc_mqc.json > report.html\n"
        f"cnvlet germline -t {threads} -r {sample.fasta} -o recipe {sample.bam}",
        tmp_path,
    )
    for name in ("calls.bed", "calls.vcf.gz", "report.html", "qc_mqc.json"):
        assert (
            (tmp_path / name).read_bytes()
            == (tmp_path / "recipe" / name).read_bytes()
            == (sample.out / name).read_bytes()
        )


def test_depth_rejects_junctions_that_change_no_copy_number(tmp_path):
    variants = [
        Variant(Change.INVERSION, "1", 50_000, 53_000, (0, 1)),
        Variant(Change.NOVEL_INSERTION, "1", 100_000, 100_400, (0, 1)),
        # Cut and pasted: three junctions, and no change in copies.
        Variant(Change.DELETION, "1", 150_000, 155_000),
        Variant(Change.DISPERSED_DUPLICATION, "1", 150_000, 155_000, destination=("1", 170_000)),
        # Each copy makes one junction like a long deletion's and one like a long duplication's.
        Variant(Change.DISPERSED_DUPLICATION, "1", 250_000, 254_000, destination=("1", 258_000)),
        Variant(Change.DISPERSED_DUPLICATION, "1", 400_000, 403_000, destination=("1", 300_000)),
        Variant(Change.DISPERSED_DUPLICATION, "2", 100_000, 102_500, destination=("1", 450_000)),
    ]
    made = Sample(tmp_path, Individual(make_reference({"1": 500_000, "2": 200_000}), variants)).simulate()
    assert [(call.chrom, call.start, call.end, call.cn) for call in made.call()] == [
        ("1", 250_000, 254_000, 3),
        ("1", 400_000, 403_000, 3),
        ("2", 100_000, 102_500, 3),
    ]


def test_events_beside_and_inside_each_other(tmp_path):
    variants = [
        Variant(Change.DELETION, "1", 50_000, 60_000),
        Variant(Change.DELETION, "1", 60_400, 75_000),
        Variant(Change.DELETION, "1", 150_000, 230_000),
        Variant(Change.DELETION, "1", 180_000, 183_000, (1,)),
        Variant(Change.TANDEM_DUPLICATION, "1", 350_000, 420_000),
        Variant(Change.DELETION, "1", 380_000, 380_900, (1,)),
        Variant(Change.DELETION, "1", 500_000, 500_050),
        Variant(Change.TANDEM_DUPLICATION, "1", 520_000, 520_060),
        Variant(Change.DELETION, "1", 540_000, 540_045),
    ]
    calls = Sample(tmp_path, Individual(make_reference({"1": 900_000}), variants)).simulate().call()
    assert [(call.start, call.end) for call in calls] == [(variant.start, variant.end) for variant in variants[:-1]]
    assert [(call.cn, call.expected_cn) for call in calls[:6]] == [(1, 2), (1, 2), (1, 2), (0, 1), (3, 2), (2, 3)]


def test_heterozygous_snvs_speak_against_a_deletion(sample, tmp_path):
    def deletions_near_350kb(genotype, verdict="PASS"):
        header = '##fileformat=VCFv4.2\n##contig=<ID=1>\n##FILTER=<ID=bad,Description="">\n'
        header += '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
        header += "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tparent\tsimulated\n"
        rows = (f"1\t{at}\t.\tA\tC\t.\t{verdict}\t.\tGT\t0/1\t{genotype}\n" for at in range(350_000, 385_000, 150))
        (tmp_path / "snvs").write_text(header + "".join(rows))
        run("hmm-call", sample.out / "depth.tsv", "--snvs", tmp_path / "snvs", "-o", tmp_path / "calls")
        return [call for call in passing(tmp_path / "calls") if call.chrom == "chr1" and 340_000 < call.start < 390_000]

    assert len(deletions_near_350kb("1/1")) == len(deletions_near_350kb("0/1", "bad")) == 1
    assert deletions_near_350kb("0|1") == []


def test_as_published_needs_pairs_for_short_deletions_and_rescues_weak_ones(sample, tmp_path):
    calls = Sample(tmp_path, sample.individual)
    calls.bam = sample.bam
    found = calls.call("--as-published")
    for truth in sample.individual.truth():
        if truth.size > 900:
            assert match(truth, found).cn == truth.cn
    assert not any(call.size < 100 for call in found)

    (tmp_path / "given").write_text("chr2\t20000\t24000\tDEL\nchr2\t400000\t420000\tDEL\n")
    tables = ("--evidence", sample.out / "evidence.tsv", "--depth", sample.out / "depth.tsv")
    run("pem-refine", tmp_path / "given", *tables, "--as-published", "-o", tmp_path / "refined")
    verdicts = {call.start: call.filter for call in read_calls(str(tmp_path / "refined")).calls}
    assert (verdicts[20_000], verdicts[400_000], verdicts[480_222]) == ("NoSupport", "PASS", "PASS")


@pytest.mark.parametrize("with_depth", [False, True])
def test_another_callers_sites_are_sharpened_or_filtered(sample, tmp_path, with_depth):
    (tmp_path / "given").write_text("1\t130300\t135100\tDEL\tsite-a\n1\t140000\t145000\tDEL\tsite-b\n")
    tables = ["--evidence", sample.out / "evidence.tsv", *["--depth", sample.out / "depth.tsv"] * with_depth]
    run("pem-refine", tmp_path / "given", *tables, "--given-only", "-o", tmp_path / "refined")
    true, false = read_calls(str(tmp_path / "refined")).calls
    assert (true.chrom, true.start, true.end, true.filter, true.extra) == (
        "chr1",
        130_411,
        134_962,
        "PASS",
        {"column5": "site-a"},
    )
    assert (true.cn, false.filter) == ((1, "LowQual") if with_depth else (None, "NoSupport"))


def test_without_depth_a_long_junction_does_not_pass_alone(sample, tmp_path):
    run(
        "pem-refine",
        sample.out / "depth-calls.bed",
        "--evidence",
        sample.out / "evidence.tsv",
        "-o",
        tmp_path / "calls",
    )
    assert {call.filter for call in read_calls(str(tmp_path / "calls")).calls if call.end == 610_000} == {"NoDepth"}
    assert len(passing(tmp_path / "calls")) == len(sample.individual.truth())


@pytest.mark.parametrize(("depth", "seed"), [(4, 1), (15, 2), (60, 3)])
def test_a_genome_without_cnvs_has_no_calls(tmp_path, depth, seed):
    individual = Individual(make_reference({"1": 30_000_000 // depth}, seed))
    assert Sample(tmp_path, individual).simulate(Library(depth=depth, gc_width=0.12), seed=seed).call() == []


def test_confidence_intervals_of_depth_calls_hold_the_truth(tmp_path):
    random = np.random.default_rng(3)
    changes = [Change.SEAMLESS_DELETION, Change.SEAMLESS_DUPLICATION] * 15
    starts = 50_000 + 80_000 * np.arange(30) + random.integers(0, 1000, 30)
    variants = [Variant(change, "1", int(at), int(at) + 12_345) for change, at in zip(changes, starts, strict=True)]
    made = Sample(tmp_path, Individual(make_reference({"1": 2_500_000}), variants)).simulate()
    calls, held = made.call(), []
    for truth in made.individual.truth():
        call = match(truth, calls)
        held.append(call.start_ci[0] <= truth.start - call.start <= call.start_ci[1])
        held.append(call.end_ci[0] <= truth.end - call.end <= call.end_ci[1])
        assert call.start_ci[1] - call.start_ci[0] < 4000
    assert np.mean(held) >= 0.9

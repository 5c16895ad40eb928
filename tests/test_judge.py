"""Features of calls, and other callers' calls judged by the shipped forests."""

from dataclasses import replace

import numpy as np
import pysam
import pytest
from support import Sample, make_reference, match, passing, run, shell

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.judge.names import PAPER_FEATURES, SNP_FEATURES
from cnvlet.shared.reads import sources
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library

# The junctions of the demo's dispersed copy and inversion, taken for CNVs; and places where nothing is.
FALSE = [
    Call("chr1", 529_480, 610_000, "DEL"),
    Call("chr1", 520_150, 610_000, "DUP"),
    Call("chr1", 230_000, 236_000, "DEL"),
    Call("chr1", 660_000, 660_800, "DUP"),
    Call("chr2", 20_000, 20_300, "DEL"),
    Call("chr2", 60_501, 72_890, "DUP"),
    Call("chr2", 500_000, 560_000, "DEL"),
]


def write_bed(path, calls):
    path.write_text("".join(f"{call.chrom}\t{call.start}\t{call.end}\t{call.type}\n" for call in calls))
    return path


def features_of(sample, tmp_path, calls, *options, fasta=None):
    bed = write_bed(tmp_path / "given.bed", calls)
    run("jacg-features", "-r", fasta or sample.fasta, bed, sample.bam, "-o", tmp_path / "features", *options)
    found = {(call.start, call.type): call.extra for call in read_calls(str(tmp_path / "features")).calls}
    return [{name: float(value) for name, value in found[call.start, call.type].items()} for call in calls]


def test_the_papers_features_against_a_plain_count(sample, tmp_path):
    calls = [Call("chr1", 130_411, 134_962, "DEL"), Call("chr1", 280_777, 303_120, "DUP"), FALSE[2]]
    with pysam.AlignmentFile(str(sample.bam)) as bam:

        def reads(start, end):
            return [read for read in bam.fetch("chr1", start, end) if not read.flag & 0xF04]

        depth = 150 * len(reads(10_000, 40_000) + reads(820_000, 890_000)) / 100_000
        for call, own in zip(calls, features_of(sample, tmp_path, calls), strict=True):
            assert set(PAPER_FEATURES) <= set(own)
            bases = sample.individual.reference["chr1"][call.start : call.end]
            assert own["GC"] == pytest.approx(
                100 * np.isin(bases, list(b"GC")).mean(), abs=0.01 if call.size < 8000 else 1
            )
            assert (own["Length"], own["Mean.depth"]) == (
                call.size,
                pytest.approx(150 * len(reads(call.start, call.end)) / call.size / depth, rel=0.08),
            )
            for side, at in (("Left", call.start), ("Right", call.end)):
                near = reads(at - 150, at + 150)
                same = {read.query_name for read in near if read.is_reverse == read.mate_is_reverse}
                everted = {
                    read.query_name
                    for read in near
                    if read.is_reverse != read.mate_is_reverse
                    and (read.next_reference_start - read.reference_start) * (1 if read.is_reverse else -1) >= 20
                }
                assert own[f"{side}.LL.RR"] * depth == pytest.approx(len(same), rel=0.2, abs=1)
                assert own[f"{side}.RL"] * depth == pytest.approx(len(everted), rel=0.2, abs=1)
            splits = {
                read.query_name
                for at in (call.start, call.end)
                for read in reads(at - 150, at + 150)
                if read.has_tag("SA")
            }
            assert own["IN" if call in FALSE else "DI"] * depth == pytest.approx(len(splits), rel=0.2, abs=1)
            assert own["Left.Right.SCR"] == own["DI"]


def test_features_tolerate_breakpoints_that_are_150_bp_off(sample, tmp_path):
    truths = [call for call in sample.individual.truth() if call.start not in (350_000, 300_000)]
    exact = features_of(sample, tmp_path, truths)
    for left, right in ((-150, 150), (150, 150), (-150, -150)):
        moved = features_of(sample, tmp_path, [replace(c, start=c.start + left, end=c.end + right) for c in truths])
        for one, other in zip(exact, moved, strict=True):
            assert {name for name in one if one[name] != other[name]} <= {"Length", *SNP_FEATURES}


def test_heterozygous_sites_come_from_the_reads_or_a_table(sample, tmp_path):
    calls = [Call("chr1", 720_064, 809_333, "DEL"), Call("chr2", 500_000, 560_000, "DEL")]
    deleted, plain = features_of(sample, tmp_path, calls)
    assert deleted["Het_SNP"] == 0 < plain["Het_SNP"]

    with pysam.AlignmentFile(str(sample.bam)) as bam:
        counts = np.array(bam.count_coverage("chr2", 520_000, 540_000, quality_threshold=0))
    second, first = np.sort(counts, axis=0)[-2:]
    hets = 520_000 + np.flatnonzero((second > 3) & (second > 0.25 * (first + second)))
    rows = [(at, 0.3) for at in hets] + [(at + 5, 0.3) for at in hets] + [(at + 9, 0.01) for at in hets]
    (tmp_path / "snps.vcf").write_text(
        '##fileformat=VCFv4.2\n##contig=<ID=2>\n##INFO=<ID=AF,Number=A,Type=Float,Description="">\n'
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        + "".join(f"2\t{at + 1}\t.\tA\tC\t.\t.\tAF={af}\n" for at, af in sorted(rows))
    )
    (tmp_path / "snps.bed").write_text("".join(f"2\t{at}\t{at + 1}\n" for at, af in rows if af > 0.1))
    for table in ("snps.vcf", "snps.bed"):
        (own,) = features_of(
            sample, tmp_path, [Call("chr2", 520_000, 540_000, "DEL")], "--common-snps", tmp_path / table
        )
        assert (own["Common_SNP"], own["Het_SNP"]) == (2 * len(hets), len(hets))
        assert own["Het_Prob"] == pytest.approx(0.5, abs=0.02)


def test_repeats_come_from_a_table_or_from_soft_masking(sample, tmp_path):
    call = Call("chr2", 20_000, 21_000, "DEL")
    masked = {name: bases.copy() for name, bases in sample.individual.reference.items()}
    masked["chr2"][19_900:20_400] += 32
    write_fasta(masked, tmp_path / "masked.fa")
    (tmp_path / "repeats").write_text("2\t19900\t20400\n")
    (plain,) = features_of(sample, tmp_path, [call])
    (by_case,) = features_of(sample, tmp_path, [call], fasta=tmp_path / "masked.fa")
    (by_table,) = features_of(sample, tmp_path, [call], "--repeats", tmp_path / "repeats")
    for own in (by_case, by_table):
        assert (own["Left.Repeat"], own["Right.Repeat"], own["Repeat.Pct"]) == (1, 0, pytest.approx(0.4, abs=0.03))
        assert {name for name in own if own[name] != plain[name]} == {"Left.Repeat", "Repeat.Pct"}


@pytest.mark.parametrize("options", [(), ("--as-published",)])
def test_the_recipe_keeps_true_calls_and_removes_false_ones(sample, tmp_path, options):
    truths = [call for call in sample.individual.truth() if not options or call.size > 500]
    bed = write_bed(tmp_path / "given.bed", [*FALSE, *truths])
    run("cnvlet", "judge", "-r", sample.fasta, "-o", tmp_path / "out", "--calls", bed, sample.bam, *options)
    calls = passing(tmp_path / "out" / "calls.bed")
    assert [(call.start, call.cn) for call in calls] == [(truth.start, truth.cn) for truth in truths]
    with pysam.VariantFile(str(tmp_path / "out" / "calls.vcf.gz")) as vcf:
        refuted = {record.pos: record.samples[0] for record in vcf if record.info["SVTYPE"] == "DUP"}[60_501]
        assert (refuted["GT"], refuted["CN"]) == ((0, 0), 0)
    flag = "".join(options)
    shell(f"jacg-features -r {sample.fasta} - {sample.bam} < {bed} | rf-judge {flag} | cmp - out/calls.bed", tmp_path)


def test_calls_of_several_callers_are_united_and_counted_once(sample, tmp_path):
    one = write_bed(tmp_path / "pairs.bed", [Call("1", 720_064, 809_333, "DEL"), replace(FALSE[0], chrom="1")])
    other = write_bed(
        tmp_path / "depth.bed", [Call("chr1", 721_000, 808_000, "DEL"), Call("chr1", 730_000, 750_000, "DEL")]
    )
    run("cnvlet", "judge", "-r", sample.fasta, "-o", tmp_path / "out", "--calls", one, "--calls", other, sample.bam)
    calls = read_calls(str(tmp_path / "out" / "calls.bed")).calls
    assert [(call.filter, call.extra["sources"]) for call in calls] == [
        ("LowQual", "pairs"),
        ("PASS", "depth,pairs"),
        ("Redundant", "depth"),
    ]


def test_a_piece_of_a_cnv_is_not_rejected(sample, tmp_path):
    bed = write_bed(tmp_path / "given.bed", [Call("chr1", 740_000, 770_000, "DEL")])
    run("cnvlet", "judge", "-r", sample.fasta, "-o", tmp_path / "out", "--calls", bed, sample.bam)
    assert [(call.cn, call.expected_cn) for call in passing(tmp_path / "out" / "calls.bed")] == [(1, 2)]


def test_the_index_leads_to_the_same_verdicts_from_a_part_of_the_reads(tmp_path, monkeypatch):
    variants = [
        Variant(Change.DELETION, "1", 500_000, 500_400),
        Variant(Change.SEAMLESS_DELETION, "1", 1_000_000, 2_500_000),
        Variant(Change.TANDEM_DUPLICATION, "1", 3_000_000, 3_300_000),
        Variant(Change.DELETION, "2", 900_000, 904_000, (0, 1)),
        Variant(Change.SEAMLESS_DUPLICATION, "2", 2_000_000, 2_200_000),
    ]
    made = Sample(tmp_path, Individual(make_reference({"1": 4_000_000, "2": 3_000_000}), variants))
    made.simulate(Library(depth=15))
    bed = write_bed(tmp_path / "given.bed", [*made.individual.truth(), Call("2", 100_000, 700_000, "DEL")])
    # A genome this small would be read whole.
    monkeypatch.setattr("cnvlet.shared.judge.around.BACKGROUND_WINDOWS", 40)
    monkeypatch.setattr(sources, "inflated_batches", None)
    for threads in (1, 2):
        run("cnvlet", "judge", "-t", threads, "-r", made.fasta, "-o", tmp_path / str(threads), "--calls", bed, made.bam)
    assert (tmp_path / "1" / "calls.bed").read_bytes() == (tmp_path / "2" / "calls.bed").read_bytes()
    calls = passing(tmp_path / "1" / "calls.bed")
    assert len(calls) == len(variants)
    assert [match(truth, calls).cn for truth in made.individual.truth()] == [1, 1, 3, 0, 3]


def test_no_calls_and_calls_on_another_reference(sample, tmp_path, refuse):
    arguments = "judge", "-r", sample.fasta, "-o", tmp_path / "out", "--calls", tmp_path / "given", sample.bam
    write_bed(tmp_path / "given", [Call("chr2", 650_000, 700_000, "DEL")])
    assert "outside the contigs" in refuse("cnvlet", *arguments)
    (tmp_path / "given").write_text("")
    run("cnvlet", *arguments)
    assert read_calls(str(tmp_path / "out" / "calls.bed")).calls == []

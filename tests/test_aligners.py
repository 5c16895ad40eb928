"""The same reads through other aligners, and through bwa's other ways of writing split reads."""

import pytest
from support import Sample, match, program, real_x, shell

from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequencing import Library, write_fastq

BOWTIE2 = "bowtie2-build -q ref.fa ref.fa >&2; bowtie2 -X 1000 -x ref.fa --interleaved reads.fq"
VARIANTS = [
    Variant(Change.DELETION, "1", 30_000, 34_000),
    Variant(Change.TANDEM_DUPLICATION, "1", 70_000, 76_000),
    Variant(Change.DELETION, "1", 120_000, 121_000, (0, 1)),
]


@pytest.mark.parametrize(
    ("command", "has_splits", "tolerance"),
    [
        ("bwa index ref.fa; bwa mem -M -p ref.fa reads.fq", True, 12),
        ("bwa index ref.fa; bwa mem -Y -p ref.fa reads.fq", True, 12),
        ("minimap2 -ax sr --eqx ref.fa reads.fq", True, 12),
        (f"{BOWTIE2} --local", False, 12),
        (BOWTIE2, False, 200),
    ],
)
def test_planted_cnvs_are_called(tmp_path, capfd, monkeypatch, command, has_splits, tolerance):
    program(command.split()[0].removesuffix("-build")), program("samtools")
    monkeypatch.setattr("cnvlet.shared.reads.census.READS_THAT_TELL_ALIGNER", 10_000)
    made = Sample(tmp_path, Individual({"1": real_x(5_000_000, 5_160_000)}, VARIANTS))
    with open(tmp_path / "reads.fq", "wb") as fastq:
        write_fastq(made.individual, Library(depth=25, duplicate_rate=0), fastq)
    shell(f"{command} | samtools sort -l 1 -o sample.bam", tmp_path)
    calls = made.call()
    assert len(calls) == len(VARIANTS)
    for truth in made.individual.truth():
        call = match(truth, calls)
        assert (call.cn, call.splits > 0) == (truth.cn, has_splits)
        assert (call.start, call.end) == pytest.approx((truth.start, truth.end), abs=tolerance)
    assert ("has no clipped reads" in capfd.readouterr().err) == (command == BOWTIE2)

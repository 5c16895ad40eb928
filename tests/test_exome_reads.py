"""Batches of exomes whose reads are not as they should be."""

import json

import pysam
import pytest
from support import make_reference, passing, run

from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library

DELETION = ("s0", "chr1", 4000, 6300, 1)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder, reference = tmp_path_factory.mktemp("kit"), make_reference({"chr1": 24_000, "chr2": 12_000})
    write_fasta(reference, folder / "ref.fa")
    exons = [(contig, start) for contig, bases in reference.items() for start in range(1000, len(bases) - 1000, 1000)]
    (folder / "kit.bed").write_text("".join(f"{contig}\t{at}\t{at + 300}\n" for contig, at in exons))
    for seed in range(7):
        variants = [Variant(Change.DELETION, "chr1", 3600, 6700)] * (seed == 0)
        write_bam(Individual(reference, variants), [Library(depth=80)], folder / f"s{seed}.bam", f"s{seed}", seed)
    return folder


def bams(kit):
    return sorted(kit.glob("s?.bam"))


def rewritten(bam, folder, change=lambda read: read, prefix="chr"):
    """`change` gives None for a read to leave out."""
    with pysam.AlignmentFile(str(bam)) as reads:
        header = pysam.AlignmentHeader.from_text(str(reads.header).replace("SN:chr", f"SN:{prefix}"))
        with pysam.AlignmentFile(str(folder / bam.name), "wbu", header=header) as out:
            for read in filter(None, map(change, reads)):
                out.write(read)
    return folder / bam.name


def recipe(kit, tmp_path, *arguments, targets=None):
    targets = targets or kit / "kit.bed"
    return "cnvlet", "exome", "-r", kit / "ref.fa", "--targets", targets, "-o", tmp_path / "out", *arguments


def called(kit, tmp_path, *arguments):
    run(*recipe(kit, tmp_path, *arguments))
    return [(c.sample, c.chrom, c.start, c.end, c.cn) for c in passing(tmp_path / "out" / "calls.bed") if c.qual >= 20]


def qc_of(tmp_path):
    return json.loads((tmp_path / "out" / "qc_mqc.json").read_text())["data"]


def test_contigs_may_be_spelt_in_two_ways(kit, tmp_path):
    first, *others = bams(kit)
    plain = rewritten(first, tmp_path, prefix="")
    assert called(kit, tmp_path, plain, *others, "--keep-tables", "--sample", "s0") == [("s0", "1", *DELETION[2:])]
    depth = (tmp_path / "out" / "depth.tsv").rename(tmp_path / "s0.depth")
    calls = (tmp_path / "out" / "calls.bed").rename(tmp_path / "s0.bed")
    assert called(kit, tmp_path, *others, plain) == [DELETION]

    called(kit, tmp_path, *others, plain, "--keep-tables", "--sample", "s1")
    run("genotype-calls", "--pass-only", calls, tmp_path / "out" / "depth.tsv", depth, "-o", tmp_path / "both.vcf")
    with pysam.VariantFile(str(tmp_path / "both.vcf")) as vcf:
        assert [(own.chrom, own.samples["s0"]["CN"], own.samples["s1"]["CN"]) for own in vcf] == [("chr1", 1, 2)]


def test_a_file_of_one_chromosome_is_not_assessed_on_the_others(kit, tmp_path, capfd):
    first, *others = bams(kit)
    cut = rewritten(first, tmp_path, lambda read: read if read.reference_name == "chr1" else None)
    assert called(kit, tmp_path, *others, cut, "--save-panel") == [DELETION]
    assert "s0: no reads on the targets of chr2; that is too much" in capfd.readouterr().err
    assert "Not assessed, for lack of reads: chr2." in (tmp_path / "out" / "report.html").read_text()
    assert called(kit, tmp_path, cut, others[0], "--panel", tmp_path / "out" / "panel.tsv.gz") == [DELETION]


def test_amplicons_are_told_by_their_duplicates(kit, tmp_path, capfd):
    def mark(read):
        read.is_duplicate = read.reference_start % 10 > 0
        return read

    first, *others = bams(kit)
    marked = rewritten(first, tmp_path, mark)
    assert called(kit, tmp_path, marked, *others, "--keep-duplicates") == [DELETION]
    assert "--keep-duplicates" not in capfd.readouterr().err
    called(kit, tmp_path, marked, *others)
    assert "count them with --keep-duplicates" in capfd.readouterr().err
    rates = [own["duplicates"] for own in qc_of(tmp_path).values()]
    assert rates[0] == pytest.approx(90, abs=2)
    assert max(rates[1:]) < 10

    tables = [tmp_path / f"{number}.tsv" for number in range(7)]
    for bam, table in zip([marked, *others], tables, strict=True):
        run("bam-counts", bam, "--targets", kit / "kit.bed", "-o", table)
    run("cnvlet", "exome", "-o", tmp_path / "out", *(f"--counts={table}" for table in tables))
    assert "count them with --keep-duplicates" in capfd.readouterr().err
    assert [own["duplicates"] for own in qc_of(tmp_path).values()] == rates


def test_targets_that_miss_the_reads_are_blamed(kit, tmp_path, refuse):
    cut = [rewritten(bam, tmp_path, lambda read: None if read.reference_id else read) for bam in bams(kit)]
    (tmp_path / "other.bed").write_text("".join(f"chr2\t{at}\t{at + 300}\n" for at in range(1000, 9000, 1000)))
    message = refuse(*recipe(kit, tmp_path, *cut, targets=tmp_path / "other.bed"))
    assert "failed QC (too few reads)" in message
    assert "Check that the targets are this kit's" in message

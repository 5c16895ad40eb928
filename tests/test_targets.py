"""Counting reads on capture targets, and the exome recipe from reads."""

from itertools import pairwise

import numpy as np
import pysam
import pytest
from support import frame_of, make_reference, passing, program, real_data, run, shell

from cnvlet.shared.reads import sources
from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library

CLEAN = "chr1\t1000\t1300\ta,b\nchr1\t1300\t1400\tc\nchr2\t5000\t5200\td\n"


def counted(bam, tmp_path, text, *options):
    (tmp_path / "targets").write_bytes(text.encode())
    run("bam-counts", bam, "--targets", tmp_path / "targets", "-o", tmp_path / "counts", *options)
    return frame_of(tmp_path / "counts")


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("--exclude-flags", "0x604", "--min-mapq", "1"), "-q 1"),
        (("--exclude-flags", "0x604", "--min-mapq", "30", "--keep-duplicates"), "-q 30 -D"),
    ],
)
def test_counts_equal_bedtools_multicov(sample, tmp_path, ours, theirs):
    program("bedtools")
    random = np.random.default_rng(1)
    for bam, contig, first in ((real_data("hg002-quiet/HG002.bam"), None, 10_000_000), (sample.bam, "chr1", 100_000)):
        with pysam.AlignmentFile(str(bam)) as reads:
            contig = contig or next(reads).reference_name
        edges = first + np.cumsum(random.integers(1, 300, 600))
        text = "".join(f"{contig}\t{a}\t{b}\n" for a, b in pairwise(edges) if random.random() < 0.7)
        counts = counted(bam, tmp_path, text, *ours)["count"].to_list()
        lines = shell(f"bedtools multicov {theirs} -bams {bam} -bed targets", tmp_path).stdout.splitlines()
        assert counts == [int(line.split()[3]) for line in lines]
        assert sum(counts) > 10_000


@pytest.mark.parametrize(
    "text",
    [
        'browser position chr1:1-9\r\ntrack name="kit v2"\r\n2\t5000\t5200\td\r\n1\t1300\t1400\tc\r\n'
        "1\t1100\t1300\tb\r\n1\t1000\t1200\ta\r\n1\t1000\t1200\ta\r\nchr9\t1\t90\tx\r\n",
        "@HD\tVN:1.6\n@SQ\tSN:chr1\tLN:900000\nchr1\t1001\t1300\t+\ta,b\nchr1\t1301\t1400\t-\tc\nchr2\t5001\t5200\t+\td\n",
        "chr1:1,001-1,300 a,b\nchr1:1301-1400 c\nchr2:5001-5200 d\n",
        "Chr;Start;End;Name\r\nchr1;1000;1300;a,b\r\nchr1;1300;1400;c\r\nchr2;5000;5200;d\r\n;;;\r\n",
        '"chr1","1000","1300","a,b"\nchr1,1300,1400,c\n"chr2"\t"5000"\t"5200"\t"d"\n',
        "\ufeffChr\tStart\tEnd\tName\n" + CLEAN,
    ],
)
def test_target_files_as_vendors_send_them(sample, tmp_path, text):
    assert counted(sample.bam, tmp_path, text).equals(counted(sample.bam, tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("track name=x\n", "holds no targets"),
        ("chr1\t1001\t1300\t+\ta\n", "line 1: this looks like an interval list"),
        ("chr1\t50\t50\n", "line 1: the target has no length"),
        ("@SQ\tSN:chr1\tLN:12345\nchr1\t1001\t1300\t+\ta\n", "different references"),
        ("chr2\t700000\t700100\n", "600,000 bp long"),
    ],
)
def test_bad_target_files(sample, tmp_path, refuse, text, message):
    (tmp_path / "targets").write_text(text)
    assert message in refuse("bam-counts", sample.bam, "--targets", tmp_path / "targets")


def test_a_small_panel_goes_through_the_index_to_the_same_counts(sample, tmp_path, monkeypatch):
    program("samtools")
    with monkeypatch.context() as patched:
        patched.setattr(sources, "inflated_batches", None)
        by_index = counted(sample.bam, tmp_path, CLEAN, "-r", sample.fasta)
    gc = np.isin(sample.individual.reference["chr2"][5000:5200], list(b"GC")).mean()
    assert by_index["gc"][2] == pytest.approx(gc)
    shell(
        f"cp {sample.fasta} ref.fa; samtools view -C -T ref.fa --write-index -o a.cram {sample.bam}\n"
        f"cat {sample.bam} | bam-counts --targets targets -r ref.fa | cmp - counts\n"
        "bam-counts a.cram --targets targets -r ref.fa | cmp - counts",
        tmp_path,
    )


def test_the_recipe_and_the_pipe_from_reads(tmp_path):
    reference, names = make_reference({"1": 90_000, "2": 60_000}), [f"s{number}" for number in range(8)]
    write_fasta(reference, tmp_path / "ref.fa")
    exons = [(contig, start) for contig, bases in reference.items() for start in range(2000, len(bases) - 2000, 1500)]
    (tmp_path / "kit.bed").write_text("".join(f"{contig}\t{at}\t{at + 300}\tGENE{contig}\n" for contig, at in exons))
    variants = {"s0": [Variant(Change.DELETION, "1", 10_500, 11_800)]}
    variants["s1"] = variants["s2"] = [Variant(Change.TANDEM_DUPLICATION, "2", 19_500, 27_000)]
    for seed, name in enumerate(names):
        library = Library(depth=150, best_gc=0.4 + 0.015 * seed)
        write_bam(Individual(reference, variants.get(name, [])), [library], tmp_path / f"{name}.bam", name, seed)
    (tmp_path / "ped").write_text("f s1 s3 s2 2\n")
    shell(
        "cnvlet exome -r ref.fa --targets kit.bed --genes kit.bed --ped ped -o out s?.bam\n"
        "for bam in s?.bam; do bam-counts $bam --targets kit.bed -r ref.fa > $bam.tsv; done\n"
        "panel-normalize s?.bam.tsv --ped ped --poor-targets poor | tee depth | hmm-call --model canoes > calls.bed\n"
        "genotype-calls -r ref.fa --pass-only --genes kit.bed --ped ped calls.bed depth -o calls.vcf.gz\n"
        "cnv-report calls.bed --depth depth --qc qc > report.html\n"
        "cmp calls.vcf.gz out/calls.vcf.gz; cmp poor out/poor-targets.tsv; cmp qc out/qc_mqc.json\n"
        "cmp <(cut -f 1-19 calls.bed) <(cut -f 1-19 out/calls.bed)",
        tmp_path,
    )
    assert [
        (c.sample, c.cn, c.start, c.end, c.extra["inheritance"]) for c in passing(tmp_path / "out" / "calls.bed")
    ] == [
        ("s0", 1, 11_000, 11_300, "."),
        ("s1", 3, 20_000, 26_300, "maternal"),
        ("s2", 3, 20_000, 26_300, "."),
    ]
    assert "s0\tGENE1\t.\tpartial\t7\t7\t" in (tmp_path / "out" / "calls.genes.tsv").read_text()

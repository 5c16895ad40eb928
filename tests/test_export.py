"""VCF, bedGraph and genes."""

import gzip
import json
import shutil

import pysam
import pytest
from support import frame_of, passing, program, run, shell

from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.vcf_output import genotype

# A gene on the minus strand with three exons, and one without exons.
EXONS = [(130_000, 130_100), (131_000, 131_200), (140_000, 140_300)]
GTF = "".join(
    f'1\tx\texon\t{start + 1}\t{end}\t.\t-\t.\tgene_id "G1"; transcript_id "T1"; gene_name "ABC1";\n'
    for start, end in EXONS
) + '1\tx\tgene\t285001\t286000\t.\t+\t.\tgene_id "G2"; gene_name "XYZ";\n'  # fmt: skip
GFF = (
    "##gff-version 3\n1\tx\tgene\t130001\t140300\t.\t-\t.\tID=gene:G1;Name=ABC1\n"
    "1\tx\tmRNA\t130001\t140300\t.\t-\t.\tID=T1;Parent=gene:G1\n"
    + "".join(f"1\tx\texon\t{start + 1}\t{end}\t.\t-\t.\tParent=T1\n" for start, end in EXONS)
    + "1\tx\tncRNA_gene\t285001\t286000\t.\t+\t.\tID=gene:G2;Name=XYZ\n##FASTA\n>1\nACGT\n"
)
BED12 = "chr1\t130000\t140300\tABC1\t0\t-\t0\t0\t0\t3\t100,200,300,\t0,1000,10000,\nchr1\t285000\t286000\tXYZ\n"
BED6 = "track x\n" + "".join(f"chr1\t{s}\t{e}\tABC1\t0\t-\n" for s, e in EXONS) + "chr1\t285000\t286000\tXYZ\n"


def records(path):
    with pysam.VariantFile(str(path)) as vcf:
        return list(vcf)


def test_the_vcf_says_what_the_table_says(sample):
    found = [record for record in records(sample.out / "calls.vcf.gz") if "PASS" in record.filter]
    for record, call in zip(found, passing(sample.out / "calls.bed"), strict=True):
        assert (record.chrom, record.pos, record.stop, record.alts) == (
            call.chrom,
            call.start,
            call.end,
            (f"<{call.type}>",),
        )
        assert record.ref == chr(sample.individual.reference[call.chrom][call.start - 1])
        assert record.info["SVLEN"] == (call.size if call.type == "DUP" else -call.size,)
        assert (record.info["CIPOS"], record.info["SVCLAIM"]) == (call.start_ci, call.claim)
        assert ("IMPRECISE" in record.info) == (call.claim == "D")
        assert record.samples["simulated"]["CN"] == call.cn


@pytest.mark.parametrize(
    ("kind", "cn", "expected", "written"),
    [("DEL", 0, 2, "1/1"), ("DEL", 1, 2, "0/1"), ("DUP", 3, 2, "0/1"), ("DUP", 4, 2, "./1"), ("DEL", 0, 1, "1"),
     ("DUP", 3, 1, "1"), ("DEL", 2, 3, "0/0/1"), ("DEL", None, None, "./1")],
)  # fmt: skip
def test_a_carriers_genotype_holds_a_one(kind, cn, expected, written):
    assert genotype(Call("1", 5, 9, kind, cn, expected_cn=expected)) == written


def test_bcftools_and_truvari_read_it_without_complaint(sample, tmp_path):
    program("bcftools"), program("truvari")
    vcf = sample.out / "calls.vcf.gz"
    shutil.copy(sample.fasta, tmp_path / "ref.fa")
    checked = shell(f"bcftools view -Ob {vcf} chr1 | bcftools norm -c e -f ref.fa | bcftools view -H | wc -l", tmp_path)
    assert int(checked.stdout) >= 8
    assert [line for line in checked.stderr.splitlines() if not line.startswith("Lines")] == []
    (tmp_path / "truth").write_text(
        "".join(f"{c.chrom}\t{c.start}\t{c.end}\t{c.type}\n" for c in sample.individual.truth())
    )
    run(
        "export-calls",
        tmp_path / "truth",
        "-r",
        sample.fasta,
        "-o",
        tmp_path / "t.vcf.gz",
        "--index",
        tmp_path / "t.vcf.gz.tbi",
    )
    bench = shell(f"truvari bench -b t.vcf.gz -c {vcf} -o bench --passonly --sizemax -1 --pctseq 0 -r 1000", tmp_path)
    assert "WARN" not in bench.stderr
    assert "[W::" not in bench.stderr
    assert json.loads((tmp_path / "bench" / "summary.json").read_text())["f1"] == 1


def test_edges_of_contigs_and_long_contigs(tmp_path):
    (tmp_path / "calls").write_text(
        "##table=calls\n##contig=big,900000000\n#chrom\tstart\tend\ttype\tstart_ci\tend_ci\n"
        "big\t899999000\t900000000\tDUP\t-50,50\t-50,50\nbig\t0\t500\tDEL\t-50,50\t-50,50\n"
    )
    run("export-calls", tmp_path / "calls", "-o", tmp_path / "a.vcf.gz", "--index", tmp_path / "a.vcf.gz.csi")
    first, last = records(tmp_path / "a.vcf.gz")
    assert (first.pos, first.stop, first.ref, first.info["SVLEN"], first.info["CIPOS"]) == (
        1,
        500,
        "N",
        (-499,),
        (0, 50),
    )
    assert last.info["CIEND"] == (-50, 0)
    with pysam.VariantFile(str(tmp_path / "a.vcf.gz")) as vcf:
        assert [record.pos for record in vcf.fetch("big", 800_000_000)] == [899_999_000]


def test_no_calls_make_a_valid_vcf(sample, tmp_path):
    shell(f"grep '^#' {sample.out}/calls.bed | export-calls -o a.vcf.gz --index a.vcf.gz.tbi", tmp_path)
    assert records(tmp_path / "a.vcf.gz") == []


@pytest.mark.parametrize("text", [GTF, GFF, BED12, BED6], ids=["gtf", "gff3", "bed12", "bed6"])
def test_genes_and_exons(sample, tmp_path, text):
    (tmp_path / "genes.dat").write_bytes(gzip.compress(text.encode()))
    genes = ("--genes", tmp_path / "genes.dat", "--gene-table", tmp_path / "table")
    run("export-calls", sample.out / "calls.bed", *genes, "-o", tmp_path / "a.vcf")
    rows = [line.split("\t") for line in (tmp_path / "table").read_text().splitlines()[1:]]
    assert [(row[1], row[8], *row[10:]) for row in rows] == [
        ("130411", "ABC1", "partial", "2", "2", "3"),
        ("280777", "XYZ", "whole", ".", ".", "."),
    ]
    (record,) = [record for record in records(tmp_path / "a.vcf") if "EXONS" in record.info]
    assert record.info["GENES"] == ("ABC1",)
    assert record.info["EXONS"][0].endswith("|2|3")


def test_exons_are_half_open_and_counted_from_the_five_prime_end(tmp_path):
    (tmp_path / "genes").write_text(GTF)
    (tmp_path / "calls").write_text("1\t130099\t131001\tDEL\n1\t130100\t131000\tDEL\n1\t140300\t150000\tDEL\n")
    run("export-calls", tmp_path / "calls", "--genes", tmp_path / "genes", "-o", tmp_path / "a.vcf")
    found = [(record.info.get("GENES"), record.info.get("EXONS")) for record in records(tmp_path / "a.vcf")]
    assert found == [(("ABC1",), ("ABC1|T1|2-3|3",)), (("ABC1",), None), (None, None)]


def test_names_stay_text(tmp_path):
    (tmp_path / "calls").write_text('#chrom\tstart\tend\ttype\tsample\n1\t10\t500\tDEL\t=cmd "x"; <b>\n')
    (tmp_path / "genes").write_text("1\t20\t30\t=A1;B=2, C\n")
    genes = ("--genes", tmp_path / "genes", "--gene-table", tmp_path / "table")
    run("export-calls", tmp_path / "calls", *genes, "-o", tmp_path / "a.vcf")
    (record,) = records(tmp_path / "a.vcf")
    assert (list(record.samples), record.info["GENES"]) == (['=cmd "x"; <b>'], ("%3DA1%3BB%3D2%2C%20C",))
    assert frame_of(tmp_path / "table").select("sample", "gene").row(0) == ('\'=cmd "x"; <b>', "'=A1;B=2, C")


def test_bedgraph_of_calls_has_no_overlaps(tmp_path):
    (tmp_path / "calls").write_text(
        "#chrom\tstart\tend\ttype\tcn\tfilter\n1\t0\t100\tDEL\t1\tPASS\n1\t20\t30\tDEL\t0\tPASS\n"
        "1\t200\t300\tDUP\t3\tPASS\n1\t400\t500\tDUP\t3\tLowQual\n"
    )
    run("export-calls", tmp_path / "calls", "--bedgraph", tmp_path / "graph", "-o", tmp_path / "a.vcf")
    assert (tmp_path / "graph").read_text() == "1\t0\t20\t1\n1\t20\t30\t0\n1\t30\t100\t1\n1\t200\t300\t3\n"


def test_bedgraph_of_depth(sample, tmp_path):
    options = ("--bedgraph", tmp_path / "graph", "--depth", sample.out / "depth.tsv")
    run("export-calls", sample.out / "calls.bed", *options, "-o", tmp_path / "a.vcf")
    rows = [line.split("\t") for line in (tmp_path / "graph").read_text().splitlines()]
    deleted = [float(value) for contig, start, _, value in rows if contig == "chr1" and 730_000 <= int(start) < 800_000]
    assert sum(deleted) / 700 == pytest.approx(1, abs=0.05)
    assert not any(contig == "chr1" and start == "450000" for contig, start, *_ in rows)


def test_our_own_vcf_reads_back(sample):
    def essence(path):
        return [(c.start, c.end, c.cn, c.qual, c.claim, c.expected_cn, c.start_ci) for c in passing(path)]

    assert essence(sample.out / "calls.vcf.gz") == essence(sample.out / "calls.bed")


def test_a_vcfs_records_belong_to_their_carriers(tmp_path):
    lines = ["##fileformat=VCFv4.2", "##contig=<ID=1>", '##INFO=<ID=END,Number=1,Type=Integer,Description="">']
    lines += [
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="">',
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb",
    ]
    for position, genotypes in ((100, "0/0\t./1"), (200, "0/1\t1/1"), (300, "0/0\t0/0")):
        lines += [f"1\t{position}\t.\tN\t<DEL>\t.\t.\tEND=900\tGT\t{genotypes}"]
    (tmp_path / "a.vcf").write_text("\n".join([*lines, ""]))
    assert [(call.start, call.sample) for call in passing(tmp_path / "a.vcf")] == [(100, "b"), (200, "a"), (200, "b")]

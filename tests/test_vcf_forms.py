"""The forms that VCF 4.2 to 4.4 allow, read and written."""

import pysam
import pytest
from support import frame_of, passing, run

from cnvlet.shared.formats.snvs import read_het_snvs

INFO = {"END": "1,Type=Integer", "SVLEN": "A,Type=Integer", "SVTYPE": "1,Type=String", "SVCLAIM": "A,Type=String"}
INFO |= {"CIPOS": ".,Type=Integer", "CN": "A,Type=Float"}
DECLARED = "".join(f'##INFO=<ID={key},Number={kind},Description="">\n' for key, kind in INFO.items())
DECLARED += '##FORMAT=<ID=CN,Number=1,Type=Float,Description="">\n'
BASES = "ACGT" * 25


def vcf(tmp_path, records, declared=DECLARED, version="4.4", samples="s"):
    text = (
        f"##fileformat=VCFv{version}\n##contig=<ID=1,length=50000>\n{declared}"
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="">\n'
        f"#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT {samples}\n{records}\n"
    )
    (tmp_path / "in.vcf").write_text(text.replace(" ", "\t"))
    return tmp_path / "in.vcf"


@pytest.mark.parametrize("declared", [DECLARED, ""], ids=["declared", "undeclared"])
@pytest.mark.parametrize(
    ("record", "calls"),
    [
        ("100 . A <DEL> . . SVLEN=200 GT 0/1", [(100, 300, "DEL", 1)]),
        ("100 . A <DEL:ME> inf . SVLEN=-200 GT |1|1\n", [(100, 300, "DEL", 0)]),
        ("100 . A <DEL> . . CIEND=0,9;END=300;SVLEN=-201 GT 0/1", [(100, 300, "DEL", 1)]),
        ("0 . N <DEL> . . END=300 GT 0/1", [(0, 300, "DEL", 1)]),
        ("1 . N <DEL> . . END=1;SVLEN=0 GT 0/1", [(0, 1, "DEL", 1)]),
        ("100 . A <DUP:TANDEM> . . SVLEN=200 GT:CN ./1:4", [(100, 300, "DUP", 4)]),
        ("100 . A <DEL>,<DUP> . . END=300;SVLEN=60,200 GT 1/2", [(100, 160, "DEL", 1), (100, 300, "DUP", None)]),
        ("100 . A <DEL>,<DUP> . . SVLEN=200,200 GT:CN 1/2:2", []),
        ("100 . A <CNV> . . SVLEN=200 GT:CN .:3", [(100, 300, "DUP", 3)]),
        ("100 . A <CNV>,<CNV> . . SVLEN=200,200;CN=2,3 GT 1/2", [(100, 300, "DUP", 5)]),
        ("100 . A <CNV:TR> . . SVLEN=30;CN=3 GT:CN 0/1:4", []),
        ("100 . A <CN0>,<CN2> . . END=300;SVTYPE=DUP GT 0/1", [(100, 300, "DEL", 1)]),
        ("100 . A <CN0>,<CN3> . . END=300;SVTYPE=CNV GT 0/2", [(100, 300, "DUP", 4)]),
        ("100 . A <CN0>,<CN2> . . END=300;SVTYPE=CNV GT 1/2", []),
        ("100 . A <DEL>,<INV> . . END=300;SVTYPE=DEL GT 0/2", []),
        (f"100 . t{BASES.lower()} t . . . GT 0/1", [(100, 200, "DEL", 1)]),
        (f"100 . TT{BASES} TT . . . GT 0/1", [(101, 201, "DEL", 1)]),
        (f"1 . {BASES}G G . . . GT 0/1", [(0, 100, "DEL", 1)]),
        (f"100 . T{BASES} T{BASES[:-4]} . . . GT 0/1", []),
    ],
)
def test_places_and_copies(tmp_path, declared, record, calls):
    assert [(c.start, c.end, c.type, c.cn) for c in passing(vcf(tmp_path, f"1 {record}", declared))] == calls


def test_values_for_each_allele(tmp_path):
    path = vcf(tmp_path, "1 100 . A <DEL>,<DUP> . . SVLEN=60,200;SVCLAIM=D,DJ;CIPOS=-1,2,-8,9 GT 1/2")
    assert [(call.claim, call.start_ci) for call in passing(path)] == [("D", (-1, 2)), ("DJ", (-8, 9))]


def test_before_4_4_cn_in_info_is_not_an_alleles(tmp_path):
    path = vcf(tmp_path, "1 100 . A <CNV> . . END=300;CN=1 GT:CN 0/1:1", version="4.2")
    assert [(call.type, call.cn) for call in passing(path)] == [("DEL", 1)]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("100 . A <DEL> . . . GT 0/1", "record at 1:100: <DEL> has no SVLEN"),
        ("100 . A <DEL> . . END=50 GT 0/1", "record at 1:100: <DEL> has no SVLEN"),
        (f"100 . A <DEL> . . END={2**40} GT 0/1", "2,147,483,647"),
        (f"{2**40} . A <DEL> . . SVLEN=9 GT 0/1", "2,147,483,647"),
        (f"{10**30} . A <DEL> . . SVLEN=9 GT 0/1", "record 1: this is no valid VCF"),
        ("100 . A <DEL> . . END=300", "record 1: this is no valid VCF"),
    ],
)
def test_a_record_that_cannot_be_placed_is_not_just_left_out(tmp_path, refuse, record, message):
    assert message in refuse("export-calls", vcf(tmp_path, f"1 {record}"))


def test_only_snvs_of_the_first_allele_count_as_heterozygous(tmp_path):
    rows = ["A C 0/1", "A G 1|0", "A C,G 0/2", "A C,G 1/2", "A AT,G 0/1", "A T,<*> 0/1", "A C 1/1"]
    records = ("1 {} . {} {} . . . GT 0/1 {}".format(at, *row.split()) for at, row in enumerate(rows, 1))
    found, _ = read_het_snvs(str(vcf(tmp_path, "\n".join(records), samples="other s")), "s")
    assert [(at + 1, chr(alt)) for at, _, alt in found["1"].tolist()] == [(1, "C"), (2, "G"), (6, "T")]


def test_filters_are_written_legally_and_read_back(tmp_path):
    (tmp_path / "calls").write_text("chrom\tstart\tend\ttype\tfilter\nHLA-A*01:01\t5\t90\tDEL\t0;low 5%;0\n")
    run("export-calls", tmp_path / "calls", "-o", tmp_path / "a.vcf")
    run("export-calls", tmp_path / "a.vcf", "-o", tmp_path / "b.vcf")
    with pysam.VariantFile(str(tmp_path / "b.vcf")) as file:
        assert [(own.chrom, list(own.filter)) for own in file] == [("HLA-A*01:01", ["%30", "low%205%25"])]


def test_a_contig_that_vcf_cannot_name(tmp_path, refuse):
    header = "##table=calls\n##contig=1,900\n##contig=a,b>,900\n"
    (tmp_path / "calls").write_text(f"{header}1\t5\t90\tDEL\n")
    run("export-calls", tmp_path / "calls", "-o", tmp_path / "a.vcf")
    with pysam.VariantFile(str(tmp_path / "a.vcf")) as file:
        assert list(file.header.contigs) == ["1"]
    (tmp_path / "calls").write_text(f"{header}a,b>\t5\t90\tDEL\n")
    assert "VCF does not allow its name" in refuse("export-calls", tmp_path / "calls")


def test_samples_without_a_call_count_in_their_group(tmp_path):
    (tmp_path / "case").write_text("1\t100\t900\tDEL\n")
    controls = vcf(tmp_path, "1 100 . A <DEL> . . END=900 GT 0/1 0/0 0/0 0/0", samples="a b c d")
    run("cnv-regions", "--cases", tmp_path / "case", "--controls", controls, "--min-cases", 1, "-o", tmp_path / "out")
    assert frame_of(tmp_path / "out")["control_frequency"].to_list() == [0.25]

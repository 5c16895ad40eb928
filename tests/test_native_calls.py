"""Other callers' files. Each states a deletion of [1000, 3000) and a duplication of [8000, 12000)."""

import pytest
from support import passing, real_data

from cnvlet.shared.formats.call_files import read_calls

VCF = """##fileformat=VCFv4.2
##contig=<ID=1,length=50000>
##INFO=<ID=END,Number=1,Type=Integer,Description="">
##INFO=<ID=SVTYPE,Number=1,Type=String,Description="">
##INFO=<ID=CIPOS,Number=2,Type=Integer,Description="">
##INFO=<ID=CIPOS95,Number=1,Type=Integer,Description="">
##INFO=<ID=CIEND95,Number=1,Type=Integer,Description="">
##INFO=<ID=SR,Number=1,Type=Integer,Description="">
##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=CN,Number=1,Type=Integer,Description="">
##FORMAT=<ID=FT,Number=1,Type=String,Description="">
##FORMAT=<ID=PR,Number=.,Type=Integer,Description="">
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT s
"""
SEEKSV = (
    "@left_chr left_pos left_strand left_clips right_chr right_pos right_strand right_clips homology pairs svtype\n"
)
FILES = {
    "cnvnator": """deletion 1:1001-3000 2000 0.48 1e-9 1e-5 1 1 0.01
duplication 1:8001-12000 4000 1.52 0 1e-5 1 1 0
deletion 1:20001-21000 1000 0.5 0.3 1 1 1 0
deletion 1:30001-31000 1000 0.5 1e-9 1 1 1 0.9
""",
    "cnvpytor": """deletion 1:1001-3000 2000 0.48 1e-9 1e-5 1 1 0.01 0 5000
duplication 1:8001-12000 4000 1.52 0 1e-5 1 1 0 0 5000
deletion 1:40001-50000 10000 0.0 0 0 0 0 -1 1 0
""",
    "lumpy": """1 990 1020 1 2980 3005 1 0.01 + - TYPE:DELETION IDS:1,6 STRANDS:+-,6 MAX:1:1000;1:3000
1 7990 8020 1 11980 12005 2 0.01 - + TYPE:DUPLICATION IDS:1,6 STRANDS:-+,6 MAX:1:8000;1:12000
1 190 220 1 480 505 3 0.01 + + TYPE:INVERSION IDS:1,6 STRANDS:++,6 MAX:1:200;1:500
""",
    "seeksv": SEEKSV + "1 1000 + 5 1 3001 + 6 2 9 DEL\n1 12000 + 5 1 8001 + 6 0 9 INS\n1 500 + 5 2 90 + 6 0 9 CTX\n",
    "xhmm": """SAMPLE CNV INTERVAL KB CHR MID_BP TARGETS NUM_TARG Q_EXACT Q_SOME
s DEL 1:1001-3000 2 1 2000 4..6 3 20 90
s DUP 1:8001-12000 4 1 10000 9..12 4 20 70
""",
    "cnvkit": """chromosome start end gene log2 probes
1 0 1000 - 0.02 5
1 1000 2000 - -9 5
1 2000 3000 - -4 5
1 8000 12000 - 0.55 5
X 0 90000 - -1.02 50
Y 0 9000 - -12 5
Y 9000 10000 - -5 5
""",
    "cnvkit call": """chromosome start end gene log2 cn
1 1000 3000 - -0.9 1
1 3000 8000 - -0.3 2
1 8000 12000 - 0.55 3
X 0 90000 - -1.02 1
""",
    "bed8": "1 1000 3000 DEL 0 + 1000 3000\n1 8000 12000 DUP 0 . 8000 12000\n1 20000 21000 INV 0 + 1 2\n",
    "headed": "chr start end svtype filter\n1 1000 3000 DEL pass\n1 8000 12000 DUP PASS\n1 50 50 INS PASS\n",
    "ours, cut": "1 1000 3000 DEL 1 50 PASS s 2\n1 4000 5000 DEL 1 5 LowQual s 2\n1 8000 12000 DUP 3 . PASS s 2\n",
    "manta": VCF
    + f"1 1000 a {'A' * 2001} A . PASS SVTYPE=DEL;END=3000 GT:PR 0/1:9,9\n"
    + "1 8000 b A <DUP:TANDEM> . PASS SVTYPE=DUP;END=12000 GT:PR 0/1:9,9\n",
    "bases alone": VCF + f"1 1000 a {'A' * 2001} A . PASS . GT 0/1\n1 5000 b AT A . PASS . GT 0/1\n"
    "1 8000 c A <DUP> . PASS END=12000 GT ./1\n",
    "delly cnv": VCF + "1 1000 a A <CNV> . PASS SVTYPE=CNV;END=3000 GT:CN ./.:1\n"
    "1 4000 b A <CNV> . PASS SVTYPE=CNV;END=6000 GT:CN ./.:2\n"
    "1 8000 c A <CNV> . PASS SVTYPE=CNV;END=12000 GT:CN ./.:4\n",
}


def save(tmp_path, text, newline="\n", mark=""):
    (tmp_path / "calls").write_text(mark + text.replace(" ", "\t"), newline=newline)
    return str(tmp_path / "calls")


@pytest.mark.parametrize("caller", FILES)
@pytest.mark.parametrize("saved", [{}, {"newline": "\r\n", "mark": "\ufeff"}])
def test_each_callers_coordinates(tmp_path, caller, saved):
    calls = passing(save(tmp_path, FILES[caller], **saved))
    assert [(c.chrom, c.start, c.end, c.type) for c in calls] == [("1", 1000, 3000, "DEL"), ("1", 8000, 12000, "DUP")]


@pytest.mark.parametrize(
    ("caller", "copies"), [("cnvnator", [1, 3]), ("cnvkit call", [1, 3]), ("delly cnv", [1, 4]), ("cnvkit", [None] * 2)]
)
def test_copy_numbers(tmp_path, caller, copies):
    assert [call.cn for call in passing(save(tmp_path, FILES[caller]))] == copies


def test_cnvkit_judges_a_males_x_by_its_own_level(tmp_path):
    calls = passing(save(tmp_path, FILES["cnvkit call"] + "X 90000 95000 - 0.01 2\n"))
    assert (calls[-1].chrom, calls[-1].type, calls[-1].cn, calls[-1].expected_cn) == ("X", "DUP", 2, 1)


@pytest.mark.parametrize(
    ("info", "interval"),
    [
        ("", None), (";SR=9", (0, 0)), (";SR=9;IMPRECISE", None), (";CIPOS=-5,9", (-5, 9)), (";CIPOS95=7", (-7, 7)),
        (";CIPOS95=0;CIEND95=0;SR=0", None),
    ],
)  # fmt: skip
def test_only_a_junction_is_exact_without_an_interval(tmp_path, info, interval):
    (call,) = read_calls(save(tmp_path, f"{VCF}1 1000 a A <DEL> . PASS END=3000{info} GT 0/1\n")).calls
    assert call.start_ci == interval


@pytest.mark.parametrize("caller", ["cnvnator", "lumpy", "seeksv", "xhmm", "cnvkit"])
def test_a_cut_row_is_refused_by_its_line(tmp_path, refuse, caller):
    text = FILES[caller] + FILES[caller].splitlines()[1][:12]
    assert f"line {len(text.splitlines())}: the file starts as" in refuse("merge-calls", save(tmp_path, text))


def test_real_lumpy_output():
    path = real_data("svtyper/lumpy.vcf")
    rows = [line.split("\t") for line in path.read_text().splitlines() if "SVTYPE=DEL" in line]
    deletions = [call for call in read_calls(str(path)).calls if call.type == "DEL"]
    assert [call.start for call in deletions] == [int(row[1]) for row in rows] != []


@pytest.mark.parametrize(
    ("alt", "samples", "carriers"),
    [
        ("<DEL>", "GT 0/1 1/1", [("s", "DEL", 1), ("t", "DEL", 0)]),
        ("<DEL>", "GT:CN ./.:2 ./.:1", [("t", "DEL", 1)]),
        ("<DEL>", "GT:CN ./.:2 ./.:2", []),
        ("<DUP>", "GT:CN 0/0:2 ./.:4", [("t", "DUP", 4)]),
        ("<DEL>,<DUP>", "GT:CN 0/1:1 0/2:3", [("s", "DEL", 1), ("t", "DUP", 3)]),
        ("<DEL>", "GT:FT 0/1:PASS 0/1:LowQual", [("s", "DEL", 1)]),
        ("<CNV>", "GT:CN 0:1 0/1:1", [("t", "DEL", 1)]),
    ],
)
def test_who_carries_what(tmp_path, alt, samples, carriers):
    calls = passing(save(tmp_path, f"{VCF[:-1]} t\n1 1000 a A {alt} . PASS END=3000 {samples}\n"))
    assert [(call.sample, call.type, call.cn) for call in calls] == carriers


def test_half_an_x_at_one_copy(tmp_path, refuse):
    text = "chromosome start end gene log2 cn\nX 0 90000 - -1 1\nX 90000 155000 - 0 2\n"
    assert [(c.type, c.end) for c in passing(save(tmp_path, text + "Y 0 9000 - -9 0\n"))] == [("DEL", 90000)]
    assert [(c.type, c.end) for c in passing(save(tmp_path, text + "Y 0 9000 - 0 1\n"))] == [("DUP", 155000)]
    assert "which is normal" in refuse("merge-calls", save(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("chromosome start end gene depth log2 weight\n1 0 1000 - 9 -1 1\n", "CNVkit's bins"),
        ("1 1000 a A <DEL> . PASS SVTYPE=DEL;END=3000\n", "without its header"),
    ],
)
def test_files_that_only_look_like_calls(tmp_path, refuse, text, cause):
    assert cause in refuse("merge-calls", save(tmp_path, text))

"""The check of the pipeline's sample sheet."""

import json
import runpy
import shlex

import pytest
from nextflow_modules import PIPELINE
from support import shell

from cnvlet.shared.errors import InputError

SCRIPT = PIPELINE / "bin" / "check_sheet.py"
check_sheet = runpy.run_path(str(SCRIPT))


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def checked(text, analysis="germline"):
        (tmp_path / "s.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return [check_sheet["describe"](sample) for sample in check_sheet["read_samples"]("s.csv", analysis)]

    return checked


@pytest.mark.parametrize("separator", ",;\t")
def test_a_sheet_as_a_spreadsheet_saves_it(check, separator):
    text = '\ufeffRun 7||||\r\nSample ID|BAM|Sex|Notes|\r\n 007 |a b.bam|f|"x|y"|\r\n||||\r\n1e5|b.bam|NA||\r\n'
    first, second = check(text.replace("|", separator))
    assert first["meta"] == {"id": "007", "quoted_name": "007", "sex": "XX"}
    assert first["files"] == [{"column": "reads", "path": "a b.bam", "line": 3}]
    assert (second["meta"], second["files"][0]["line"]) == ({"id": "1e5", "quoted_name": "1e5"}, 5)


def test_ids_are_plain_and_distinct_while_names_stay(check):
    names = ["a b", "A_B", "a_b_2", "../..", "样本", "$(x) it's"]
    samples = check("sample,reads\n" + "".join(f"{name},{n}.bam\n" for n, name in enumerate(names)))
    assert [own["meta"]["id"] for own in samples] == ["a_b", "A_B_2", "a_b_2_2", "sample", "sample_2", "x_it_s"]
    assert [shlex.split(own["meta"]["quoted_name"]) for own in samples] == [[name] for name in names]


def test_tumours_share_a_normal_and_give_it_their_sex(check):
    text = "sample;reads;normal;purity;ploidy;sex\nt1;1;n;0,6;3,2;male\nt2;2;n;45%;;\nn;3\n"
    one, two, normal = (own["meta"] for own in check(text, "somatic"))
    assert (one["purity"], one["ploidy"], two["purity"], normal["sex"]) == ("0.6", "3.2", "0.45", "XY")


def test_a_sample_has_a_row_for_each_file_of_calls(check):
    (sample,) = check("sample,reads,calls\na,a.bam,x.vcf\na,a.bam,y.bed\n", "judge")
    assert [(own["path"], own["line"]) for own in sample["files"]] == [("a.bam", 2), ("x.vcf", 2), ("y.bed", 3)]


@pytest.mark.parametrize(
    ("analysis", "text", "message"),
    [
        ("germline", "", ": no heading row names the columns sample, reads. Add"),
        ("germline", "sample,reads\n", ": it has a heading but no rows. Give"),
        ("germline", b"PK\x03\x04\xff", ": this is a spreadsheet's own format. Save it as CSV"),
        ("germline", b"sample,reads\n\xe9,a\n", ": this is not UTF-8 text. Save"),
        ("germline", "sample,reads\na,a\nb,\n", ", line 3: the reads is missing. Fill"),
        ("germline", "sample,reads\na,a\n\na,b\n", ", line 4: sample 'a' is on line 2 too. Give"),
        ("germline", "sample,reads\na,a\nb,a\n", ", line 3: these reads are those of 'a' too. Give"),
        ("germline", 'sample,reads\n"a,b",a\n', ", line 2: a sample cannot be called 'a,b'. Drop"),
        ("germline", 'sample,reads\n"a\nb",a\n', ", line 2: sample is 'a\\nb', with a character"),
        ("germline", "sample,reads,sex\na,a,1\n", ", line 2: sex is '1'. Write"),
        ("germline", "sample,reads,normal\na,a,b\n", ", line 2: the germline analysis takes no normal"),
        ("exome", "sample,reads,sex\na,a,XX\n", ", line 2: the exome analysis takes no sex"),
        ("somatic", "sample,reads,Normall\na,a,b\n", ": no column is called 'Normall'. Rename it, to 'normal'"),
        ("somatic", "sample,reads,normal\na,a,b\n", ", line 2: the normal 'b' has no row; the samples are a. Add"),
        ("somatic", "sample,reads,normal\na,a,a\n", ", line 2: 'a' is a normal on line 2, but normal is for"),
        ("somatic", "sample,reads,normal,snvs\na,a,b,\nb,b,,v\n", ", line 3: 'b' is a normal on line 2, but snvs"),
        ("somatic", "sample,reads,normal,sex\na,a,b,F\nb,b,,M\n", ", line 2: the sex is not that of the normal"),
        ("somatic", "sample,reads,purity\na,a,60\n", ", line 2: purity is '60'. Write a number from 0.01 to 1"),
        ("somatic", "sample,reads,ploidy\na,a,$(x)\n", ", line 2: ploidy is '$(x)'. Write"),
        ("judge", "sample,reads\na,a\n", ": no row names calls to judge. Add"),
        ("judge", "sample,reads,calls\na,a,x\na,b,y\n", ", line 3: sample 'a' is on line 2 too. Let its rows"),
    ],
)
def test_a_mistake_is_named_with_its_place_and_remedy(check, analysis, text, message):
    with pytest.raises(InputError) as refusal:
        check(text, analysis)
    assert str(refusal.value).startswith(f"s.csv{message}")


@pytest.mark.parametrize("analysis", check_sheet["OPTIONAL"])
def test_the_test_profiles_sheets_are_valid(check, analysis):
    assert len(check((PIPELINE / "assets" / "test" / f"{analysis}.csv").read_text(), analysis)) > 1


def test_the_script_prints_the_samples_or_one_message(tmp_path):
    command = f"{shlex.quote(str(SCRIPT))} --analysis germline --sheet s.csv"
    (tmp_path / "s.csv").write_text("sample,reads\na,a.bam\n")
    assert json.loads(shell(command, tmp_path).stdout)[0]["name"] == "a"
    (tmp_path / "s.csv").write_text("sample,reads\n,a.bam\n")
    done = shell(command, tmp_path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "error: s.csv, line 2: the sample is missing. Fill it in, or remove the row.\n"

"""The tables between the tools."""

import gzip
import io
from dataclasses import replace

import pytest
from support import frame_of, passing, program, run, shell

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.bed import read_regions
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls_table import write_calls
from cnvlet.shared.formats.table_io import read_table, write_table

SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("saved", [bytes, *SAVED_AS.values()], ids=["plain", *SAVED_AS])
@pytest.mark.parametrize("kind", ["counts", "depth", "evidence", "calls"])
def test_tables_read_back_exactly(sample, tmp_path, kind, saved):
    original = (sample.out / ("calls.bed" if kind == "calls" else f"{kind}.tsv")).read_bytes()
    (tmp_path / "table.dat").write_bytes(saved(original))
    path, again = str(tmp_path / "table.dat"), io.BytesIO()
    write_calls(read_calls(path), again) if kind == "calls" else write_table(read_table(path, kind), again)
    assert again.getvalue() == original


@pytest.mark.parametrize("kind", ["counts", "depth", "evidence"])
def test_a_table_cut_anywhere_is_an_error(sample, tmp_path, kind):
    data = (sample.out / f"{kind}.tsv").read_bytes()
    last_line, first_row = data.rindex(b"\n", 0, -1) + 1, data.index(b"\nchr1") + 1
    for end in (0, 20, 15, first_row, len(data) // 2, last_line, len(data) - 2, len(data) - 1):
        (tmp_path / "cut").write_bytes(data[:end])
        with pytest.raises(InputError, match="cut short"):
            read_table(str(tmp_path / "cut"), kind)
    (tmp_path / "cut").write_bytes(gzip.compress(data)[:-100])
    with pytest.raises(InputError, match="cut short"):
        read_table(str(tmp_path / "cut"), kind)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [(3, "many", "count value"), (3, "-1", "count value"), (11, "nan", "expected value"), (1, "5", "out of order"),
     (0, "chr9", "no ##contig line"), (11, "1\t2", "needs 12 columns")],
)  # fmt: skip
def test_a_bad_row_is_named(refuse, sample, tmp_path, column, value, cause):
    lines = (sample.out / "depth.tsv").read_text().splitlines()
    fields = lines[99].split("\t")
    fields[column] = value
    lines[99] = "\t".join(fields)
    (tmp_path / "depth").write_text("\n".join([*lines, ""]))
    message = refuse("hmm-call", tmp_path / "depth")
    assert "depth, line 100: " in message
    assert cause in message


def test_the_wrong_kind_or_a_newer_version_is_refused(refuse, sample, tmp_path):
    assert "this is a counts table. Give the depth table" in refuse("hmm-call", sample.out / "counts.tsv")
    assert "this is a depth table. Give the calls table" in refuse("export-calls", sample.out / "depth.tsv")
    (tmp_path / "depth").write_text((sample.out / "depth.tsv").read_text().replace("##version=1", "##version=2"))
    assert "newer cnvlet" in refuse("hmm-call", tmp_path / "depth")


def test_unknown_columns_pass_through(sample, tmp_path):
    add_column = """awk 'BEGIN {OFS="\\t"} /^##/ {print; next} /^#/ {print $0, "note"; next} {print $0, "00" NR}' """
    shell(f"{add_column} {sample.out}/counts.tsv > counts; {add_column} {sample.out}/depth-calls.bed > calls", tmp_path)
    run("gc-normalize", tmp_path / "counts", "-r", sample.fasta, "-o", tmp_path / "depth")
    assert "\t00100\t" in (tmp_path / "depth").read_text()
    assert frame_of(tmp_path / "depth").drop("note").equals(frame_of(sample.out / "depth.tsv"))
    tables = ("--evidence", sample.out / "evidence.tsv", "--depth", tmp_path / "depth")
    run("pem-refine", tmp_path / "calls", *tables, "-o", tmp_path / "refined")
    notes = {call.extra["note"] for call in passing(tmp_path / "refined")}
    assert notes >= {call.extra["note"] for call in passing(tmp_path / "calls")}


def test_calls_may_be_filtered_even_of_their_header(sample, tmp_path):
    shell(f"""awk '$4 == "DUP"' {sample.out}/calls.bed > duplications""", tmp_path)
    kept, every = (
        [replace(c, extra={}) for c in passing(own)] for own in (tmp_path / "duplications", sample.out / "calls.bed")
    )
    assert kept == [call for call in every if call.type == "DUP"]


def test_bedtools_and_tabix_take_the_tables_as_they_are(sample, tmp_path):
    program("bedtools"), program("tabix")
    for name in ("counts.tsv", "depth.tsv", "evidence.tsv", "calls.bed"):
        done = shell(
            f"bgzip -c {sample.out / name} > t.gz; tabix -f -p bed t.gz; tabix t.gz chr1:130000-131000 | wc -l; "
            f"printf 'chr1\\t130000\\t131000\\n' | bedtools intersect -u -a {sample.out / name} -b - | wc -l",
            tmp_path,
        )
        assert done.stderr == ""
        assert all(int(count) > 0 for count in done.stdout.split())


def test_regions_as_people_save_them(tmp_path):
    (tmp_path / "bed").write_bytes(
        b"\xef\xbb\xbfbrowser position x\r\n# note\r\n\r\n1 30 40 a\r\n1\t5\t10\r\n1\t8\t12\r\n"
    )
    assert read_regions(str(tmp_path / "bed")) == {"1": [(5, 12), (30, 40)]}
    (tmp_path / "bed").write_text("1\t5\t10\n1\t9\t3\n")
    with pytest.raises(InputError, match="line 2: 9-3 is no interval"):
        read_regions(str(tmp_path / "bed"))

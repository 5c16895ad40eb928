"""Text inputs as people, spreadsheets and scripts save them: the right value, or the line and the cause."""

import bz2
import gzip
import lzma

import pysam
import pytest

from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.annotation import read_transcripts
from cnvlet.shared.formats.bed import read_regions
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import Call
from cnvlet.shared.formats.cells import whole_number
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import open_bytes
from cnvlet.shared.formats.matrix import read_matrix
from cnvlet.shared.formats.ped import Person, kindreds, read_ped
from cnvlet.shared.formats.sheets import read_sheet
from cnvlet.shared.formats.snvs import read_allele_counts
from cnvlet.shared.formats.target_matrix import read_target_matrix
from cnvlet.shared.formats.targets import read_targets
from cnvlet.shared.genome.genome_map import read_map


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return str(tmp_path / "file")

    return save


def calls(path):
    return read_calls(path).calls


def ped(path):
    return read_ped(path, ["kid", "dad", "mum"])


def alleles(path):
    return {contig: rows.tolist() for contig, rows in read_allele_counts(path, "s", None)[0].items()}


def bins(path):
    return read_matrix(path).counts(None).read("1", "count")[0].tolist()


def batch(path):
    with open_bytes(path) as stream:
        return {name: counts.tolist() for name, counts in read_target_matrix(path, stream)[1].items()}


def track(path):
    return read_map(path, Header("", contigs={"1": 1000}), "the reads").unique["1"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1\t100000\t200000\tDEL\r",
        "1 100000\t200000   DEL",
        "1\t1e+05\t2e+05\tDEL\n",
        "1,100000.0,200000.0,DEL,,\n,,,,,\n",
        '"1" "100000" "200000" "DEL"\n',
        '"1"\t"100000"\t"200000"\t"DEL"\n""\t""\t""\t""\n',
        "1\t100000\u00a0\t 200000\tDEL\n",
        "# columns: chrom start end\n1\t100000\t200000\tDEL\n",
        "Run 7;;;\n;;;\nChr;Start;Stop;SVTYPE\n1;100000;200000;DEL\n",
        '"","chrom","start","end","type"\n"7","1",1e+05,2e+05,"DEL"\n',
        "type\tend\tstart\tchromosome\nDEL\t200000\t100000\t1\n",
        "#bin\tchrom\tchromStart\tchromEnd\ttype\n585\t1\t100000\t200000\tDEL\n",
    ],
)
def test_every_reader_of_intervals_takes_the_same_forms(saved, text):
    path = saved(text)
    assert read_regions(path) == {"1": [(100_000, 200_000)]}
    assert [own[:2] for own in read_targets(path)[0]["1"]] == [(100_000, 200_000)]
    assert [(own.contig, own.start, own.end) for own in read_transcripts(path)] == [("1", 100_000, 200_000)]
    assert [(own.chrom, own.start, own.end, own.type) for own in calls(path)] == [("1", 100_000, 200_000, "DEL")]


@pytest.mark.parametrize("read", [read_regions, read_targets, read_transcripts, calls, bins, batch])
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Total\t500\t900", "a row of totals"),
        ("\t500\t900", "the (contig|chrom) is missing"),
        ("#N/A\t500\t900", "the contig is missing"),
        ("1.0\t500\t900", "no contig's name"),
        ("\ufeff1\t500\t900", "no contig's name"),
        ("1\t500\t1.23E+08", "may have been rounded"),
        ("1\t500\t1.000", "may mark thousands"),
        ("1\t500\t1,000", "as a whole number"),
        ("1\t-5\t900", "as a whole number"),
        (f"1\t500\t{2**40}", "The most that cnvlet takes is 2,147,483,647"),
        (f"1\t500\t{10**30}", "The most that cnvlet takes"),
        ("1\t500\t900\0", "not UTF-8 text"),
    ],
)
def test_a_bad_place_is_refused_by_its_line(saved, read, row, cause):
    name, value = ("s", "7") if read in (bins, batch) else ("type", "DEL")
    with pytest.raises(InputError, match=f"file, line 3: .*{cause}"):
        read(saved(f"chrom\tstart\tend\t{name}\n1\t0\t100\t{value}\n{row}\t{value}\n"))


@pytest.mark.parametrize(
    ("text", "value"), [("1.2e+07", 12_000_000), ("1.234E+03", 1234), ("7.00", 7), ("0.000", 0), ("1000.000", 1000)]
)
def test_whole_numbers(text, value):
    assert whole_number(text) == value


@pytest.mark.parametrize("text", ["1.23457e+08", "1.5", "1e-3", "", "nan", "9" * 5000])
def test_what_is_no_whole_number(text):
    with pytest.raises(ValueError, match=r"[Ww]rite|correct"):
        whole_number(text)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_regions, "chrom start end\n1 2 100 200\n", "line 2: the row has more cells than the heading"),
        (read_regions, "Our panel\n1\t5\t9\n", "line 1: expected a contig"),
        (read_regions, "1\t5\t9\n".encode("utf-16"), "not UTF-8 text"),
        (read_regions, "1\t5\t9\n".encode("utf-16-le"), "not UTF-8 text"),
        (read_regions, "1\t5\t9\t\u00e9\n".encode("latin-1"), "not UTF-8 text"),
        (calls, "chrom,start,end,type,Sample,sample\n1,5,9,DEL,a,b\n", "line 1: there are two columns named sample"),
        (calls, "chrom,start,end,type,expected_cn\n1,5,9,DEL,1000000000\n", "line 2: '1000000000' is not a valid"),
        (calls, "chrom,start,end,type,cn\n1,5,9,DUP,1e30\n", "line 2: '1e30' is not a valid cn"),
        (calls, f"deletion\t1:1-{2**40}\t9\t0.5\t0\t0\t1\t1\t0\n", "line 1: the file starts as CNVnator"),
        (alleles, "chrom,pos,ref_count,alt_count\n1,0,5,5\n", "line 2: the position is 0"),
        (bins, "chrom,start,end,gc,s\n1,0,9,.4,5\n1,9,20,4,5\n1,20,30,.5,5\n", "line 3: gc is over 1 here"),
        (batch, "chrom,start,end,a,b,Total\n1,0,9,1,2,3\n", "the column Total holds totals"),
        (batch, "1 0 9 NA 2\n1 9 20 3 4\n", "line 1: S1 is 'NA'"),
        (batch, 'chrom,start,end,name,a\n1,0,9,"x\ny",1\n1,9,20,z,?\n', "line 4: a is '?'"),
        (batch, 'chrom,start,end,name,a\n1,0,9,x,1\n1,9,20,"z,1\n', "line 3: its quotation marks"),
        (track, "1\t0\t9\t0,25\n", "line 1: the value is '0,25'"),
        (read_transcripts, "1\t0\t1200\tG\t0\t+\t0\t0\t0\t2\t100200\t1000\n", "line 1: its block count"),
        (read_transcripts, "1\tx\texon\t1\t9\t.\t+\t.\t.\n", "line 1: the exon has no Parent"),
        (ped, "kid dad mum 1 2\ndad 0 0 1 1\n", "line 2: a row needs a family"),
        (ped, "f kid Dad mum 1\n", "line 1: the parent Dad is dad elsewhere"),
        (ped, "f kid mum dad 1\nf mum 0 0 2\nf dad 0 0 1\n", "line 1: the father of kid is female"),
        (ped, "Proband,Mother,Father,Notes\nkid,mum,dad,\n", "line 1: the heading does not show"),
    ],
)
def test_what_cannot_be_read_is_named(saved, read, text, message):
    with pytest.raises(InputError) as refusal:
        read(saved(text))
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("NC_002663.1\t5\t9\t-\n", {"NC_002663.1": [(5, 9, "-")]}),
        ("HLA-A*01:01:01:01:6-9\n", {"HLA-A*01:01:01:01": [(5, 9, "")]}),
        ("chr1:100-900\t5\t9\n", {"chr1:100-900": [(5, 9, "")]}),
        ('"1:1,006-1,009",exon 2\n', {"1": [(1005, 1009, "exon 2")]}),
        ("01\t5\t9\n1\t5\t9\n", {"01": [(5, 9, "")], "1": [(5, 9, "")]}),
        ("Size,Gene,Chr,Start,End\n4,TP53,17,5,9\n", {"17": [(5, 9, "TP53")]}),
    ],
)
def test_the_names_of_contigs_and_targets(saved, text, targets):
    assert read_targets(saved(text))[0] == targets


@pytest.mark.parametrize("separator", "\t,;")
def test_a_calls_table_that_has_been_through_a_spreadsheet(saved, separator):
    text = (
        '##table=calls||||||\r\n##sample=007||||||\r\n"##contig=1,5000"||||||\r\n"##normal=""n"""||||||\r\n'
        '#chrom|start|end|type|start_ci|CN estimate|\r\n1|5|900|DEL|"0,3"|0.9|\r\n||||||\r\n'
    )
    found = read_calls(saved(text.replace("|", separator)))
    assert found.header == Header("calls", "007", {"1": 5000}, (), {"normal": "n"})
    assert found.calls == [Call("1", 5, 900, "DEL", start_ci=(0, 3), cn_estimate=0.9)]


def test_a_list_of_calls_from_r(saved):
    text = '"Sample ID" "chr" "start" "end" "type" "copy_number" "qual" "filter"\n"NA" "1" 5 900 "DUP" 3 NA NA\n'
    assert calls(saved(text)) == [Call("1", 5, 900, "DUP", 3, sample="NA")]


@pytest.mark.parametrize(
    "text",
    [
        "f kid dad mum 1 2 HP:1,HP:2,HP:3,HP:4\n",
        "# the sample, its father and its mother\nf kid dad mum XY\n",
        "Family ID,Patient ID,Sample ID,Mother's ID,Father's ID,Sex (1=male)\nf,p1,kid,mum,dad,1\n",
        "# FID IID MAT PAT SEX\nf kid mum dad 1\n",
    ],
)
def test_pedigrees(saved, text):
    assert ped(saved(text)) == {"kid": Person("f", "dad", "mum", "XY")}


def test_unknown_parents_and_sexes(saved, caplog):
    people = ped(saved("A\tkid\tN/A\tN/A\tW\nb\tdad\tnone\t#N/A\t0\na\tmum\t0\t0\t2\n"))
    assert kindreds(["kid", "dad", "mum"], people) == [0, 1, 0]
    assert "line 1: the sex 'W' is taken as unknown" in caplog.text


def test_columns_that_are_no_samples(saved):
    assert batch(saved("seqnames,start,end,width,strand,GC content,007\n1,0,9,9,*,0.4,5\n")) == {"007": [5]}
    assert batch(saved("1,0,9,5,6,,\n")) == {"S1": [5], "S2": [6]}


def test_marks_inside_cells_swallow_no_rows(saved):
    with open_bytes(path := saved('a,b\nx,3" end\n\ny,"two\n\nlines"\nz,5" end\n')) as stream:
        sheet = read_sheet(path, stream, {}, ["a", "b"])
    assert sheet.cells.rows() == [("x", '3" end'), ("y", "two\n\nlines"), ("z", '5" end')]
    assert sheet.lines.tolist() == [2, 4, 7]


def test_a_tracks_values(saved):
    assert track(saved("1\t0\t9\t1\n1\t9\t20\t1E-2\n1\t20\t30\tNA\n1\t30\t40\t-1\n1\t40\t50\tname\n")) == [
        [0, 9],
        [40, 50],
    ]


def test_a_gtf_from_a_spreadsheet(saved):
    (found,) = read_transcripts(saved('1\tx\tExon\t6\t9\t.\t-\t.\t"gene_name ""ABC""; transcript_id ""T"";"\t\n'))
    assert (found.gene, found.name, found.exons) == ("ABC", "T", [(5, 9)])


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compressed_files_whole_and_damaged(saved, compress):
    data = compress("".join(f"1\t{at}\t{at + 1}\n" for at in range(900)).encode())
    assert read_regions(saved(data)) == {"1": [(0, 900)]}
    for damaged in (data[:-20], data[:12] + b"\xff" * 40 + data[52:]):
        with pytest.raises(InputError, match="damaged or cut short"):
            read_regions(saved(damaged))


def test_bgzip_cut_between_blocks(saved, tmp_path):
    pysam.tabix_compress(saved("1\t5\t9\n"), str(tmp_path / "packed"))
    data = (tmp_path / "packed").read_bytes()
    assert read_regions(saved(data)) == {"1": [(5, 9)]}
    with pytest.raises(InputError, match="end-of-file marker is missing"):
        read_regions(saved(data[:-28]))

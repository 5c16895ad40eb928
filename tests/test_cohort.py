"""Several genomes: sites, genotypes, trios and replicates, on a simulated family."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pysam
import pytest
from support import make_reference, passing, program, run, shell

from cnvlet.shared.cohort.families import check_families
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.calls import Call, CallSet
from cnvlet.shared.formats.genotypes import INHERITANCE, Genotypes, unknown_cells
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.ped import Person, kindreds, read_ped
from cnvlet.shared.judge.forest import load_model
from cnvlet.shared.judge.names import ADDED_FEATURES
from cnvlet.shared.simulate.alignment import write_bam
from cnvlet.shared.simulate.family import simulate_trio
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import write_fasta
from cnvlet.shared.simulate.sequencing import Library

PED = "fam child father mother 1 2\nfam father 0 0 1 1\nfam mother 0 0 2 1\n"
NAMES = ("child", "father", "mother", "again")


@dataclass
class Family:
    folder: Path
    people: dict

    def __post_init__(self):
        self.fasta, self.out, self.ped = self.folder / "ref.fa", self.folder / "out", self.folder / "trio.ped"
        self.bams = [self.folder / f"{name}.bam" for name in NAMES]

    def tables(self, *names):
        return [self.out / "samples" / name / f"{kind}.tsv" for name in names for kind in ("depth", "evidence")]


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    random, reference = np.random.default_rng(1), make_reference({"1": 1_300_000, "2": 400_000, "X": 400_000})
    changes = [Change.DELETION, Change.DELETION, Change.TANDEM_DUPLICATION]
    variants = [
        Variant(changes[number % 3], contig, start, start + int(np.exp(random.uniform(np.log(200), np.log(8000)))))
        for contig, bases in reference.items()
        for number, start in enumerate(range(20_000, len(bases) - 20_000, 30_000))
    ]
    people = simulate_trio(Individual(reference, variants, {"X": 1}), 4, random)
    made = Family(tmp_path_factory.mktemp("family"), people | {"again": people["child"]})
    write_fasta(reference, made.fasta)
    made.ped.write_text(PED)
    for seed, (name, bam) in enumerate(zip(NAMES, made.bams, strict=True)):
        write_bam(made.people[name], [Library()], bam, name, seed)
    options = "--ped", made.ped, "--replicates", "child,again", "--keep-tables"
    run("cnvlet", "germline", "-r", made.fasta, "-o", made.out, *options, *made.bams)
    return made


def records(path):
    with pysam.VariantFile(str(path)) as vcf:
        return list(vcf)


def body(path, *samples):
    return [(r.chrom, r.pos, r.stop, *(dict(r.samples[name]) for name in samples)) for r in records(path)]


def test_every_sample_has_its_copy_number_at_every_site(family):
    truths = {name: {(t.chrom, t.start): t.cn for t in own.truth()} for name, own in family.people.items()}
    found, wrong = records(family.out / "calls.vcf.gz"), 0
    assert {(record.chrom, record.pos) for record in found} == {place for own in truths.values() for place in own}
    for record in found:
        for name, own in record.samples.items():
            expected = 1 if record.chrom == "X" and name != "mother" else 2
            true = truths[name].get((record.chrom, record.pos), expected)
            assert (own["ECN"], len(own["GT"]), 1 in own["GT"]) == (expected, expected, true != expected)
            assert own["CN"] == true or own["GQ"] < 20
            wrong += own["CN"] != true
        alleles = [allele for own in record.samples.values() for allele in own["GT"] if allele is not None]
        assert (record.info["AC"], record.info["AN"]) == ((sum(alleles),), len(alleles))
        changes = sum(min(abs(own["CN"] - own["ECN"]), own["ECN"]) for own in record.samples.values())
        assert record.info["AF"][0] == pytest.approx(changes / sum(o["ECN"] for o in record.samples.values()), abs=1e-3)
    assert wrong <= 0.02 * len(found) * len(NAMES)


def test_inheritance_and_the_familys_checks(family):
    places = {name: {(t.chrom, t.start) for t in own.truth()} for name, own in family.people.items()}
    for call in (call for call in passing(family.out / "calls.bed") if call.sample == "child"):
        mother, father = ((call.chrom, call.start) in places[name] for name in ("mother", "father"))
        origin = ["de_novo", "maternal", "paternal", "both"][mother + 2 * (father and call.chrom != "X")]
        assert call.extra["inheritance"] == origin
    rows = [line.split("\t") for line in (family.out / "families.tsv").read_text().splitlines()[1:]]
    counts = {(row[0], row[1]): (int(row[3]), int(row[4])) for row in rows}
    carried = len(places["child"])
    assert counts["de_novo", "child"] == counts["not_inherited", "child"] == (4, carried)
    assert counts["mendelian_inconsistent", "child"][0] in (4, 5)
    assert counts["concordant", "again"] == (carried, carried)


def test_each_sample_keeps_what_it_would_get_alone(family, tmp_path):
    run("cnvlet", "germline", "-r", family.fasta, "-o", tmp_path, family.bams[2])
    for name in ("calls.bed", "calls.vcf.gz", "report.html"):
        assert (tmp_path / name).read_bytes() == (family.out / "samples" / "mother" / name).read_bytes()
    assert list(json.loads((family.out / "qc_mqc.json").read_text())["data"]) == list(NAMES)
    assert 'href="samples/mother/report.html"' in (family.out / "report.html").read_text()


def test_the_tools_give_the_recipes_vcf(family, tmp_path):
    program("bcftools")
    tables = " ".join(map(str, family.tables(*NAMES)))
    done = shell(
        f"merge-calls --sites --names {','.join(sorted(NAMES))} {family.out}/samples/*/calls.bed"
        f" | genotype-calls -r {family.fasta} - {tables} --ped {family.ped} -o a.vcf.gz --calls calls.bed\n"
        "bcftools view a.vcf.gz > /dev/null",
        tmp_path,
    )
    assert "[W::" not in done.stderr
    assert (tmp_path / "a.vcf.gz").read_bytes() == (family.out / "calls.vcf.gz").read_bytes()
    assert (tmp_path / "calls.bed").read_bytes() == (family.out / "calls.bed").read_bytes()


def test_a_sample_joins_later_without_the_others_reads(family, tmp_path):
    common = "-r", family.fasta, family.out / "sites.bed"
    run("genotype-calls", *common, *family.bams[:3], "--readings", tmp_path / "kept", "-o", tmp_path / "three.vcf")
    run("genotype-calls", *common, tmp_path / "kept", family.bams[3], "-o", tmp_path / "later.vcf")
    run("genotype-calls", *common, *family.bams, "-o", tmp_path / "together.vcf")
    assert (tmp_path / "later.vcf").read_text() == (tmp_path / "together.vcf").read_text()

    inputs = *family.tables(*NAMES[:3]), family.bams[3]
    run("cnvlet", "germline", "-r", family.fasta, "-o", tmp_path / "out", "--ped", family.ped, *inputs)
    assert (tmp_path / "out" / "calls.vcf.gz").read_bytes() == (family.out / "calls.vcf.gz").read_bytes()

    (tmp_path / "new").write_text("1\t5000\t6000\tDEL\n")
    run("genotype-calls", "-r", family.fasta, tmp_path / "new", tmp_path / "kept", family.bams[3], "-o", tmp_path / "a")
    (record,) = records(tmp_path / "a")
    assert [own["GT"] for own in record.samples.values()] == [(None, None)] * 3 + [(0, 0)]
    assert list(record.filter) == ["NoCarrier"]


def test_two_inputs_of_one_sample(family, tmp_path, refuse):
    (tmp_path / "copy.bam").symlink_to(family.bams[0])
    (tmp_path / "other.bam").write_bytes(family.bams[0].read_bytes())
    recipe = "germline", "-r", family.fasta, "-o", tmp_path / "out"
    assert "given twice" in refuse("cnvlet", *recipe, family.bams[0], tmp_path / "copy.bam")
    for others in ([tmp_path / "other.bam"], family.tables("child")):
        assert "two inputs are of sample 'child'" in refuse("cnvlet", *recipe, family.bams[0], *others)
    assert "evidence table of 'child'" in refuse("genotype-calls", family.out / "sites.bed", family.tables("child")[0])


def test_names_stay_text_and_stay_inside_the_folder(family, tmp_path):
    names = ["../<b>x", "=A b"]
    (tmp_path / "given").write_text(
        "".join(f"{c.chrom}\t{c.start}\t{c.end}\t{c.type}\n" for c in family.people["child"].truth())
    )
    options = "--calls", tmp_path / "given", "--names", ",".join(names), "--replicates", ",".join(names)
    run("cnvlet", "judge", "-r", family.fasta, "-o", tmp_path / "out", *options, family.bams[0], family.bams[3])
    assert sorted(path.name for path in (tmp_path / "out" / "samples").iterdir()) == ["%2E.%2F%3Cb%3Ex", "%3DA%20b"]
    found = records(tmp_path / "out" / "calls.vcf.gz")
    assert list(found[0].samples) == names
    assert all(1 in own["GT"] for record in found for own in record.samples.values())
    assert "<b>x" not in (tmp_path / "out" / "report.html").read_text()
    assert "\t=A" not in (tmp_path / "out" / "families.tsv").read_text()


@pytest.mark.parametrize(
    ("kind", "child", "mother", "father", "origin", "is_inconsistent"),
    [
        ("DEL", (1, 2), (1, 2), (2, 2), "maternal", False),
        ("DEL", (0, 2), (1, 2), (2, 2), "maternal", True),
        ("DEL", (2, 2), (0, 2), (2, 2), ".", True),
        ("DEL", (1, 2), (0, 2), (0, 2), "both", True),
        ("DEL", (1, 2), (2, 2), (2, 2), "de_novo", True),
        ("DEL", (0, 1), (2, 2), (0, 1), "de_novo", True),
        ("DEL", (1, 1), (2, 2), (0, 1), ".", None),
        ("DEL", (2, 2), (2, 2), (0, 1), ".", True),
        ("DEL", (0, 1), (-1, -1), (0, 1), "paternal", False),
        ("DEL", (1, 2), (2, 2), (-1, 2), "unknown", None),
        ("DUP", (4, 2), (2, 2), (4, 2), "paternal", False),
        ("DUP", (2, 2), (4, 2), (2, 2), ".", False),
        ("DUP", (5, 2), (3, 2), (3, 2), "both", True),
    ],
)
def test_mendels_rules(kind, child, mother, father, origin, is_inconsistent):
    """Each person is a copy number and the expected one."""
    cells = unknown_cells(1, 3)
    cells["cn"], cells["expected_cn"] = np.array([child, mother, father]).T
    cells["is_carrier"] = (cells["cn"] != cells["expected_cn"]) & (cells["cn"] >= 0)
    cells["nq"] = cells["carrier_quality"] = 50
    genotypes = Genotypes(CallSet(Header("calls"), [Call("1", 5, 900, kind)]), ["c", "m", "f"], cells)
    check = check_families(genotypes, {"c": Person("fam", "f", "m", None)}, [])[0]
    assert INHERITANCE[cells["inheritance"][0, 0]] == origin
    assert (check.count, check.total) == (bool(is_inconsistent), is_inconsistent is not None)


@pytest.mark.parametrize(
    "text",
    [
        PED.replace(" ", "\t"),
        "\ufeffFamily,ID,Father,Mother,Sex,Status\r\n" + PED.replace(" ", ",").replace("\n", "\r\n") + ",,,,,\r\n",
        "Run 7\nSample;Sex;Mother;Father;Family\nchild;1.0;mother;father;fam\nfather;1;0;0;fam\nmother;2;0;0;fam\n",
        "#FID IID PAT MAT SEX PHENO\n\n" + PED.replace(" 0 0 ", " . . "),
        '"fam";"child";"father";"mother";"male"\nfam;father;;;M\nfam;mother;NA;NA;female\n',
    ],
)
def test_peds_as_people_save_them(tmp_path, text):
    (tmp_path / "clean").write_text(PED)
    (tmp_path / "saved").write_bytes(text.encode())
    assert read_ped(str(tmp_path / "saved"), NAMES[:3]) == read_ped(str(tmp_path / "clean"), NAMES[:3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fam child father\n", "line 1: a row needs"),
        (PED + "other child 0 0 1\n", "line 4: child is listed twice"),
        ("fam child child mother\n", "three people"),
        ("fam somebody 0 0\n", "but the samples are child"),
    ],
)
def test_bad_peds(tmp_path, text, message):
    (tmp_path / "ped").write_text(text)
    with pytest.raises(InputError, match=message):
        read_ped(str(tmp_path / "ped"), NAMES)


def test_relatives_by_family_or_by_descent():
    nobody = Person("0", None, None, None)
    pedigree = {"a": replace(nobody, father="x"), "b": replace(nobody, father="x"), "c": nobody, "d": nobody}
    pedigree |= {"e": replace(nobody, family="c"), "f": replace(nobody, family="c")}
    assert kindreds(list("abcdefg"), pedigree) == [0, 0, 1, 2, 3, 3, 4]


def test_cnvs_that_cover_a_site_or_part_of_it(tmp_path):
    reference = make_reference({"1": 500_000})
    shared = Variant(Change.DELETION, "1", 50_000, 90_000)
    variants = {
        "child": [shared, Variant(Change.DELETION, "1", 300_000, 320_000)],
        "father": [shared, Variant(Change.DELETION, "1", 300_000, 312_000)],
        "mother": [],
    }
    write_fasta(reference, tmp_path / "ref.fa")
    for seed, (name, own) in enumerate(variants.items()):
        write_bam(Individual(reference, own), [Library()], tmp_path / f"{name}.bam", name, seed)
    (tmp_path / "ped").write_text(PED)
    common = "-r", tmp_path / "ref.fa", "--ped", tmp_path / "ped"
    bams = [tmp_path / f"{name}.bam" for name in variants]
    run("cnvlet", "germline", *common, "-o", tmp_path / "out", *bams)
    longer = [call for call in passing(tmp_path / "out" / "calls.bed") if call.end == 320_000]
    assert [(call.sample, call.extra["inheritance"]) for call in longer] == [("child", "unknown")]

    (tmp_path / "exon").write_text("#chrom\tstart\tend\ttype\tsample\n1\t72000\t72200\tDEL\tchild\n")
    run("genotype-calls", *common, tmp_path / "exon", *bams, "-o", tmp_path / "exon.vcf")
    (record,) = records(tmp_path / "exon.vcf")
    assert [(own["GT"], own["CN"]) for own in record.samples.values()] == [((0, 1), 1), ((0, 1), 1), ((0, 0), 2)]
    assert record.samples["child"]["INH"] == "paternal"


def test_forests_from_the_tables_that_the_recipe_keeps(family, tmp_path):
    """Places where nothing is stand in for the false calls that this clean simulation lacks."""
    (tmp_path / "noise").write_text("".join(f"1\t{at}\t{at + 900}\tDEL\n" for at in range(35_000, 600_000, 30_000)))
    for name in NAMES[:3]:
        given = [family.out / "samples" / name / "calls.bed", *[tmp_path / "noise"] * (name == "child")]
        run("merge-calls", *given, "-o", tmp_path / "merged")
        shell("grep -v DUP merged > deletions", tmp_path)
        run("jacg-features", "-r", family.fasta, tmp_path / "deletions", *family.tables(name), "-o", tmp_path / name)
    tables = [tmp_path / name for name in NAMES[:3]]
    run("rf-train", *tables, "--ped", family.ped, "--min-callers", "1", "-o", tmp_path / "model")
    assert load_model(str(tmp_path / "model")).features == ADDED_FEATURES
    run("rf-judge", tmp_path / "child", "--model", tmp_path / "model", "-o", tmp_path / "judged")
    assert {call.start for call in passing(tmp_path / "judged")} <= {t.start for t in family.people["child"].truth()}
    assert len(passing(tmp_path / "judged")) >= 10


def test_kept_tables_are_kept_again_and_take_no_new_settings(family, tmp_path, refuse, capfd):
    start = "cnvlet", "germline", "-r", family.fasta, "-o", tmp_path / "out"
    assert "cannot change the tables of child" in refuse(*start, "--ploidy", 3, *family.tables("child"))
    (tmp_path / "ped").write_text("fam child mother father 0 0\n")
    run(*start, "--keep-tables", "--ped", tmp_path / "ped", *family.tables("child", "mother"))
    for given in family.tables("child", "mother"):
        assert (tmp_path / "out" / given.relative_to(family.out)).read_bytes() == given.read_bytes()
    assert "mother has XX, but the PED says otherwise" in capfd.readouterr().err

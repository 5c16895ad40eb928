"""Real reads with known answers, at default settings."""

import os

import pysam
import pytest
from support import match, passing, real_data, run

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls import Call


def long_calls(folder, name, tmp_path):
    run("cnvlet", "germline", "-r", real_data(f"{folder}/ref.fa.gz"), "-o", tmp_path, real_data(f"{folder}/{name}.bam"))
    return [call for call in passing(tmp_path / "calls.bed") if call.size >= 1000]


@pytest.mark.parametrize("name", ["NA12878", "NA12889"])
def test_platinum_genomes(tmp_path, name):
    rows = [line.split() for line in real_data("platinum/truth.bed").read_text().splitlines()]
    truths = [
        Call(contig, int(start), int(end), kind, int(cn)) for contig, start, end, kind, cn, of in rows if of == name
    ]
    calls = long_calls("platinum", name, tmp_path)
    assert [match(truth, calls).cn for truth in truths] == [truth.cn for truth in truths]
    assert len(calls) == len(truths) > 0


def test_a_quiet_region_of_hg002(tmp_path):
    assert long_calls("hg002-quiet", "HG002", tmp_path) == []


def test_lumpy_sites_from_evidence_alone(tmp_path):
    run("bam-counts", real_data("svtyper/NA12878.bam"), "--evidence", tmp_path / "evidence", "-o", os.devnull)
    run("pem-refine", real_data("svtyper/lumpy.vcf"), "--evidence", tmp_path / "evidence", "-o", tmp_path / "calls")
    supported = {call.extra["id"] for call in passing(tmp_path / "calls")}
    rows = [line.split() for line in real_data("svtyper/svclassify-deletions.bed").read_text().splitlines()]
    known = [Call(row[0], int(row[1]), int(row[2]), "DEL") for row in rows if row[1].isdigit()]
    with pysam.VariantFile(str(real_data("svtyper/svtyper.vcf"))) as vcf:
        absent = {record.id for record in vcf if record.samples[0]["GT"] == (0, 0)}
    true, false = set(), set()
    for site in read_calls(str(real_data("svtyper/lumpy.vcf"))).calls:
        if site.type == "DEL":
            if any(k.chrom == site.chrom and 2 * k.overlap(site) >= max(k.size, site.size) for k in known):
                true.add(site.extra["id"])
            elif site.extra["id"] in absent:
                false.add(site.extra["id"])
    assert (len(true), len(false)) == (116, 80)
    assert len(true & supported) >= 114
    assert len(false & supported) <= 2


@pytest.mark.parametrize("names", [("NA12878", "father"), ("mother", "father")])
def test_the_only_carrier_in_a_vcf_is_not_taken_for_this_sample(tmp_path, refuse, names):
    run(
        "bam-counts",
        real_data("svtyper/NA12878.bam"),
        "--sample",
        "NA12878",
        "--evidence",
        tmp_path / "ev",
        "-o",
        os.devnull,
    )
    heading = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *list(names)]
    end = '##INFO=<ID=END,Number=1,Type=Integer,Description="">'
    row = ["1", "1000", "a", "A", "<DEL>", ".", "PASS", "END=3000;SVCLAIM=D", "GT", "0/0", "0/1"]
    (tmp_path / "pair.vcf").write_text("\n".join(["##fileformat=VCFv4.2", end, "\t".join(heading), "\t".join(row), ""]))
    arguments = "pem-refine", tmp_path / "pair.vcf", "--evidence", tmp_path / "ev", "--given-only"
    if "NA12878" in names:
        run(*arguments, "-o", tmp_path / "calls")
        assert read_calls(str(tmp_path / "calls")).calls == []
    else:
        assert "but not 'NA12878'" in refuse(*arguments)

"""An index only ever saves time: one that is not the file's own must not change a count."""

import os
import shutil

import pysam
import pytest
from plain_scan import expected_on_targets, found_on_targets
from support import run

from cnvlet.shared.reads import sources

TARGETS = [("chr1", 1000, 1300), ("chr1", 500_000, 500_200), ("chr2", 590_000, 590_400)]
KINDS = {"bai": ("bam", ()), "csi": ("bam", ("-c",)), "crai": ("cram,seqs_per_slice=500", ())}
OTHERS = {
    "an earlier, shorter version": ("-e", 'rname == "chr1"'),
    "a sample with fewer reads": ("-s", "1.9"),
    "a sample with more reads": (),
}


@pytest.fixture(scope="module")
def thin(sample, tmp_path_factory):
    folder = tmp_path_factory.mktemp("thin")
    shutil.copy(sample.fasta, folder / "ref.fa")
    (folder / "targets").write_text("".join(f"{contig}\t{start}\t{end}\n" for contig, start, end in TARGETS))
    pysam.view("-b", "-s", "0.1", "-o", str(folder / "all.bam"), str(sample.bam), catch_stdout=False)
    return folder


def indexed(thin, kind, path, *selection):
    form, options = KINDS[kind]
    pysam.view(
        "-O", form, "-T", str(thin / "ref.fa"), *selection, "-o", str(path), str(thin / "all.bam"), catch_stdout=False
    )
    pysam.index(*options, str(path))
    return path.with_name(f"{path.name}.{kind}")


def assert_counts_are_right(thin, reads, *options):
    run("bam-counts", reads, "--targets", thin / "targets", "-o", reads.with_name("counts"), *options)
    assert found_on_targets(reads.with_name("counts")) == expected_on_targets(reads, TARGETS, thin / "ref.fa")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("is_named", [False, True])
def test_a_files_own_index_is_used(thin, tmp_path, monkeypatch, kind, is_named):
    index = indexed(thin, kind, tmp_path / "reads")
    for whole_pass in ("inflated_batches", "_container_batches"):
        monkeypatch.setattr(sources, whole_pass, None)
    if is_named:
        os.utime(index := index.rename(tmp_path / "elsewhere"), (0, 0))
    before = set(tmp_path.iterdir())
    assert_counts_are_right(thin, tmp_path / "reads", *("--index", index) * is_named)
    assert set(tmp_path.iterdir()) - before == {tmp_path / "counts"}


def test_short_targets_all_over_the_genome_are_read_in_one_pass(thin, tmp_path, monkeypatch):
    indexed(thin, "bai", tmp_path / "reads")
    monkeypatch.setattr(sources, "_queried_batches", None)
    targets = [(contig, at, at + 100) for contig in ("chr1", "chr2") for at in range(9000, 590_000, 10_000)]
    (tmp_path / "targets").write_text("".join("{}\t{}\t{}\n".format(*target) for target in targets))
    run("bam-counts", tmp_path / "reads", "--targets", tmp_path / "targets", "-o", tmp_path / "counts")
    assert found_on_targets(tmp_path / "counts") == expected_on_targets(tmp_path / "reads", targets, thin / "ref.fa")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("other", [*OTHERS, "cut short", "no index at all"])
def test_another_files_index_is_noticed(thin, tmp_path, refuse, capfd, kind, other):
    reads = tmp_path / "reads"
    index = indexed(thin, kind, reads, *("-s", "2.8") * (other == "a sample with more reads"))
    if other in OTHERS:
        indexed(thin, kind, tmp_path / "other", *OTHERS[other]).replace(index)
    else:
        index.write_bytes(index.read_bytes()[:100] if other == "cut short" else b"chr1\t1\t2\n")
    problem = f"{index}: this index is damaged, out of date or of another file than {reads}"
    for places in ("--targets", "--regions"):
        assert problem in refuse("bam-counts", reads, places, thin / "targets", "--index", index)
    assert_counts_are_right(thin, reads)
    assert f"warning: {problem}, so all reads are read" in capfd.readouterr().err
    assert_counts_are_right(thin, reads, "-q")
    assert capfd.readouterr().err == ""

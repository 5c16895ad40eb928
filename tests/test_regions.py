"""cnv-regions."""

import numpy as np
import pytest
from scipy.stats import fisher_exact
from support import frame_of, run

HEADING = "#chrom\tstart\tend\ttype\tfilter\tsample\n"


@pytest.fixture
def cohort(tmp_path):
    """40 cases in files of their own, and 200 controls in one."""
    random = np.random.default_rng(1)

    def row(start, kind, sample, verdict="PASS", chrom="chr1"):
        begin, end = np.array([start, start + 20_000]) + random.integers(-900, 900, 2)
        return f"{chrom}\t{begin}\t{end}\t{kind}\t{verdict}\t{sample}\n"

    (tmp_path / "cases").mkdir()
    for number in range(40):
        name = f"case{number}"
        rows = [row(100_000, "DEL", name)] * (number < 9) + [row(100_000, "DUP", name)] * (10 <= number < 12)
        rows += [row(500_000, "DEL", name)] * (number % 2) + [row(900_000, "DEL", name, "LowQual")]
        rows += [row(2_000_000 + 50_000 * number, "DUP", name)] * (number < 39)
        (tmp_path / "cases" / f"{number}.bed").write_text(HEADING + "".join(rows))
    controls = [row(500_000, "DEL", f"control{number}", chrom="1") for number in range(90)]
    controls += [row(100_000, "DEL", "control0", chrom="1"), "1\t0\t400000\tDEL\tPASS\tcontrol1\n"]
    (tmp_path / "controls").write_text(HEADING + "".join(controls))
    (tmp_path / "genes").write_text("1\t105000\t106000\t=GENE\n1\t110000\t111000\tOTHER\n")
    return ["--cases", *sorted((tmp_path / "cases").iterdir()), "--controls", tmp_path / "controls"]


def test_regions_frequencies_and_tests(cohort, tmp_path):
    run("cnv-regions", *cohort, "--control-count", 200, "--genes", tmp_path / "genes", "-o", tmp_path / "regions")
    regions = frame_of(tmp_path / "regions")
    assert regions.select("type", "filter", "cases", "controls", "genes").rows() == [
        ("DEL", "PASS", 9, 2, "'=GENE,OTHER"),
        ("DUP", "PASS", 2, 0, "'=GENE,OTHER"),
        ("DEL", "Common", 20, 90, "."),
    ]
    assert regions["start"].to_list() == pytest.approx([100_000, 100_000, 500_000], abs=900)
    tables = [[[ill, 40 - ill], [well, 200 - well]] for ill, well in regions.select("cases", "controls").rows()]
    p_values = np.array([fisher_exact(table, alternative="greater").pvalue for table in tables])
    assert regions["p_value"].to_list() == pytest.approx(p_values, rel=0.01)
    assert regions["q_value"].to_list() == pytest.approx(p_values * 3 / [1, 2, 3], rel=0.01)


def test_the_order_of_the_files_does_not_matter(cohort, tmp_path):
    run("cnv-regions", *cohort, "-o", tmp_path / "one")
    run("cnv-regions", "--cases", *cohort[40:0:-1], *cohort[-2:], "-o", tmp_path / "other")
    assert (tmp_path / "one").read_text() == (tmp_path / "other").read_text()


def test_any_overlap_merges_as_in_the_paper(cohort, tmp_path):
    run("cnv-regions", *cohort, "--overlap", 0, "-o", tmp_path / "regions")
    assert frame_of(tmp_path / "regions").select("start", "end", "cases", "controls").row(0) == (0, 400_000, 9, 2)


def test_a_sample_in_two_files_or_too_small_a_count_is_refused(refuse, cohort, tmp_path):
    assert "--control-count is 50, but the files hold 90" in refuse("cnv-regions", *cohort, "--control-count", 50)
    (tmp_path / "again").write_text((tmp_path / "cases" / "3.bed").read_text())
    assert "both hold a sample 'case3'" in refuse("cnv-regions", *cohort, tmp_path / "again")

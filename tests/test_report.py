"""The report, in a real browser."""

import json

import pytest
from playwright.sync_api import sync_playwright
from support import Sample, passing, program, real_data, run

AWKWARD_NAME = '<img src=x onerror=alert(1)> & "it\'s"'
AWKWARD_GENE = "</script><b>GENE"


@pytest.fixture(scope="module")
def called(sample, tmp_path_factory):
    made = Sample(tmp_path_factory.mktemp("report"), sample.individual)
    made.bam = sample.bam
    (made.folder / "genes.bed").write_text(f"chr1\t131000\t132000\t{AWKWARD_GENE}\nchr2\t61000\t62000\tBRCA9\n")
    made.call("--sample", AWKWARD_NAME, "--genes", made.folder / "genes.bed", "--pictures", 5)
    return made


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=flags)


@pytest.fixture
def page(browser, called):
    page, trouble, requests = browser.new_page(), [], []
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda problem: trouble.append(problem))
    page.on("request", lambda request: requests.append(request.url))
    page.goto((called.out / "report.html").as_uri())
    yield page
    assert trouble == []
    assert requests == [(called.out / "report.html").as_uri()]
    page.close()


def column(page, title):
    place = page.locator("#calls th").all_inner_texts().index(title) + 1
    return page.locator(f"#calls td:nth-child({place})").all_inner_texts()


def test_qc_and_plots_are_drawn(page, called):
    qc = next(iter(json.loads((called.out / "qc_mqc.json").read_text())["data"].values()))
    assert 26 < qc["coverage"] < 31
    assert qc["duplicates"] == pytest.approx(2.9, abs=0.3)
    assert page.inner_text("#coverage") == f"{qc['coverage']}x"
    assert page.locator(".picture").count() == 5
    for mark in ("#genome .dot", "#genome .call.DEL", "#gc .curve.before", "#gc .curve.after", ".picture .link.split"):
        assert page.locator(mark).first.bounding_box()["width"] > 20


def test_the_table_sorts(page, called):
    sizes = sorted(call.size for call in passing(called.out / "calls.bed"))
    for order in (sizes[::-1], sizes):
        page.get_by_role("button", name="Size").click()
        assert column(page, "Size") == [f"{size:,}" for size in order]


def test_the_table_filters(page):
    page.select_option("#type", "DUP")
    assert column(page, "Type") == ["DUP"] * 5
    page.fill("#size", "20000")
    assert column(page, "Contig") == ["chr1", "chr2"]
    page.select_option("#type", "")
    page.fill("#size", "")
    for search, starts in (("brca", ["60,502"]), ("chr1:131,000-131,001", ["130,412"]), ("nothing", [])):
        page.fill("#search", search)
        assert column(page, "Start") == starts


def test_a_row_leads_to_its_picture(page):
    page.get_by_role("link", name="60,502").click()
    assert "BRCA9" in page.inner_text(".picture:target")


def test_names_stay_text(page):
    assert page.inner_text("h1") == AWKWARD_NAME
    assert AWKWARD_GENE in column(page, "Genes")
    assert page.locator("img").count() == 0


def test_a_tumours_report(browser, tmp_path):
    data = real_data("tumor")
    samples = ("--tumor", "tumor", "--normal", "normal", "--alleles", data / "pair-chr2-alleles.tsv.gz")
    run("cnvlet", "somatic", "-o", tmp_path, "--counts", data / "pair-chr2-1kb.tsv.gz", *samples)
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda problem: trouble.append(problem))
    page.goto((tmp_path / "report.html").as_uri())
    for mark in ("#ratios .dot", "#ratios .call.DUP", "#alleles .dot", "#copies .call.split", "#purity-fit .curve"):
        assert page.locator(mark).first.bounding_box()["width"] > 100
    assert page.inner_text("#purity") in page.inner_text("#solutions")
    assert len(column(page, "Copies")) == len(passing(tmp_path / "calls.bed"))
    assert trouble == []

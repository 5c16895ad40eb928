"""A tumour, with or without its normal, from reads or counts to segments, purity, calls and a report."""

from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.normalize import normalize
from cnvlet.shared.depth.options import GAM, NormalizeOptions
from cnvlet.shared.depth.rebin import require_unique_countable
from cnvlet.shared.formats.calls import CallSet
from cnvlet.shared.formats.header import Header, require_same_reference
from cnvlet.shared.formats.matrix import read_matrix
from cnvlet.shared.formats.seg import write_seg
from cnvlet.shared.formats.snvs import rows_of_alleles
from cnvlet.shared.formats.table import Table
from cnvlet.shared.formats.table_io import write_table
from cnvlet.shared.genome.genome_map import read_map
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sites import load_alleles, load_snvs
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Progress, open_reads
from cnvlet.shared.recipes import files
from cnvlet.shared.recipes.results import results_in
from cnvlet.shared.recipes.side_inputs import read_genes
from cnvlet.shared.report.export import Export
from cnvlet.shared.report.options import PICTURES
from cnvlet.shared.report.page import Tumor, build_report
from cnvlet.shared.segment.bic_segments import segment
from cnvlet.shared.segment.lanes import Lanes
from cnvlet.shared.segment.options import BicOptions
from cnvlet.shared.segment.sample_depth import SampleDepth
from cnvlet.shared.segment.segment_calls import published_calls
from cnvlet.shared.segment.somatic_calls import somatic_calls
from cnvlet.shared.tumor.fit import fit_purity


@dataclass(frozen=True)
class SomaticInputs:
    """`tumor` and `normal` are columns of `matrix` if there is one, and else files of reads."""

    tumor: str
    normal: str | None = None
    matrix: str | None = None
    reference: str | None = None
    snvs: str | None = None
    alleles: str | None = None
    map: str | None = None
    genes: str | None = None


@dataclass(frozen=True)
class SomaticOptions:
    scan: ScanOptions = field(default_factory=ScanOptions)
    normalize: NormalizeOptions = field(default_factory=partial(NormalizeOptions, GAM))
    penalty: float | None = None
    purity: float | None = None
    tumor_ploidy: float | None = None
    keep_tables: bool = False
    pictures: int = PICTURES


@dataclass(frozen=True)
class _Counted:
    source: str
    counts: Table
    starts: Table | None = None


def run_somatic(
    inputs: SomaticInputs, folder: str, options: SomaticOptions, threads: int = 1, progress: Progress | None = None
) -> CallSet:
    if options.normalize.unique_reads:
        require_unique_countable(options.scan.min_mapq)
    reference = Reference(inputs.reference) if inputs.reference else None
    with results_in(folder) as results, ExitStack() as opened:
        samples = _FromMatrix(inputs) if inputs.matrix else _FromReads(inputs, reference, options, opened)
        # Every other input is read before the long pass.
        header, source = samples.header, samples.source
        genome_map = read_map(inputs.map, header, source) if inputs.map else None
        annotation = read_genes(inputs.genes, header.contigs, source)
        alleles = load_alleles(inputs.alleles, header, samples.normal_name, source) if inputs.alleles else {}
        tumor, normal, counted_alleles = samples.count(threads, progress)

        def to_depth(sample: _Counted, settings: NormalizeOptions) -> Table:
            return normalize(sample.counts, sample.source, reference, settings, genome_map, sample.starts, threads)

        settings = replace(options.normalize, is_tumor=True)
        normal_depth = to_depth(normal, options.normalize) if normal else None
        if normal_depth is not None and not settings.ploidy.sex:
            settings = replace(
                settings, ploidy=replace(settings.ploidy, sex=tuple(normal_depth.header.facts["sex"]["expected"]))
            )
        depth = to_depth(tumor, settings)
        normals = {"the normal": normal_depth} if normal_depth is not None else {}
        lanes = Lanes.of({"the tumour": depth}, normals, BicOptions(True, options.penalty, settings.as_published))
        alleles = rows_of_alleles(counted_alleles) if counted_alleles is not None else alleles
        segments = fit_purity(segment(lanes, threads), alleles, options.purity, options.tumor_ploidy)
        calls = (published_calls if settings.as_published else somatic_calls)(segments)

        export = Export.of(calls, source, reference)
        hits = annotation.hits(export.calls) if annotation else None
        report = build_report(
            export.calls, SampleDepth(depth), None, hits, options.pictures, threads, Tumor(segments, alleles)
        )
        results.add_calls(calls, export, hits, report)
        results.add_genes(export.calls, hits)
        results.add(files.SEG, write_seg, segments)
        results.add(files.SEGMENTS, write_table, segments)
        tables = {files.DEPTH: depth, files.NORMAL_DEPTH: normal_depth, files.ALLELES: counted_alleles}
        for name, table in tables.items() if options.keep_tables else ():
            if table is not None:
                results.add(name, partial(write_table, threads=threads), table)
    return calls


class _FromMatrix:
    def __init__(self, inputs: SomaticInputs) -> None:
        self.source, self.normal_name = inputs.matrix or "", inputs.normal
        matrix = read_matrix(self.source)
        self._tumor = _Counted(self.source, matrix.counts(inputs.tumor))
        self._normal = _Counted(self.source, matrix.counts(inputs.normal)) if inputs.normal else None
        self.header = self._tumor.counts.header

    def count(self, *_: object) -> tuple[_Counted, _Counted | None, Table | None]:
        return self._tumor, self._normal, None


class _FromReads:
    def __init__(
        self, inputs: SomaticInputs, reference: Reference | None, options: SomaticOptions, opened: ExitStack
    ) -> None:
        self._wants_starts = options.normalize.method == GAM
        scanning = replace(options.scan, starts=self._wants_starts)
        self._tumor = opened.enter_context(closing(open_reads(inputs.tumor, reference, scanning)))
        self.source, sample = self._tumor.source, self._tumor.sample
        self.header = Header("", sample.name, sample.contigs)
        self._normal = self.normal_name = None
        if inputs.normal:
            own = replace(scanning, sample=None, index=None)
            normal = open_reads(inputs.normal, reference, own, sample.contigs, self._tumor.regions)
            self._normal = opened.enter_context(closing(normal))
            self.normal_name = self._normal.sample.name
            require_same_reference(self.source, sample.contigs, self._normal.source, self._normal.sample.contigs)
        self._snvs: dict[str, Array] = {}
        if inputs.snvs:
            self._snvs = load_snvs(inputs.snvs, self.normal_name or sample.name, sample.contigs, self.source)

    def count(self, threads: int, progress: Progress | None) -> tuple[_Counted, _Counted | None, Table | None]:
        scan = self._tumor.scan(threads, progress, self._snvs)
        tumor, normal = _Counted(self.source, scan.counts, scan.starts if self._wants_starts else None), None
        if self._normal:
            self._normal.use_bin_size(scan.counts.header.facts["bin_size"])
            own = self._normal.scan(threads, progress)
            normal = _Counted(self._normal.source, own.counts, own.starts if self._wants_starts else None)
        return tumor, normal, scan.alleles if self._snvs else None

"""From counts to depth: the copies and the reads to expect in each bin."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from cnvlet.shared.arrays import Array, runs
from cnvlet.shared.depth.gc_em import GcCurve, fit_curve, fit_curve_as_published
from cnvlet.shared.depth.karyotype import Karyotype, copies_of_y, depth_of_one_copy, level_of
from cnvlet.shared.depth.survey import BLOCK_BINS, survey_bins
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.schemas import NORMALISED
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.genome.contigs import match_names, side_contigs
from cnvlet.shared.genome.copies import ExpectedCopies
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sex import SexChromosomes, find_sex_chromosomes
from cnvlet.shared.parallel import map_contigs

log = logging.getLogger(__name__)

WELL_MAPPED = 0.7  # Of the highest mapping quality.
BASES_THAT_TELL_THE_BUILD = 200_000


def normalize(
    counts: Table, source: str, reference: Reference, options: PloidyOptions, as_published: bool = False, threads: int = 1
) -> Table:
    header = counts.header
    names = reference.match(header.contigs, source)
    reference.check_probes(header.facts.get("probes", []), names, source)
    given = _given_ploidies(options, header.contigs, source)
    skipped = _skipped_contigs(counts, names, given, reference)
    sex = find_sex_chromosomes(
        header.contigs,
        lambda x: reference.bases(names[x], 0, BASES_THAT_TELL_THE_BUILD) if x in names else np.empty(0, np.uint8),
        options.sex_chromosomes,
        options.par,
    )
    if options.ploidy != 2 and not options.sex:
        sex = replace(sex, x=None, y=None)
    survey = survey_bins(counts, reference, names, skipped, sex, threads)

    fit = _Fit(survey.sample, list(counts.rows), sex)
    one_copy = fit.depth_of_one_copy(options, given)
    karyotype = fit.karyotype(one_copy, _y_is_absent(counts, sex, survey.unsequenced))
    x_and_y = dict(zip((sex.x, sex.y or ""), options.sex or karyotype.nearest_normal(), strict=True))
    of_contig = {contig: copies for contig, copies in x_and_y.items() if contig is not None and (sex.x or sex.y)}
    expected = ExpectedCopies(options.ploidy, of_contig | dict.fromkeys(skipped, 0) | given, sex)
    curve = fit.curve(one_copy, as_published)

    def complete(contig: str) -> dict[str, Array]:
        start, end = counts.read(contig, "start", "end")
        gc, usable = survey.bins.read(contig, "gc", "usable")
        copies = expected.at(contig, start + (end - start) // 2)
        return {"copies": copies, "expected": (curve.at(gc) * usable * copies).round(2)}

    builder = TableBuilder({name: NORMALISED[name] for name in ("copies", "expected")})
    for contig, columns in zip(counts.rows, map_contigs(complete, counts.rows, threads), strict=True):
        builder.append(contig, columns)
    facts = {
        "gc_method": "em, as published" if as_published else "em",
        "top_mapq": fit.top_mapq,
        "expected_copies": {"ploidy": options.ploidy}
        | {"contigs": {name: n for name, n in expected.of_contig.items() if name in header.contigs and name not in skipped}}
        | {"par": sex.par, "par_source": sex.par_source},
        "sex": _describe_sex(karyotype, sex, options, sex.x in counts.rows),
        "contigs_skipped": [contig for contig in counts.rows if contig in skipped],
        "contigs_partly_read": survey.unsequenced,
        "shadowed_by_alts": survey.shadowed,
    }
    columns_added = {"gc": survey.bins.columns["gc"]} | builder.finish(header).columns
    return Table(header.derive("depth", **facts), counts.rows, counts.columns | columns_added)


def _given_ploidies(options: PloidyOptions, contigs: dict[str, int], source: str) -> dict[str, int]:
    return {
        match_names([name], "--ploidy", contigs, source)[name]: copies for name, copies in options.contig_ploidy.items()
    }


def _skipped_contigs(counts: Table, names: dict[str, str], given: dict[str, int], reference: Reference) -> set[str]:
    side = side_contigs(counts.header.contigs) - set(given)
    absent = [contig for contig in counts.rows if contig not in names and contig not in side]
    if absent:
        log.warning("%s lacks %s, so these contigs are not assessed", reference.path, some_of(absent))
    if shown := [contig for contig in counts.rows if contig in side]:
        log.info("skipped alternate, decoy, organelle and unplaced contigs: %s", some_of(shown))
    empty = [contig for contig in counts.header.facts["contigs_without_reads"] if contig in names and contig not in side]
    if empty:
        log.info("no reads on %s, so these contigs are not assessed", some_of(empty))
    return side | set(absent) | {contig for contig, copies in given.items() if not copies}


def _y_is_absent(counts: Table, sex: SexChromosomes, partly_read: list[str]) -> bool:
    """A Y without a single read shows that the sample has none only if the file holds the whole genome."""
    contigs, empty = counts.header.contigs, counts.header.facts["contigs_without_reads"]
    if sex.y not in empty or partly_read:
        return False
    side = side_contigs(contigs)
    return not any(contigs[contig] >= contigs[sex.y] / 2 for contig in empty if contig != sex.y and contig not in side)


def _describe_sex(karyotype: Karyotype, sex: SexChromosomes, options: PloidyOptions, has_x: bool) -> dict[str, Any]:
    label = karyotype.label(sex.letters)
    if karyotype.x is not None or karyotype.y is not None:
        is_usual = label in (sex.letters, sex.letters[0] * 2) or "?" in label
        log.log(logging.INFO if is_usual else logging.WARNING, "the sex chromosomes look like %s", label)
        if options.sex and "?" not in label and Karyotype(*options.sex).label(sex.letters) != label:
            log.warning("that is not what --sex says; calls are made against --sex")
        if karyotype.y and round(karyotype.y) and not sex.par_source:
            log.warning("the pseudoautosomal regions of this genome are unknown; if it has any, give them with --par")
    elif has_x and not options.sex:
        log.info("the sex cannot be told from these reads; two copies of %s are expected unless --sex is given", sex.x)
    measured = {name: None if value is None else round(value, 2) for name, value in vars(karyotype).items()}
    return {"karyotype": label, "given": options.sex is not None} | measured


class _Fit:
    """The depth of each contig (and of each PAR), and the GC curve, from a sample of bins."""

    def __init__(self, sample: Array, contigs: list[str], sex: SexChromosomes) -> None:
        self._sample, self._contigs, self._sex = sample, contigs, sex
        # Aligners differ in the highest quality that they give.
        self.top_mapq = top_mapq = max(int(np.quantile(sample["mapq"][sample["count"] > 0], 0.9)), 1)
        self._bins = bins = sample[(sample["mapq"] >= WELL_MAPPED * top_mapq) | (sample["count"] == 0)]
        self._count, self._gc, self._usable = (np.ascontiguousarray(bins[name]) for name in ("count", "gc", "usable"))
        self._parts = runs(2 * bins["contig"] + bins["par"])
        self._sizes = np.array([stop - first for first, stop in self._parts])
        self._is_par = np.array([bins["par"][first] for first, _ in self._parts])
        self._names = [contigs[bins["contig"][first]] for first, _ in self._parts]
        # Each contig's level is free, so that all of them shape the curve before their copies are known.
        self._levels = self._measure_levels(GcCurve(np.ones(101)))
        rough_copies = np.rint(8 * self._levels / np.quantile(self._levels[self._levels > 0], 0.5)) / 8
        self._rough = self._fit(np.where(rough_copies >= 0.25, rough_copies, 0))
        self._levels = self._measure_levels(self._rough)

    def _fit(self, copies: Array) -> GcCurve:
        exposure = np.repeat(copies, self._sizes) * self._usable
        kept = exposure > 0
        return fit_curve(self._gc[kept], self._count[kept], exposure[kept])

    def _block_ratios(self, curve: GcCurve) -> list[Array]:
        expected = curve.at(self._gc) * self._usable
        blocks = [np.arange(first, stop, BLOCK_BINS) for first, stop in self._parts]
        firsts = np.concatenate(blocks)
        ratios = np.add.reduceat(self._count, firsts, dtype=np.int64) / np.add.reduceat(expected, firsts)
        return np.split(ratios, np.cumsum([len(block) for block in blocks])[:-1])

    def _measure_levels(self, curve: GcCurve) -> Array:
        return np.array([level_of(ratios) for ratios in self._block_ratios(curve)])

    def depth_of_one_copy(self, options: PloidyOptions, given: dict[str, int]) -> float:
        """From the autosomes and the PAR, or failing those from X."""
        x, y = self._sex.x, self._sex.y
        stated = dict(zip((x, y), options.sex or (2, 1), strict=True)) | given
        copies = np.array([stated.get(name, options.ploidy) for name in self._names])
        copies[self._is_par] = sum(options.sex or (2,))
        is_autosome = np.array([name not in (x, y) for name in self._names])
        is_x = np.array([name == x for name in self._names])
        for self._anchors in (is_autosome, is_x & self._is_par, is_x, np.ones(len(copies), bool)):
            if (known := self._anchors & (self._levels > 0) & (copies > 0)).any():
                return depth_of_one_copy(self._levels[known], copies[known], self._sizes[known])
        raise InputError("the reads are spread too thinly or unevenly to be a whole genome. Give --regions or --bin-size.")

    def karyotype(self, one_copy: float, y_is_absent: bool) -> Karyotype:
        ratios = self._block_ratios(self._rough)

        def block_copies(contig: str | None) -> Array | None:
            own = [n for n, name in enumerate(self._names) if name == contig and not self._is_par[n]]
            return np.concatenate([ratios[n] for n in own]) / one_copy if own and not self._anchors[own[0]] else None

        x, y = block_copies(self._sex.x), block_copies(self._sex.y)
        return Karyotype(None if x is None else level_of(x), copies_of_y(y) if y is not None else 0 if y_is_absent else None)

    def curve(self, one_copy: float, as_published: bool) -> GcCurve:
        copies = np.rint(self._levels / one_copy)
        if as_published:
            anchors = [self._contigs.index(name) for name, used in zip(self._names, self._anchors, strict=True) if used]
            of_contig = np.zeros(len(self._contigs))
            of_contig[anchors] = copies[self._anchors]
            bins = self._sample[(of_contig[self._sample["contig"]] > 0) & (self._sample["mapq"] > 0)]
            return fit_curve_as_published(bins["gc"], bins["count"], bins["usable"] * of_contig[bins["contig"]])
        curve = self._fit(copies)
        # Overdispersion biases the mixture a little; whole blocks of bins set the scale more exactly.
        ratios = [block / n for block, n in zip(self._block_ratios(curve), copies, strict=True) if n]
        return GcCurve(curve.rates * level_of(np.concatenate(ratios)))

"""From counts to depth: the copies and the reads to expect in each bin."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.karyotype import Karyotype
from cnvlet.shared.depth.levels import ContigLevels
from cnvlet.shared.depth.survey import survey_bins
from cnvlet.shared.errors import some_of
from cnvlet.shared.formats.schemas import NORMALISED
from cnvlet.shared.formats.table import Table, TableBuilder
from cnvlet.shared.genome.contigs import match_names, side_contigs
from cnvlet.shared.genome.copies import ExpectedCopies
from cnvlet.shared.genome.options import PloidyOptions
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sex import SexChromosomes, find_sex_chromosomes
from cnvlet.shared.parallel import map_contigs

log = logging.getLogger(__name__)

BASES_THAT_TELL_THE_BUILD = 200_000


def normalize(
    counts: Table,
    source: str,
    reference: Reference,
    options: PloidyOptions,
    as_published: bool = False,
    threads: int = 1,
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

    levels = ContigLevels(survey.sample, list(counts.rows), sex, options, given)
    karyotype = levels.karyotype(_y_is_absent(counts, sex, survey.unsequenced))
    x_copies, y_copies = options.sex or karyotype.nearest_normal()
    stated = {name: copies for name, copies in ((sex.x, x_copies), (sex.y, y_copies)) if name} | given
    expected = ExpectedCopies(options.ploidy, stated | dict.fromkeys(skipped, 0), x_copies + y_copies, sex)
    curve = levels.curve_as_published() if as_published else levels.curve()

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
        "top_mapq": levels.top_mapq,
        "expected_copies": {"ploidy": options.ploidy, "contigs": stated, "par": sex.par, "par_source": sex.par_source},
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
    empty = [
        contig for contig in counts.header.facts["contigs_without_reads"] if contig in names and contig not in side
    ]
    if empty:
        log.info("no reads on %s, so these contigs are not assessed", some_of(empty))
    return side | set(absent) | {contig for contig, copies in given.items() if not copies}


def _y_is_absent(counts: Table, sex: SexChromosomes, partly_read: list[str]) -> bool:
    """A Y without a single read shows that the sample has none only if the file holds the whole genome."""
    contigs, empty = counts.header.contigs, counts.header.facts["contigs_without_reads"]
    if sex.y is None or sex.y not in empty or partly_read:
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
    x, y = (None if copies is None else round(copies, 2) for copies in (karyotype.x, karyotype.y))
    return {"karyotype": label, "given": options.sex is not None, "x": sex.x, "y": sex.y, "x_copies": x, "y_copies": y}

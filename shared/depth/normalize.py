"""From counts to depth: the copies and the reads to expect in each bin."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from cnvlet.shared.arrays import Array
from cnvlet.shared.depth.karyotype import Y_PRESENT_ABOVE, Karyotype
from cnvlet.shared.depth.levels import ContigLevels
from cnvlet.shared.depth.options import EM, GAM, NormalizeOptions
from cnvlet.shared.depth.rebin import unique_reads_only, with_equal_mappable_bins
from cnvlet.shared.depth.sequence import BinSequence, ReferenceOfCounts
from cnvlet.shared.depth.survey import Survey, survey_bins
from cnvlet.shared.errors import some_of
from cnvlet.shared.formats.schemas import AROUND_SITES, column_type
from cnvlet.shared.formats.table import Table, TableBuilder, in_order, lane_columns
from cnvlet.shared.genome.bundles import Bundles
from cnvlet.shared.genome.contigs import side_contigs
from cnvlet.shared.genome.copies import ExpectedCopies, given_ploidies
from cnvlet.shared.genome.genome_map import GenomeMap
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sex import SexChromosomes, find_sex_chromosomes
from cnvlet.shared.parallel import map_contigs

log = logging.getLogger(__name__)

LEAST_Y_FRAGMENT = 0.02
Y_OF_NORMAL_CELLS = 0.08  # Copies of Y that tell of a male, though his tumour has lost it.
LOW_X = 1.4


def normalize(
    counts: Table,
    source: str,
    reference: Reference | None,
    options: NormalizeOptions,
    genome_map: GenomeMap | None = None,
    starts: Table | None = None,
    threads: int = 1,
) -> Table:
    """`starts` lets the gam method model single positions; without it, that method models bins alone."""
    counts = in_order(counts, counts.header.contigs)
    counts = unique_reads_only(counts) if options.unique_reads and counts.header.libraries else counts
    header, ploidy, named = counts.header, options.ploidy, ReferenceOfCounts(counts, source, reference)
    if genome_map:
        genome_map.check_read_length(header)
    given = given_ploidies(ploidy, header.contigs, source)
    skipped = _skipped_contigs(counts, named.names, given)
    sex = find_sex_chromosomes(header.contigs, named.bases, ploidy.sex_chromosomes, ploidy.par)
    if ploidy.ploidy != 2 and not ploidy.sex:
        sex = replace(sex, x=None, y=None)
    bundles = Bundles(header.contigs, {sex.x, sex.y, *sex.par, *given}, skipped)
    sequence = BinSequence(counts, bundles, named, genome_map, options.method)
    bundled, survey = sequence.counts, survey_bins(counts, sequence, skipped, sex, threads)
    levels = ContigLevels(survey.sample, bundled, sex, options, given)
    karyotype = levels.karyotype(_y_is_absent(counts, sex, survey.unsequenced))
    if options.is_tumor and ploidy.sex and not ploidy.sex[1] and (karyotype.y or 0) > Y_PRESENT_ABOVE:
        log.warning(
            "%s has a %s, though none is expected; check that its normal or --sex is its own", header.sample, sex.y
        )
    if options.is_tumor and karyotype.y is not None and karyotype.y > Y_OF_NORMAL_CELLS:
        karyotype = Karyotype(1, 1)
    if options.is_tumor and not ploidy.sex and karyotype.nearest_normal() == (2, 0) and (karyotype.x or 2) < LOW_X:
        log.warning(
            "X is low and there is no Y: the tumour is taken to be a female's; if it is a male's, give --sex XY"
        )
    x_copies, y_copies = ploidy.sex or karyotype.nearest_normal()
    stated = {name: copies for name, copies in ((sex.x, x_copies), (sex.y, y_copies)) if name} | given
    expected = ExpectedCopies(
        ploidy.ploidy, stated | {bundles.place(own)[0]: 0 for own in skipped}, x_copies + y_copies, sex
    )
    rates = _fit_rates(survey, levels, sequence, options, starts, threads)
    lanes = lane_columns(counts, "expected") if options.method == GAM else []

    def complete(contig: str) -> dict[str, Array]:
        start, end = bundled.read(contig, "start", "end")
        described = dict(zip(sequence.columns, survey.bins.read(contig, *sequence.columns), strict=True))
        copies = expected.at(contig, start + (end - start) // 2)
        reads = rates(contig, described) * (described["usable"] * copies)
        columns = {"copies": copies, "expected": reads.sum(axis=0).round(2)}
        return columns | dict(zip(lanes, reads.round(2), strict=False))

    builder = TableBuilder({name: column_type("depth", name) for name in ("copies", "expected", *lanes)})
    for contig, columns in zip(bundled.rows, map_contigs(complete, bundled.rows, threads), strict=True):
        builder.append(contig, columns)
    facts = {
        "gc_method": options.method + ", as published" * (options.as_published and options.method == EM),
        "top_mapq": levels.top_mapq,
        "expected_copies": {"ploidy": ploidy.ploidy, "contigs": stated, "par": sex.par, "par_source": sex.par_source},
        "sex": _describe_sex(header.sample, karyotype, sex, options, sex.x in counts.rows),
        "contigs_skipped": [contig for contig in counts.rows if contig in skipped],
        "contigs_partly_read": survey.unsequenced,
        "shadowed_by_alts": survey.shadowed,
    }
    shown = ["gc", *["mappability"] * (genome_map is not None or sequence.scales_with_mappability)]
    added = {name: survey.bins.columns[name] for name in shown} | builder.finish(header).columns
    depth = Table(header.derive("depth", **facts), counts.rows, counts.columns | added)
    if options.mappable_per_bin:
        return with_equal_mappable_bins(depth, replace(survey.bins, rows=counts.rows), options.mappable_per_bin)
    return depth


def _fit_rates(
    survey: Survey,
    levels: ContigLevels,
    sequence: BinSequence,
    options: NormalizeOptions,
    starts: Table | None,
    threads: int,
) -> Callable[[str, dict[str, Array]], Array]:
    """A function that gives, for a contig's described bins, the reads to expect per base of one copy: [lane, bin]."""
    bins = levels.bins
    if options.method == GAM:
        from cnvlet.shared.depth.gam import fit_gam

        # With mappability as a covariate, the hard bins have to be seen too.
        sample = survey.sample if sequence.scales_with_mappability else bins
        starts = None if starts is None else sequence.bundles.table(starts)
        gam, fitted = fit_gam(sequence.counts, survey, sample, sequence, starts, threads)
        scale = levels.scale_of(fitted[levels.is_well_mapped] if sequence.scales_with_mappability else fitted)
        return lambda contig, described: scale * gam.rates(contig, described)

    curve = levels.curve_as_published() if options.as_published else levels.curve()
    # Overdispersion biases the mixture a little; whole blocks of bins set the scale more exactly.
    scale = 1 if options.as_published else levels.scale_of(curve.at(bins["gc"]) * bins["usable"])
    return lambda _, described: scale * curve.at(described["gc"])[None]


def _skipped_contigs(counts: Table, names: dict[str, str], given: dict[str, int]) -> set[str]:
    side = side_contigs(counts.header.contigs) - set(given)
    absent = [contig for contig in counts.rows if contig not in names and contig not in side]
    if absent:
        log.warning("the reference lacks %s, so these contigs are not assessed", some_of(absent))
    if shown := [contig for contig in counts.rows if contig in side]:
        log.info("skipped alternate, decoy, organelle and unplaced contigs: %s", some_of(shown))
    empty = [
        contig for contig in counts.header.facts["contigs_without_reads"] if contig in names and contig not in side
    ]
    if empty:
        where = "the parts looked at of " * bool(counts.header.facts.get(AROUND_SITES)) + some_of(empty)
        log.info("%s has no reads on %s, so these contigs are not assessed", counts.header.sample, where)
    return side | set(absent) | {contig for contig, copies in given.items() if not copies}


def _y_is_absent(counts: Table, sex: SexChromosomes, partly_read: list[str]) -> bool:
    """A Y without a single read shows that the sample has none only if the file holds the whole genome."""
    contigs, empty = counts.header.contigs, counts.header.facts["contigs_without_reads"]
    if sex.y is None or sex.y not in empty or partly_read:
        return False
    side = side_contigs(contigs)
    return not any(contigs[contig] >= contigs[sex.y] / 2 for contig in empty if contig != sex.y and contig not in side)


def _describe_sex(
    sample: str, karyotype: Karyotype, sex: SexChromosomes, settings: NormalizeOptions, has_x: bool
) -> dict[str, Any]:
    options = settings.ploidy
    if settings.is_tumor:  # Its own gains and losses are no karyotype.
        karyotype = Karyotype(*options.sex or karyotype.nearest_normal()) if has_x else Karyotype(None, None)
    label = karyotype.label(sex.letters)
    if karyotype.x is not None or karyotype.y is not None:
        is_usual = label in (sex.letters, sex.letters[0] * 2) or label.endswith("?")
        verb = "are taken to be" if settings.is_tumor else "look like"
        log.log(logging.INFO if is_usual else logging.WARNING, "the sex chromosomes of %s %s %s", sample, verb, label)
        if options.sex and "?" not in label and Karyotype(*options.sex).label(sex.letters) != label:
            log.warning("that is not what --sex says; calls are made against --sex")
        if karyotype.y and round(karyotype.y) and not sex.par_source:
            log.warning("the pseudoautosomal regions of this genome are unknown; if it has any, give them with --par")
    elif has_x and not options.sex:
        log.info("the sex of %s cannot be told; two copies of %s are expected unless --sex is given", sample, sex.x)
    has_fragment = not karyotype.nearest_normal()[1] and karyotype.y_share > LEAST_Y_FRAGMENT
    if has_fragment:
        log.warning("%s has part of %s, as after a translocation; give --sex XY to see which part", sample, sex.y)
    x, y = (None if copies is None else round(copies, 2) for copies in (karyotype.x, karyotype.y))
    return {
        "karyotype": label + f" + part of {sex.letters[1]}" * has_fragment,
        "given": options.sex is not None,
        "expected": options.sex or karyotype.nearest_normal(),
        "x": sex.x,
        "y": sex.y,
        "x_copies": x,
        "y_copies": y,
    }

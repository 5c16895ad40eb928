"""SNVs from a file, on the contigs of the reads."""

import logging
from collections.abc import Mapping

from cnvlet.shared.arrays import Array
from cnvlet.shared.errors import InputError
from cnvlet.shared.formats.header import Header
from cnvlet.shared.formats.inputs import display_name
from cnvlet.shared.formats.snvs import Sites, read_allele_counts, read_het_snvs
from cnvlet.shared.genome.contigs import match_contigs, match_names

log = logging.getLogger(__name__)


def load_snvs(
    path: str, sample: str, contigs: Mapping[str, int], contigs_source: str, are_lengths_known: bool = True
) -> dict[str, Array]:
    return place_sites(read_het_snvs(path, sample), path, contigs, contigs_source, are_lengths_known)


def load_alleles(path: str, header: Header, normal: str | None, contigs_source: str) -> dict[str, Array]:
    sites = read_allele_counts(path, header.sample, normal)
    return place_sites(sites, path, header.contigs, contigs_source, header.are_lengths_known)


def place_sites(
    sites: Sites, path: str, contigs: Mapping[str, int], contigs_source: str, are_lengths_known: bool = True
) -> dict[str, Array]:
    rows, lengths = sites
    if not rows:
        log.warning("%s has no passing heterozygous SNVs", display_name(path))
    source, last_starts = display_name(path), {name: int(own[-1, 0]) for name, own in rows.items()}
    if are_lengths_known:
        names = match_contigs(source, contigs, contigs_source, "SNVs called on", lengths, last_starts)
    else:
        names = match_names(rows, source, contigs, contigs_source)
    if len(set(names.values())) < len(names):
        raise InputError(f"{source}: it names a contig both with and without chr. Use one spelling.")
    return {ours: rows[theirs][rows[theirs][:, 0] < contigs[ours]] for theirs, ours in names.items()}

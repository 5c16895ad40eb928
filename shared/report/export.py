"""Calls made ready for other programs: on the reference's contigs, in order, with their genes."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, BinaryIO

from cnvlet.shared.formats.calls import Call, CallSet
from cnvlet.shared.formats.gene_table import GeneHit
from cnvlet.shared.formats.vcf_output import write_vcf
from cnvlet.shared.genome.contigs import place_calls, require_stated_lengths
from cnvlet.shared.genome.reference import Reference

if TYPE_CHECKING:
    from cnvlet.shared.formats.genotypes import Genotypes

UNNAMED_SAMPLE = "sample"


@dataclass(frozen=True)
class Export:
    calls: list[Call]
    samples: list[str]
    contigs: dict[str, int | None]
    reference: Reference | None
    reference_names: dict[str, str]
    genotypes: Genotypes | None = None  # Then `calls` are the sites.

    @classmethod
    def of_cohort(cls, genotypes: Genotypes, source: str, reference: Reference | None) -> Export:
        lengths = genotypes.sites.header.contigs
        names = reference.match(lengths, source) if reference else {}
        contigs: dict[str, int | None] = {**lengths} or {site.chrom: None for site in genotypes.sites.calls}
        return cls(genotypes.sites.calls, genotypes.samples, contigs, reference, names, genotypes)

    @classmethod
    def of(cls, given: CallSet, source: str, reference: Reference | None) -> Export:
        """Contigs keep the names that the reads had, if the calls' header lists them."""
        stated = given.header.contigs if given.header.are_lengths_known else {}
        lengths = stated or (reference.contigs if reference else {})
        names = reference.match(lengths, source) if reference else {}
        if reference:
            require_stated_lengths(given, source, reference.contigs, reference.path)
        calls = place_calls(given.calls, source, lengths, "the reference") if lengths else given.calls
        calls = [replace(call, sample=call.sample or given.header.sample or UNNAMED_SAMPLE) for call in calls]
        calls = CallSet(replace(given.header, contigs=lengths or given.header.contigs), calls).in_genome_order().calls
        samples = sorted({*given.stated_samples, *(call.sample for call in calls)}) or [
            given.header.sample or UNNAMED_SAMPLE
        ]
        if calls and all(call.is_cohort_site for call in given.calls):
            samples = []  # A cohort's sites have no genotypes.
        contigs: dict[str, int | None] = {**lengths} or dict.fromkeys(
            [*given.header.contigs, *(call.chrom for call in calls)]
        )
        return cls(calls, samples, contigs, reference, names)

    def write_vcf(self, gene_hits: list[list[GeneHit]] | None, stream: BinaryIO) -> None:
        cohort = self.genotypes.vcf_columns() if self.genotypes else None
        write_vcf(self.calls, self.samples, self.contigs, self._base_at, gene_hits, stream, cohort)

    def _base_at(self, contig: str, position: int) -> str:
        if self.reference is None or contig not in self.reference_names:
            return "N"
        base = chr(self.reference.bases(self.reference_names[contig], position, position + 1)[0]).upper()
        return base if base in "ACGT" else "N"

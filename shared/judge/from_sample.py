"""The features of calls, from a sample in whichever form it was given."""

from dataclasses import dataclass, field, replace

from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.formats.bed import Regions
from cnvlet.shared.formats.calls import Call, CallSet, by_contig
from cnvlet.shared.formats.snvs import read_common_snps
from cnvlet.shared.genome.contigs import place_calls, read_regions_on, require_stated_lengths
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.genome.sites import place_sites
from cnvlet.shared.judge.around import scan_around
from cnvlet.shared.judge.feature_table import Features
from cnvlet.shared.judge.features import Extras, measure_features
from cnvlet.shared.judge.locate import SampleTables
from cnvlet.shared.judge.samples import Given, KeptTables
from cnvlet.shared.judge.snp_features import SnpFeatures
from cnvlet.shared.reads.scan import Progress, Reads


@dataclass(frozen=True)
class FeatureMeter:
    reference: Reference
    normalize: NormalizeOptions = field(default_factory=NormalizeOptions)
    repeats: Regions | None = None
    snps: SnpFeatures | None = None  # They need reads, and take about as long as all the rest.

    @classmethod
    def for_contigs_of(
        cls,
        sample: Given,
        reference: Reference,
        normalize: NormalizeOptions,
        repeats: str | None,
        common_snps: str | None,
        wants_snps: bool,
    ) -> FeatureMeter:
        known = sample.contigs, sample.source
        common = place_sites(read_common_snps(common_snps), common_snps, *known) if common_snps else None
        snps = SnpFeatures(common) if wants_snps else None
        return cls(reference, normalize, read_regions_on(repeats, *known) if repeats else None, snps)

    def measure(
        self, given: CallSet, sample: Given, threads: int = 1, progress: Progress | None = None
    ) -> tuple[Features, SampleTables]:
        if isinstance(sample.data, KeptTables):
            tables, extras = sample.data.load(), Extras(self.repeats)
        else:
            assert isinstance(sample.data, Reads)
            names = self.reference.match(sample.contigs, sample.source)
            sites = {
                contig: self.snps.sites(contig, own, self.reference, names[contig])
                for contig, own in by_contig(given.calls).items()
                if self.snps and contig in names
            }
            tables, alleles = scan_around(
                sample.data, given.calls, self.reference, self.normalize, sites, threads, progress
            )
            extras = Extras(self.repeats, self.snps, alleles)
        return measure_features(given, tables, self.reference, extras, threads), tables


def calls_for(sample: Given, given: CallSet, source: str) -> list[Call]:
    """On the sample's contigs. Of a file with several samples' calls, only its own."""
    return on_contigs_of(sample, replace(given, calls=given.of_sample(sample.name, source)), source)


def on_contigs_of(sample: Given, given: CallSet, source: str) -> list[Call]:
    """The lengths that the file states must be the sample's, too."""
    require_stated_lengths(given, source, sample.contigs, sample.source)
    return place_calls(given.calls, source, sample.contigs, sample.source)

"""Samples as users give them: reads, the tables of an earlier scan, or earlier readings."""

import logging
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from cnvlet.shared.depth.options import NormalizeOptions
from cnvlet.shared.errors import InputError, some_of
from cnvlet.shared.formats.header import Header, require_same_reference, require_same_sample
from cnvlet.shared.formats.schemas import PAIR_COLUMNS, SAMPLES
from cnvlet.shared.formats.table_io import peek_header, read_table
from cnvlet.shared.genome.reference import Reference
from cnvlet.shared.judge.locate import SampleTables
from cnvlet.shared.reads.options import ScanOptions
from cnvlet.shared.reads.scan import Reads, open_reads
from cnvlet.shared.segment.sample_depth import SampleDepth

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class KeptTables:
    depth: str
    evidence: str

    def load(self, as_published: bool = False, unused: Collection[str] = PAIR_COLUMNS) -> SampleTables:
        depth, evidence = read_table(self.depth, "depth", unused=unused), read_table(self.evidence, "evidence")
        require_same_sample({self.depth: depth.header, self.evidence: evidence.header})
        return SampleTables(SampleDepth(depth, as_published), evidence)


@dataclass(frozen=True)
class Given:
    name: str
    source: str
    contigs: dict[str, int]
    data: Reads | KeptTables | int  # The last is the sample's place in a table of readings.


@contextmanager
def open_samples(
    paths: Sequence[str],
    reference: Reference | None,
    scan: ScanOptions,
    names: Sequence[str] | None = None,
    takes_readings: bool = False,
) -> Iterator[list[Given]]:
    """In the order given, with every header checked. `names` rename the files of reads."""
    headers = {path: peek_header(path) for path in paths}
    of_reads = [path for path, header in headers.items() if header is None]
    if names and len(names) != len(of_reads):
        raise InputError(f"--names has {len(names)} names for {len(of_reads)} files of reads. Give one for each.")
    if len(of_reads) > 1 and (scan.sample or scan.index):
        raise InputError("--sample and --index are for one file of reads. Name several with --names.")
    if of_reads and reference is None:
        raise InputError(f"{of_reads[0]}: reads need their FASTA, as -r; a table must be a file, not a stream.")
    renamed = dict(zip(of_reads, names or (), strict=False))
    with ExitStack() as opened:
        samples, regions = [], None
        spelling = next((header.contigs for header in headers.values() if header), {})
        for path, header in headers.items():
            if header is None:
                own = replace(scan, evidence=True, sample=renamed.get(path, scan.sample))
                reads = opened.enter_context(closing(open_reads(path, reference, own, spelling, regions)))
                spelling, regions = spelling or reads.sample.contigs, reads.regions
                samples.append(Given(reads.sample.name, reads.source, reads.sample.contigs, reads))
            else:
                samples += _of_table(path, header, headers, takes_readings)
        _check(samples)
        yield samples


def check_options_for_reads(samples: Sequence[Given], scan: ScanOptions, normalize: NormalizeOptions) -> None:
    """Tables were counted and normalised when they were made."""
    tables = [sample.name for sample in samples if not isinstance(sample.data, Reads)]
    if tables and (replace(scan, evidence=False), replace(normalize, as_published=False)) != (
        ScanOptions(),
        NormalizeOptions(),
    ):
        problem = (
            "options on reads and on expected depth or copies, such as --sample, --regions and --sex, cannot change "
            f"the tables of {some_of(tables)}"
        )
        if len(tables) == len(samples):
            raise InputError(f"{problem}. Leave them out, or give the reads.")
        log.warning("%s; they apply to the other samples", problem)


def _of_table(path: str, header: Header, headers: Mapping[str, Header | None], takes_readings: bool) -> list[Given]:
    if header.kind == "readings" and takes_readings:
        return [Given(name, path, header.contigs, place) for place, name in enumerate(header.facts[SAMPLES])]
    if header.kind not in ("depth", "evidence"):
        raise InputError(f"{path}: this is a {header.kind} table. Give a sample's reads, or its depth and evidence.")
    wanted = "evidence" if header.kind == "depth" else "depth"
    others = [other for other, own in headers.items() if own and (own.kind, own.sample) == (wanted, header.sample)]
    if not others:
        raise InputError(f"{path}: the {wanted} table of '{header.sample}' is not among the inputs. Give it too.")
    if len(others) > 1:
        raise _named_alike(header.sample, others)
    return [Given(header.sample, path, header.contigs, KeptTables(path, others[0]))] * (header.kind == "depth")


def _check(samples: Sequence[Given]) -> None:
    sources: dict[str, str] = {}
    for sample in samples:
        if sample.name in sources:
            raise _named_alike(sample.name, [sources[sample.name], sample.source])
        if "," in sample.name and len(samples) > 1:
            raise InputError(f"{sample.source}: a cohort's sample cannot be called '{sample.name}'. Drop the comma.")
        sources[sample.name] = sample.source
        require_same_reference(samples[0].source, samples[0].contigs, sample.source, sample.contigs)


def _named_alike(name: str, sources: Sequence[str]) -> InputError:
    return InputError(
        f"two inputs are of sample '{name}': {some_of(sources)}. Give each sample once; if they are "
        "replicates, name their reads apart with --names."
    )

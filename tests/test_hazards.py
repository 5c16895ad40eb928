"""What real references and real files hold that looks like a CNV and is none."""

import numpy as np
import pysam
import pytest
from support import Sample, make_reference, passing, real_x

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.simulate.individual import Change, Individual, Variant
from cnvlet.shared.simulate.sequence import N, mutate, reverse_complement
from cnvlet.shared.simulate.sequencing import Library


def pile_up(header, random, contig, start, length, depth):
    """Clipped, split and discordant reads, many of which agree on a few false junctions."""
    for number in range(depth * length // 300):
        places = start + random.integers(0, length, 2) // 50 * 50 + [0, random.choice([0, 0, 20_000])]
        reverse = random.integers(0, 2, 2)
        for own, mate in ((0, 1), (1, 0)):
            flag = 1 | 64 << own | 16 * reverse[own] | 32 * reverse[mate]
            bases = "".join(random.choice(list("ACGT"), 5)) * 30
            fields = (f"pile{number}", flag, contig, places[own], 60, "100M50S", "=", places[mate], 0, bases, "*")
            tag = f"SA:Z:{contig},{places[own] + 400},{'+-'[reverse[own]]},100S50M,60,0;"
            yield pysam.AlignedSegment.fromstring("\t".join(map(str, (*fields, tag))), header)


def test_a_pile_up_gives_no_passing_call(sample, tmp_path):
    piled = Sample(tmp_path, sample.individual)
    with pysam.AlignmentFile(str(sample.bam)) as bam:
        reads = [*bam, *pile_up(bam.header, np.random.default_rng(1), "chr1", 10_000, 2000, 10_000)]
        with pysam.AlignmentFile(str(piled.bam), "wb0", bam) as out:
            for read in sorted(reads, key=lambda read: (read.reference_id % 2**31, read.reference_start)):
                out.write(read)
    assert [(c.start, c.type) for c in piled.call() if c.claim != "D"] == [
        (c.start, c.type) for c in passing(sample.out / "calls.bed") if c.claim != "D"
    ]
    near = [
        call for call in read_calls(str(piled.out / "calls.bed")).calls if call.chrom == "chr1" and call.start < 35_000
    ]
    assert [call.filter for call in near] == ["Pileup", "Pileup"]


@pytest.mark.parametrize(("divergence", "carried"), [(0, 0), (0.002, 0), (0.02, 1), (0.02, 2)])
def test_a_region_with_an_alt_copy_is_not_called_deleted(tmp_path, divergence, carried):
    primary = real_x(11_000_000, 11_700_000)
    with_alt = primary.copy()
    mutate(with_alt[200_000:330_000], divergence, np.random.default_rng(1))
    variants = [Variant(Change.DELETION, name, 500_000, 510_000) for name in ("usual", "alt")][carried == 2 :][:1]
    individual = Individual({"usual": primary, "alt": with_alt}, variants, {"usual": 2 - carried, "alt": carried})
    reference = {"chr6": primary, "chr6_GL000250v2_alt": reverse_complement(with_alt[200_000:330_000])}
    (call,) = Sample(tmp_path, individual).align(Library(depth=20, duplicate_rate=0), reference).call()
    assert (call.start, call.end, call.cn) == pytest.approx((500_000, 510_000, 1), abs=5)


def test_gaps_are_never_calls(tmp_path):
    reference = make_reference({"1": 2_000_000})
    gaps = [(0, 10_000), (200_000, 200_100), (300_000, 301_000), (400_000, 1_200_000), (1_990_000, 2_000_000)]
    for start, end in gaps:
        reference["1"][start:end] = N
    variants = [Variant(Change.SEAMLESS_DELETION, "1", 1_200_000, 1_250_000)]
    made = Sample(tmp_path, Individual(reference, variants)).simulate()
    (call,) = made.call()
    assert (call.start, call.end) == pytest.approx((1_200_000, 1_250_000), abs=1000)
    assert call.start >= 1_200_000
    assert not any(
        c.start >= start and c.end <= end for c in read_calls(str(made.out / "calls.bed")).calls for start, end in gaps
    )


def test_a_slice_of_a_genome_is_not_a_deletion_of_the_rest(sample, tmp_path, capfd):
    sliced = Sample(tmp_path, sample.individual)
    pysam.view("-b", "-o", str(sliced.bam), str(sample.bam), "chr1:100000-200000", catch_stdout=False)
    assert [call.start for call in sliced.call()] == [130_411, 190_305]
    printed = capfd.readouterr().err
    assert "no reads on chr2" in printed
    assert "only part of chr1" in printed


def test_regions_limit_the_calls(sample, tmp_path):
    (tmp_path / "regions.bed").write_text("chr1\t100000\t200000\nchr2\t0\t150000\n")
    limited = Sample(tmp_path, sample.individual)
    limited.bam = sample.bam
    assert [call.start for call in limited.call("--regions", tmp_path / "regions.bed")] == [130_411, 190_305, 60_501]


def test_a_soft_masked_fasta_with_other_names_gives_the_same_calls(sample, tmp_path):
    renamed = {name.removeprefix("chr"): bases | 32 for name, bases in sample.individual.reference.items()}
    other = Sample(tmp_path, Individual(renamed))
    other.bam = sample.bam
    assert other.call() == passing(sample.out / "calls.bed")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "ref.fa"]

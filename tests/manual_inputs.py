"""The files that the manual's commands name, made from the simulated examples."""

import gzip
import shutil

import numpy as np
import polars as pl
from support import frame_of, program, shell

from cnvlet.shared.judge.names import ADDED_FEATURES

COPIES = {
    "child.bam": ["sample.bam", "family/child.bam"],
    "father.bam": ["family/father.bam"],
    "mother.bam": ["family/mother.bam"],
    "child.cram": ["sample.cram"],
    "normal.bam": ["n.bam", "new.bam"],
    "tumor.bam": ["t.bam"],
    "exome1.bam": ["exome.bam"],
    "targets.bed": ["kit.bed"],
    "trio.ped": ["family.ped"],
    "s/calls.bed": ["calls.bed", "s.calls.bed", "cases/a.bed", "cohort/a.bed", "sites.bed", "dgv.bed"],
    "other-caller.bed": ["controls/b.bed", "cohort/b.bed"],
    "s/counts.tsv": ["counts.tsv"],
    "s/depth.tsv": ["depth.tsv", "s.depth.tsv", "sample.depth.tsv"],
    "s/evidence.tsv": ["ev.tsv", "s.evidence.tsv"],
    "s/depth-calls.bed": ["depth-calls.bed"],
    "t/depth.tsv": ["tumor.depth.tsv", "lane1.tsv", "lane2.tsv"],
    "t/normal-depth.tsv": ["normal.depth.tsv", "normal.tsv"],
    "t/segments.tsv": ["segments.tsv"],
    "t/alleles.tsv": ["alleles.tsv", "tumor.alleles.tsv"],
}


def write_genome_inputs(folder):
    program("bcftools")
    shell(
        """cnvlet demo --examples -o .
        cnvlet germline -r ref.fa -o s --keep-tables child.bam
        cnvlet somatic -r ref.fa -o t --keep-tables --tumor tumor.bam --normal normal.bam --snvs snvs.vcf
        bcftools view snvs.vcf -o n.vcf.gz; cp n.vcf.gz sample.vcf.gz
        bcftools view s/calls.vcf.gz -o delly.bcf; bcftools view delly.bcf -o lumpy.vcf
        mkdir cases controls cohort exomes family""",
        folder,
    )
    for source, names in COPIES.items():
        for name in names:
            shutil.copy(folder / source, folder / name)
    (folder / "cnvnator.txt").write_text("deletion\tchr1:30401-37000\t6600\t0.5\t1e-9\t1e-9\t1e-9\t1e-9\t0\n")
    exons = [line.split("\t") for line in (folder / "targets.bed").read_text().splitlines()]
    gtf = "".join(f'{c}\t.\texon\t{int(a) + 1}\t{b}\t.\t+\t.\tgene_id "{name}";\n' for c, a, b, name in exons)
    (folder / "genes.gtf").write_text(gtf)
    (folder / "genes.gtf.gz").write_bytes(gzip.compress(gtf.encode()))
    tumor, normal = (frame_of(folder / "t" / name) for name in ("depth.tsv", "normal-depth.tsv"))
    tumor.select("chrom", "start", "end", "gc", T1="count", N1=normal["count"]).write_csv(
        folder / "matrix.tsv", separator="\t"
    )
    alleles = frame_of(folder / "alleles.tsv").select("chrom", "ref_count", "alt_count", position="end")
    alleles.write_csv(folder / "alleles.tsv", separator="\t")
    _write_training_tables(folder)
    # A glob of reads should find one kind.
    for path in folder.glob("exome?.bam*"):
        path.rename(folder / "exomes" / path.name)


def _write_training_tables(folder):
    """Far more calls than the examples have. The even ones are true, inherited and made by three callers."""
    random, number = np.random.default_rng(0), np.arange(60)
    is_true = number % 2 == 0
    places = {"chrom": "chr1", "start": 1000 * number, "end": 1000 * number + 500, "type": "DEL"}
    features = {name: random.normal(is_true) for name in ADDED_FEATURES}
    calls = pl.DataFrame({**places, "support": 1 + 2 * is_true, **features})
    calls.with_columns(label=is_true).write_csv(folder / "labelled.tsv", separator="\t")
    calls.write_csv(folder / "features.tsv", separator="\t")
    calls.filter(is_true).select(*places).write_csv(folder / "truth.bed", separator="\t")
    shutil.copy(folder / "trio.ped", folder / "trios.ped")
    shutil.rmtree(folder / "s"), shutil.rmtree(folder / "t")
    for name, own in (("child", calls), ("father", calls.filter(is_true)), ("mother", calls.filter(is_true))):
        (folder / name).mkdir()
        own.with_columns(sample=pl.lit(name)).write_csv(folder / name / "features.tsv", separator="\t")


def write_exome_inputs(folder, genome):
    for path in (*genome.glob("ref.fa*"), genome / "kit.bed", genome / "genes.gtf.gz"):
        shutil.copy(path, folder)
    for number, name in enumerate([*"abcdef", "exome", "new"], 1):
        shutil.copy(genome / "exomes" / f"exome{number}.bam", folder / f"{name}.bam")
    shell(
        """for s in *.bam; do bam-counts $s --targets kit.bed -r ref.fa > ${s%.bam}.counts.tsv; done
        mkdir out; panel-normalize ?.counts.tsv --save-panel kit.panel.tsv.gz > /dev/null
        cp kit.panel.tsv.gz out/panel.tsv.gz""",
        folder,
    )
    counts = {name: frame_of(folder / f"{name}.counts.tsv") for name in "abcdef"}
    matrix = counts["a"].select("chrom", "start", "end", **{name: own["count"] for name, own in counts.items()})
    matrix.write_csv(folder / "matrix.tsv", separator="\t")

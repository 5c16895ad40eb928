"""The names of a recipe's outputs."""

ALL = (CALLS, VCF, TBI, CSI, REPORT, QC, GENES, COUNTS, EVIDENCE, DEPTH, DEPTH_CALLS) = (
    "calls.bed",
    "calls.vcf.gz",
    "calls.vcf.gz.tbi",
    "calls.vcf.gz.csi",
    "report.html",
    "qc_mqc.json",
    "calls.genes.tsv",
    "counts.tsv",
    "evidence.tsv",
    "depth.tsv",
    "depth-calls.bed",
)

"""The names of the recipes' outputs."""

CALLS, VCF, TBI, CSI = "calls.bed", "calls.vcf.gz", "calls.vcf.gz.tbi", "calls.vcf.gz.csi"
REPORT, QC, GENES, PARALOGS = "report.html", "qc_mqc.json", "calls.genes.tsv", "paralogs.tsv"
SEG, SEGMENTS = "segments.seg", "segments.tsv"
# With --keep-tables.
COUNTS, EVIDENCE, DEPTH, DEPTH_CALLS = "counts.tsv", "evidence.tsv", "depth.tsv", "depth-calls.bed"
NORMAL_DEPTH, ALLELES = "normal-depth.tsv", "alleles.tsv"

ALL = [CALLS, VCF, TBI, CSI, REPORT, QC, GENES, PARALOGS, SEG, SEGMENTS]
ALL += [COUNTS, EVIDENCE, DEPTH, DEPTH_CALLS, NORMAL_DEPTH, ALLELES]

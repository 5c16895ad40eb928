"""The names of the recipes' outputs."""

CALLS, VCF, TBI, CSI = "calls.bed", "calls.vcf.gz", "calls.vcf.gz.tbi", "calls.vcf.gz.csi"
REPORT, QC, GENES, PARALOGS = "report.html", "qc_mqc.json", "calls.genes.tsv", "paralogs.tsv"
SEG, SEGMENTS = "segments.seg", "segments.tsv"
SAMPLES, SITES, FAMILIES = "samples", "sites.bed", "families.tsv"  # Of a cohort.
POOR_TARGETS, PANEL = "poor-targets.tsv", "panel.tsv.gz"
# With --keep-tables.
COUNTS, EVIDENCE, DEPTH, DEPTH_CALLS = "counts.tsv", "evidence.tsv", "depth.tsv", "depth-calls.bed"
NORMAL_DEPTH, ALLELES, FEATURES = "normal-depth.tsv", "alleles.tsv", "features.tsv"

ALL = [CALLS, VCF, TBI, CSI, REPORT, QC, GENES, PARALOGS, SEG, SEGMENTS, SITES, FAMILIES, POOR_TARGETS, PANEL]
ALL += [COUNTS, EVIDENCE, DEPTH, DEPTH_CALLS, NORMAL_DEPTH, ALLELES, FEATURES]
KEPT = (DEPTH, EVIDENCE)

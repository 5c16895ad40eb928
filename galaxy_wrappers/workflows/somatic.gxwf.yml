class: GalaxyWorkflow
label: cnvlet somatic
doc: Segments a tumour against its normal, and fits its purity, ploidy and copy numbers.
license: MIT
creator:
  - class: Organization
    name: The cnvlet contributors
inputs:
  tumor:
    type: data
    format: [bam, cram]
    doc: The tumour's aligned reads.
    position: {left: 0, top: 0}
  normal:
    type: data
    format: [bam, cram]
    doc: The matched normal's aligned reads.
    position: {left: 0, top: 120}
  reference:
    type: data
    format: [fasta]
    doc: The FASTA that the reads were aligned to.
    position: {left: 0, top: 240}
  snvs:
    type: data
    format: [vcf, vcf_bgzip]
    doc: The inherited SNVs.
    position: {left: 0, top: 360}
  snv_sample:
    type: string
    optional: true
    doc: The normal's name in the VCF, if that has several samples.
    position: {left: 0, top: 480}
  bin_size:
    type: int
    default: 100
    doc: For both samples. About 3000 divided by the tumour's depth suits, so 100 at 30x.
    position: {left: 0, top: 600}
  sex:
    type: string
    optional: true
    doc: Such as XX or XY. Give it, since a tumour that has lost X or Y hides it.
    position: {left: 0, top: 720}
  genes:
    type: data
    format: [bed, gff3, gtf]
    optional: true
    doc: Genes to name in the results.
    position: {left: 0, top: 840}
outputs:
  calls:
    outputSource: fit/calls
  segments:
    outputSource: fit/fitted
  vcf:
    outputSource: export/vcf
  seg:
    outputSource: export/seg
  report_html:
    outputSource: report/report
  report_pdf:
    outputSource: report/pdf
  qc:
    outputSource: report/qc
steps:
  count_tumor:
    tool_id: cnvlet_bam_counts
    doc: Count the tumour's reads and alleles.
    position: {left: 300, top: 0}
    in:
      reads: tumor
      counting|bin_size: bin_size
      counting|snvs: snvs
      counting|snv_sample: snv_sample
      reference|fasta: reference
    state:
      reference: {source: history}
      counting: {place: bins, wants_evidence: false, wants_starts: true}
  count_normal:
    tool_id: cnvlet_bam_counts
    doc: Count the normal's reads.
    position: {left: 300, top: 400}
    in:
      reads: normal
      counting|bin_size: bin_size
      reference|fasta: reference
    state:
      reference: {source: history}
      counting: {place: bins, wants_evidence: false, wants_starts: true}
  normalize_tumor:
    tool_id: cnvlet_gc_normalize
    doc: Correct the tumour for bias.
    position: {left: 600, top: 0}
    in:
      counts: count_tumor/counts
      expected|starts: count_tumor/starts
      copies|sex: sex
      reference|fasta: reference
    state:
      reference: {source: history}
      expected: {method: gam}
      tumor: true
  normalize_normal:
    tool_id: cnvlet_gc_normalize
    doc: Correct the normal for bias.
    position: {left: 600, top: 400}
    in:
      counts: count_normal/counts
      expected|starts: count_normal/starts
      copies|sex: sex
      reference|fasta: reference
    state:
      reference: {source: history}
      expected: {method: gam}
  segment:
    tool_id: cnvlet_bic_segment
    doc: Segment the tumour against the normal.
    position: {left: 900, top: 0}
    in:
      depth: normalize_tumor/depth
      normal: normalize_normal/depth
    state:
      wants_segments: true
  fit:
    tool_id: cnvlet_purity_fit
    doc: Fit purity and ploidy.
    position: {left: 1200, top: 0}
    in:
      segments: segment/segments
      alleles: count_tumor/alleles
  export:
    tool_id: cnvlet_export_calls
    doc: Write VCF and SEG.
    position: {left: 1500, top: 0}
    in:
      calls: fit/calls
      segments: fit/fitted
      genes: genes
      reference|fasta: reference
    state:
      reference: {source: history}
  report:
    tool_id: cnvlet_cnv_report
    doc: Report on the tumour.
    position: {left: 1500, top: 400}
    in:
      calls: fit/calls
      depth: normalize_tumor/depth
      segments: fit/fitted
      alleles: count_tumor/alleles
      genes: genes

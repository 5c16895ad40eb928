class: GalaxyWorkflow
label: cnvlet germline
doc: Calls and judges the CNVs of each whole genome, then genotypes every sample at every site.
license: MIT
creator:
  - class: Organization
    name: The cnvlet contributors
inputs:
  reads:
    type: collection
    collection_type: list
    format: [bam, cram]
    doc: Aligned reads, a dataset for each sample.
    position: {left: 0, top: 0}
  reference:
    type: data
    format: [fasta]
    doc: The FASTA that the reads were aligned to.
    position: {left: 0, top: 120}
  genes:
    type: data
    format: [bed, gff3, gtf]
    optional: true
    doc: Genes to name in the results.
    position: {left: 0, top: 240}
  pedigree:
    type: data
    format: [tabular, tsv, txt]
    optional: true
    doc: PED or FAM.
    position: {left: 0, top: 360}
outputs:
  sample_calls:
    outputSource: judge/calls
  calls:
    outputSource: genotype/calls
  vcf:
    outputSource: genotype/vcf
  report_html:
    outputSource: report/report
  report_pdf:
    outputSource: report/pdf
  qc:
    outputSource: report/qc
steps:
  count:
    tool_id: cnvlet_bam_counts
    doc: Count the reads in bins, and collect the abnormal ones.
    position: {left: 300, top: 0}
    in:
      reads: reads
      reference|fasta: reference
    state:
      reference: {source: history}
      counting: {place: bins, wants_evidence: true}
  normalize:
    tool_id: cnvlet_gc_normalize
    doc: Correct for GC content.
    position: {left: 600, top: 0}
    in:
      counts: count/counts
      reference|fasta: reference
    state:
      reference: {source: history}
  erds:
    tool_id: cnvlet_hmm_call
    doc: Propose calls from depth.
    position: {left: 900, top: 0}
    in:
      depth: normalize/depth
    state:
      calling: {model: erds}
  refine:
    tool_id: cnvlet_pem_refine
    doc: Sharpen them, and add small ones.
    position: {left: 1200, top: 0}
    in:
      given: erds/calls
      evidence: count/evidence
      depth: normalize/depth
  bic:
    tool_id: cnvlet_bic_segment
    doc: Propose calls from segments.
    position: {left: 900, top: 400}
    in:
      depth: normalize/depth
    state:
      wants_segments: false
  pse:
    tool_id: cnvlet_hmm_call
    doc: Propose calls from read pairs.
    position: {left: 900, top: 800}
    in:
      depth: normalize/depth
      calling|evidence: count/evidence
    state:
      calling: {model: pse}
  unite:
    tool_id: cnvlet_merge_calls
    doc: Unite the three methods' proposals.
    position: {left: 1500, top: 0}
    in:
      merging|callers_0|calls: refine/calls
      merging|callers_1|calls: bic/calls
      merging|callers_2|calls: pse/calls
    state:
      merging: {across: callers, callers: [{}, {}, {}]}
      names: erds,bic,pse
      priority: erds,bic,pse
      keep_failed: true
  measure:
    tool_id: cnvlet_jacg_features
    doc: Measure each proposal.
    position: {left: 1800, top: 0}
    in:
      calls: unite/merged
      data|depth: normalize/depth
      data|evidence: count/evidence
      reference|fasta: reference
    state:
      reference: {source: history}
      data: {kind: tables}
  judge:
    tool_id: cnvlet_rf_judge
    doc: Judge each proposal.
    position: {left: 2100, top: 0}
    in:
      features: measure/features
    state:
      drop_below: 0.02
  report:
    tool_id: cnvlet_cnv_report
    doc: Report on each sample.
    position: {left: 2400, top: 0}
    in:
      calls: judge/calls
      depth: normalize/depth
      evidence: count/evidence
      genes: genes
  sites:
    tool_id: cnvlet_merge_calls
    doc: Merge the samples' calls into sites.
    position: {left: 2400, top: 400}
    in:
      merging|calls: judge/calls
    state:
      merging: {across: samples}
  genotype:
    tool_id: cnvlet_genotype_calls
    doc: Genotype every sample at every site.
    position: {left: 2700, top: 0}
    in:
      sites: sites/merged
      data|depth: normalize/depth
      data|evidence: count/evidence
      genes: genes
      ped: pedigree
      reference|fasta: reference
    state:
      reference: {source: history}
      data: {kind: tables}

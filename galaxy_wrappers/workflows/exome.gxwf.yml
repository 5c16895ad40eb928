class: GalaxyWorkflow
label: cnvlet exome
doc: Calls and genotypes a batch of six or more exomes or gene panels.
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
  targets:
    type: data
    format: [bed]
    doc: The capture targets.
    position: {left: 0, top: 240}
  genes:
    type: data
    format: [bed, gff3, gtf]
    optional: true
    doc: Genes to name in the results.
    position: {left: 0, top: 360}
  pedigree:
    type: data
    format: [tabular, tsv, txt]
    optional: true
    doc: PED or FAM.
    position: {left: 0, top: 480}
outputs:
  calls:
    outputSource: call/calls
  vcf:
    outputSource: genotype/vcf
  poor_targets:
    outputSource: normalize/poor_targets
  report_html:
    outputSource: report/report
  report_pdf:
    outputSource: report/pdf
  qc:
    outputSource: report/qc
steps:
  count:
    tool_id: cnvlet_bam_counts
    doc: Count the reads on the targets.
    position: {left: 300, top: 0}
    in:
      reads: reads
      counting|targets: targets
      reference|fasta: reference
    state:
      reference: {source: history}
      counting: {place: targets}
  normalize:
    tool_id: cnvlet_panel_normalize
    doc: Predict each sample from the others.
    position: {left: 600, top: 0}
    in:
      counts: count/counts
      ped: pedigree
    state:
      reference: {source: none}
  call:
    tool_id: cnvlet_hmm_call
    doc: Call with CANOES.
    position: {left: 900, top: 0}
    in:
      depth: normalize/depth
    state:
      calling: {model: canoes}
  genotype:
    tool_id: cnvlet_genotype_calls
    doc: Genotype every sample at every call.
    position: {left: 1200, top: 0}
    in:
      sites: call/calls
      data|depth: normalize/depth
      genes: genes
      ped: pedigree
      reference|fasta: reference
    state:
      reference: {source: history}
      data: {kind: exomes}
      pass_only: true
  report:
    tool_id: cnvlet_cnv_report
    doc: Report on the batch.
    position: {left: 1200, top: 400}
    in:
      calls: call/calls
      depth: normalize/depth
      genes: genes

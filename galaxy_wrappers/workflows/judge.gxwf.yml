class: GalaxyWorkflow
label: cnvlet judge
doc: Judges another caller's calls against one sample's reads.
license: MIT
creator:
  - class: Organization
    name: The cnvlet contributors
inputs:
  proposed:
    type: data
    format: [bed, tabular, txt, vcf, vcf_bgzip, bcf]
    doc: The calls to judge. Unite those of several callers with cnvlet merge-calls first.
    position: {left: 0, top: 0}
  reads:
    type: data
    format: [bam, cram]
    doc: The sample's aligned reads.
    position: {left: 0, top: 120}
  reference:
    type: data
    format: [fasta]
    doc: The FASTA that the reads were aligned to.
    position: {left: 0, top: 240}
  genes:
    type: data
    format: [bed, gff3, gtf]
    optional: true
    doc: Genes to name in the results.
    position: {left: 0, top: 360}
outputs:
  calls:
    outputSource: judge/calls
  vcf:
    outputSource: export/vcf
steps:
  measure:
    tool_id: cnvlet_jacg_features
    doc: Measure each call in the reads.
    position: {left: 300, top: 0}
    in:
      calls: proposed
      data|reads: reads
      reference|fasta: reference
    state:
      reference: {source: history}
      data: {kind: reads}
  judge:
    tool_id: cnvlet_rf_judge
    doc: Judge each call.
    position: {left: 600, top: 0}
    in:
      features: measure/features
  export:
    tool_id: cnvlet_export_calls
    doc: Write the VCF.
    position: {left: 900, top: 0}
    in:
      calls: judge/calls
      genes: genes
      reference|fasta: reference
    state:
      reference: {source: history}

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
# Every field is stated, or Galaxy's editor would open with a list of the missing ones.
steps:
  measure:
    tool_id: cnvlet_jacg_features
    doc: Measure each call in the reads.
    position: {left: 260, top: 0}
    state:
      calls: {$link: proposed}
      data: {kind: reads, reads: {$link: reads}, sample: null}
      reference: {source: history, fasta: {$link: reference}}
      repeats: null
      common_snps: null
      copies: {sex: null, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  judge:
    tool_id: cnvlet_rf_judge
    doc: Judge each call.
    position: {left: 520, top: 0}
    state:
      features: {$link: measure/features}
      model: null
      threshold: 0.5
      drop_below: 0
      as_published: false
  export:
    tool_id: cnvlet_export_calls
    doc: Write the VCF.
    position: {left: 780, top: 0}
    state:
      calls: {$link: judge/calls}
      reference: {source: history, fasta: {$link: reference}}
      pass_only: false
      genes: {$link: genes}
      track: {shows: nothing}
      segments: null

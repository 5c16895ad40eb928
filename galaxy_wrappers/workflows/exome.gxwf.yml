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
# Every field is stated, or Galaxy's editor would open with a list of the missing ones.
steps:
  count:
    tool_id: cnvlet_bam_counts
    doc: Count the reads on the targets.
    position: {left: 260, top: 0}
    state:
      reads: {$link: reads}
      reference: {source: history, fasta: {$link: reference}}
      counting: {place: targets, targets: {$link: targets}}
      sample: null
      filters: {min_mapq: null, keep_duplicates: false, exclude_flags: 3844}
  normalize:
    tool_id: cnvlet_panel_normalize
    doc: Predict each sample from the others.
    position: {left: 520, top: 0}
    state:
      counts: {$link: count/counts}
      reference: {source: none}
      ped: {$link: pedigree}
      panel: null
      chosen: []
      wants_panel: false
      as_published: false
      copies: {sex: null, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  call:
    tool_id: cnvlet_hmm_call
    doc: Call with CANOES.
    position: {left: 780, top: 0}
    state:
      depth: {$link: normalize/depth}
      calling: {model: canoes}
      as_published: false
  genotype:
    tool_id: cnvlet_genotype_calls
    doc: Genotype every sample at every call.
    position: {left: 1040, top: 0}
    state:
      sites: {$link: call/calls}
      data: {kind: exomes, depth: {$link: normalize/depth}}
      reference: {source: history, fasta: {$link: reference}}
      pass_only: true
      genes: {$link: genes}
      ped: {$link: pedigree}
      cohort: {sample: null, names: null, people: []}
      copies: {sex: null, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  report:
    tool_id: cnvlet_cnv_report
    doc: Report on the batch.
    position: {left: 1040, top: 400}
    state:
      calls: {$link: call/calls}
      depth: {$link: normalize/depth}
      evidence: null
      segments: null
      alleles: null
      genes: {$link: genes}
      pictures: null

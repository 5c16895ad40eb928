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
# Every field is stated, or Galaxy's editor would open with a list of the missing ones.
steps:
  count:
    tool_id: cnvlet_bam_counts
    doc: Count the reads in bins, and collect the abnormal ones.
    position: {left: 260, top: 0}
    state:
      reads: {$link: reads}
      reference: {source: history, fasta: {$link: reference}}
      counting:
        place: bins
        regions: null
        bin_size: null
        wants_evidence: true
        wants_starts: false
        snvs: null
        snv_sample: null
      sample: null
      filters: {min_mapq: null, keep_duplicates: false, exclude_flags: 3844}
  normalize:
    tool_id: cnvlet_gc_normalize
    doc: Correct for GC content.
    position: {left: 520, top: 0}
    state:
      counts: {$link: count/counts}
      reference: {source: history, fasta: {$link: reference}}
      sample: null
      tumor: false
      as_published: false
      expected: {method: em, starts: null, map: null, unique_reads: false, mappable_per_bin: null}
      copies: {sex: null, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  erds:
    tool_id: cnvlet_hmm_call
    doc: Propose calls from depth.
    position: {left: 780, top: 0}
    state:
      depth: {$link: normalize/depth}
      calling: {model: erds, snvs: null, map: null}
      as_published: false
  refine:
    tool_id: cnvlet_pem_refine
    doc: Sharpen them, and add small ones.
    position: {left: 1040, top: 0}
    state:
      given: {$link: erds/calls}
      evidence: {$link: count/evidence}
      depth: {$link: normalize/depth}
      given_only: false
      as_published: false
  bic:
    tool_id: cnvlet_bic_segment
    doc: Propose calls from segments.
    position: {left: 780, top: 400}
    state:
      depth: {$link: normalize/depth}
      lanes: []
      tumor: false
      normal: null
      normal_lanes: []
      penalty: null
      wants_segments: false
      as_published: false
  pse:
    tool_id: cnvlet_hmm_call
    doc: Propose calls from read pairs.
    position: {left: 780, top: 800}
    state:
      depth: {$link: normalize/depth}
      calling: {model: pse, evidence: {$link: count/evidence}}
      as_published: false
  unite:
    tool_id: cnvlet_merge_calls
    doc: Unite the three methods' proposals.
    position: {left: 1300, top: 0}
    state:
      merging:
        across: callers
        callers: [{calls: {$link: refine/calls}}, {calls: {$link: bic/calls}}, {calls: {$link: pse/calls}}]
        sample: null
      names: 'erds,bic,pse'
      priority: 'erds,bic,pse'
      overlap: 0.5
      min_support: 1
      keep_failed: true
  measure:
    tool_id: cnvlet_jacg_features
    doc: Measure each proposal.
    position: {left: 1560, top: 0}
    state:
      calls: {$link: unite/merged}
      data: {kind: tables, depth: {$link: normalize/depth}, evidence: {$link: count/evidence}}
      reference: {source: history, fasta: {$link: reference}}
      repeats: null
      common_snps: null
      copies: {sex: null, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  judge:
    tool_id: cnvlet_rf_judge
    doc: Judge each proposal.
    position: {left: 1820, top: 0}
    state:
      features: {$link: measure/features}
      model: null
      threshold: 0.5
      drop_below: 0.02
      as_published: false
  report:
    tool_id: cnvlet_cnv_report
    doc: Report on each sample.
    position: {left: 2080, top: 0}
    state:
      calls: {$link: judge/calls}
      depth: {$link: normalize/depth}
      evidence: {$link: count/evidence}
      segments: null
      alleles: null
      genes: {$link: genes}
      pictures: null
  sites:
    tool_id: cnvlet_merge_calls
    doc: Merge the samples' calls into sites.
    position: {left: 2080, top: 400}
    state:
      merging: {across: samples, calls: {$link: judge/calls}}
      names: null
      priority: null
      overlap: 0.5
      min_support: 1
      keep_failed: false
  genotype:
    tool_id: cnvlet_genotype_calls
    doc: Genotype every sample at every site.
    position: {left: 2340, top: 0}
    state:
      sites: {$link: sites/merged}
      data:
        kind: tables
        depth: {$link: normalize/depth}
        evidence: {$link: count/evidence}
        earlier: null
        wants_readings: false
      reference: {source: history, fasta: {$link: reference}}
      pass_only: false
      genes: {$link: genes}
      ped: {$link: pedigree}
      cohort: {sample: null, names: null, people: []}
      copies: {sex: null, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}

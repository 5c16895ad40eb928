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
# Every field is stated, or Galaxy's editor would open with a list of the missing ones.
steps:
  count_tumor:
    tool_id: cnvlet_bam_counts
    doc: Count the tumour's reads and alleles.
    position: {left: 260, top: 0}
    state:
      reads: {$link: tumor}
      reference: {source: history, fasta: {$link: reference}}
      counting:
        place: bins
        regions: null
        bin_size: {$link: bin_size}
        wants_evidence: false
        wants_starts: true
        snvs: {$link: snvs}
        snv_sample: {$link: snv_sample}
      sample: null
      filters: {min_mapq: null, keep_duplicates: false, exclude_flags: 3844}
  count_normal:
    tool_id: cnvlet_bam_counts
    doc: Count the normal's reads.
    position: {left: 260, top: 400}
    state:
      reads: {$link: normal}
      reference: {source: history, fasta: {$link: reference}}
      counting:
        place: bins
        regions: null
        bin_size: {$link: bin_size}
        wants_evidence: false
        wants_starts: true
        snvs: null
        snv_sample: null
      sample: null
      filters: {min_mapq: null, keep_duplicates: false, exclude_flags: 3844}
  normalize_tumor:
    tool_id: cnvlet_gc_normalize
    doc: Correct the tumour for bias.
    position: {left: 520, top: 0}
    state:
      counts: {$link: count_tumor/counts}
      reference: {source: history, fasta: {$link: reference}}
      sample: null
      tumor: true
      as_published: false
      expected:
        method: gam
        starts: {$link: count_tumor/starts}
        map: null
        unique_reads: false
        mappable_per_bin: null
      copies: {sex: {$link: sex}, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  normalize_normal:
    tool_id: cnvlet_gc_normalize
    doc: Correct the normal for bias.
    position: {left: 520, top: 400}
    state:
      counts: {$link: count_normal/counts}
      reference: {source: history, fasta: {$link: reference}}
      sample: null
      tumor: false
      as_published: false
      expected:
        method: gam
        starts: {$link: count_normal/starts}
        map: null
        unique_reads: false
        mappable_per_bin: null
      copies: {sex: {$link: sex}, stated: [], pseudoautosomal: {build: recognised}, sex_chromosomes: null}
  segment:
    tool_id: cnvlet_bic_segment
    doc: Segment the tumour against the normal.
    position: {left: 780, top: 0}
    state:
      depth: {$link: normalize_tumor/depth}
      lanes: []
      tumor: false
      normal: {$link: normalize_normal/depth}
      normal_lanes: []
      penalty: null
      wants_segments: true
      as_published: false
  fit:
    tool_id: cnvlet_purity_fit
    doc: Fit purity and ploidy.
    position: {left: 1040, top: 0}
    state:
      segments: {$link: segment/segments}
      alleles: {$link: count_tumor/alleles}
      purity: null
      ploidy: null
  export:
    tool_id: cnvlet_export_calls
    doc: Write VCF and SEG.
    position: {left: 1300, top: 0}
    state:
      calls: {$link: fit/calls}
      reference: {source: history, fasta: {$link: reference}}
      pass_only: false
      genes: {$link: genes}
      track: {shows: nothing}
      segments: {$link: fit/fitted}
  report:
    tool_id: cnvlet_cnv_report
    doc: Report on the tumour.
    position: {left: 1300, top: 400}
    state:
      calls: {$link: fit/calls}
      depth: {$link: normalize_tumor/depth}
      evidence: null
      segments: {$link: fit/fitted}
      alleles: {$link: count_tumor/alleles}
      genes: {$link: genes}
      pictures: null

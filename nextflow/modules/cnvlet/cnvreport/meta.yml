name: cnvlet_cnvreport
description: Write a self-contained HTML report, and QC figures for MultiQC
keywords:
  - copy number
  - report
  - qc
  - multiqc
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - calls:
        type: file
        description: A calls table
        ontologies: []
    - depth:
        type: file
        description: The table from gc-normalize or panel-normalize
        ontologies: []
    - evidence:
        type: file
        description: The evidence table from bam-counts. Optional
        ontologies: []
    - segments:
        type: file
        description: A tumour's segments, from bic-segment or purity-fit. Optional
        ontologies: []
    - alleles:
        type: file
        description: A tumour's reads at heterozygous SNVs. Optional
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - genes:
        type: file
        description: Genes to name, as BED, GFF3 or GTF. Optional
        ontologies: []
output:
  report:
    - - meta:
          type: map
          description: The first input's map
      - "*.report.html":
          type: file
          description: The report
          pattern: "*.report.html"
          ontologies: []
  qc:
    - - meta:
          type: map
          description: The first input's map
      - "*.qc_mqc.json":
          type: file
          description: The QC figures, as MultiQC custom content
          pattern: "*.qc_mqc.json"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - cnv-report --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version
topics:
  versions:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - cnv-report --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

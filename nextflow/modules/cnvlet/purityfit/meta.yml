name: cnvlet_purityfit
description: Fit a tumour's purity and ploidy, and add whole copy numbers to its segments
keywords:
  - copy number
  - tumour
  - purity
  - ploidy
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - segments:
        type: file
        description: The segments from bic-segment
        ontologies: []
    - alleles:
        type: file
        description: A tumour's reads at heterozygous SNVs. Optional
        ontologies: []
output:
  segments:
    - - meta:
          type: map
          description: The first input's map
      - "*.segments.tsv":
          type: file
          description: The segments with their copy numbers, and the fit in the header
          pattern: "*.segments.tsv"
          ontologies: []
  calls:
    - - meta:
          type: map
          description: The first input's map
      - "*.calls.bed":
          type: file
          description: The calls that follow from the fit
          pattern: "*.calls.bed"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - purity-fit --version | cut -d ' ' -f 2:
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
      - purity-fit --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

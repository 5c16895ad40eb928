name: cnvlet_cnvregions
description: Find recurrent regions, and test each for more carriers among cases than among controls
keywords:
  - copy number
  - association
  - case-control
  - cohort
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - cases:
        type: file
        description: The cases' calls
        ontologies: []
    - controls:
        type: file
        description: The controls' calls
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - genes:
        type: file
        description: Genes to name, as BED, GFF3 or GTF. Optional
        ontologies: []
output:
  regions:
    - - meta:
          type: map
          description: The first input's map
      - "*.regions.tsv":
          type: file
          description: The regions, the most significant first
          pattern: "*.regions.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - cnv-regions --version | cut -d ' ' -f 2:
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
      - cnv-regions --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

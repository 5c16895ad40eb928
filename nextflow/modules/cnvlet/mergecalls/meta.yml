name: cnvlet_mergecalls
description: Merge several callers' calls for one sample or, with --sites, many samples' calls into sites
keywords:
  - copy number
  - merge
  - cohort
  - sites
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
        description: Calls tables, BED, VCF, BCF or other callers' tables
        ontologies: []
output:
  merged:
    - - meta:
          type: map
          description: The first input's map
      - "*.merged.bed":
          type: file
          description: The merged calls, or the sites
          pattern: "*.merged.bed"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - merge-calls --version | cut -d ' ' -f 2:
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
      - merge-calls --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

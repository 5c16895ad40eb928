name: cnvlet_pemrefine
description: Confirm and sharpen calls with read pairs, split and clipped reads, and add those that these show
keywords:
  - copy number
  - breakpoints
  - split reads
  - read pairs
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
    - evidence:
        type: file
        description: The evidence table from bam-counts
        ontologies: []
    - depth:
        type: file
        description: The depth table from gc-normalize. Optional
        ontologies: []
output:
  calls:
    - - meta:
          type: map
          description: The first input's map
      - "*.calls.bed":
          type: file
          description: The refined calls
          pattern: "*.calls.bed"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - pem-refine --version | cut -d ' ' -f 2:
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
      - pem-refine --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

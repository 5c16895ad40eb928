name: cnvlet_bicsegment
description: Divide a genome into segments of equal depth by BIC-seq2, and call those that depart from the expected
keywords:
  - copy number
  - segmentation
  - tumour
  - depth
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - depth:
        type: file
        description: A depth table, or one for each lane of a sample
        ontologies: []
    - normal:
        type: file
        description: The matched normal's depth table. Optional
        ontologies: []
output:
  calls:
    - - meta:
          type: map
          description: The first input's map
      - "*.calls.bed":
          type: file
          description: The calls table
          pattern: "*.calls.bed"
          ontologies: []
  segments:
    - - meta:
          type: map
          description: The first input's map
      - "*.segments.tsv":
          type: file
          description: All segments, as purity-fit reads them
          pattern: "*.segments.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - bic-segment --version | cut -d ' ' -f 2:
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
      - bic-segment --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

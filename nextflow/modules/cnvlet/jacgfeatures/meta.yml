name: cnvlet_jacgfeatures
description: Give each call the features by which a random forest judges it
keywords:
  - copy number
  - features
  - random forest
  - filtering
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
        description: Calls in any form that merge-calls reads
        ontologies: []
    - sample:
        type: file
        description: The sample's reads, or its depth and evidence tables
        ontologies: []
    - index:
        type: file
        description: The index of the reads. Optional
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - fasta:
        type: file
        description: The reference that the reads were aligned to, plain or bgzipped
        ontologies: []
    - fasta_indexes:
        type: file
        description: Its .fai and, if it is bgzipped, its .gzi. Optional
        ontologies: []
  - - meta3:
        type: map
        description: Groovy map that describes the file
    - repeats:
        type: file
        description: A BED of repeats. Optional
        ontologies: []
  - - meta4:
        type: map
        description: Groovy map that describes the file
    - common_snps:
        type: file
        description: Common SNPs, as VCF or BED. Optional
        ontologies: []
output:
  features:
    - - meta:
          type: map
          description: The first input's map
      - "*.features.tsv":
          type: file
          description: The calls with their features
          pattern: "*.features.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - jacg-features --version | cut -d ' ' -f 2:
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
      - jacg-features --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

name: cnvlet_gcnormalize
description: Add to a counts table the copies and reads to expect in each bin, given GC content and sex
keywords:
  - copy number
  - normalization
  - gc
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
    - counts:
        type: file
        description: The counts table from bam-counts
        ontologies: []
    - starts:
        type: file
        description: The read starts from bam-counts, which select the gam method. Optional
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - fasta:
        type: file
        description: The reference that the reads were aligned to, plain or bgzipped. Optional
        ontologies: []
    - fasta_indexes:
        type: file
        description: Its .fai and, if it is bgzipped, its .gzi. Optional
        ontologies: []
  - - meta3:
        type: map
        description: Groovy map that describes the file
    - genome_map:
        type: file
        description: The table from paralog-map, or a mappability track. Optional
        ontologies: []
output:
  depth:
    - - meta:
          type: map
          description: The first input's map
      - "*.depth.tsv":
          type: file
          description: Observed and expected reads in each bin
          pattern: "*.depth.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - gc-normalize --version | cut -d ' ' -f 2:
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
      - gc-normalize --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

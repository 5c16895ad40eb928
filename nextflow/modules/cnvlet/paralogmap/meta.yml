name: cnvlet_paralogmap
description: Find where reads map uniquely in a genome, and the regions that they cannot tell apart
keywords:
  - copy number
  - mappability
  - paralogs
  - reference
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - fasta:
        type: file
        description: The reference that the reads were aligned to, plain or bgzipped
        ontologies: []
    - fasta_indexes:
        type: file
        description: Its .fai and, if it is bgzipped, its .gzi. Optional
        ontologies: []
output:
  genome_map:
    - - meta:
          type: map
          description: The first input's map
      - "*.map.tsv.gz":
          type: file
          description: Mappable positions and paralog sets
          pattern: "*.map.tsv.gz"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - paralog-map --version | cut -d ' ' -f 2:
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
      - paralog-map --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

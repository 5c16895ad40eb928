name: cnvlet_hmmcall
description: Call deletions, duplications and aneuploidies with a hidden Markov model
keywords:
  - copy number
  - hmm
  - caller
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
        description: The table from gc-normalize or, for canoes, from panel-normalize
        ontologies: []
    - evidence:
        type: file
        description: For pse, the evidence table from bam-counts. Optional
        ontologies: []
    - snvs:
        type: file
        description: A VCF with the sample's heterozygous SNVs. Optional
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - genome_map:
        type: file
        description: The table from paralog-map, or a mappability track. Optional
        ontologies: []
  - model:
      type: string
      description: One of erds, pse and canoes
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
  paralogs:
    - - meta:
          type: map
          description: The first input's map
      - "*.paralogs.tsv":
          type: file
          description: The copy number of each of the map's paralog sets
          pattern: "*.paralogs.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - hmm-call --version | cut -d ' ' -f 2:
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
      - hmm-call --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

name: cnvlet_panelnormalize
description: Give each exome or gene panel of a batch the count to expect at each target, and its variance
keywords:
  - copy number
  - normalization
  - exome
  - panel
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
        description: Tables from bam-counts with targets, or count matrices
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
    - panel:
        type: file
        description: A saved panel of reference samples. Optional
        ontologies: []
  - - meta4:
        type: map
        description: Groovy map that describes the file
    - ped:
        type: file
        description: A pedigree, as PED or FAM. Optional
        ontologies: []
  - save_panel:
      type: boolean
      description: Whether to write the samples that pass QC as a panel
output:
  depth:
    - - meta:
          type: map
          description: The first input's map
      - "*.depth.tsv":
          type: file
          description: The panel-depth table
          pattern: "*.depth.tsv"
          ontologies: []
  poor_targets:
    - - meta:
          type: map
          description: The first input's map
      - "*.poor-targets.tsv":
          type: file
          description: Targets that are too poor to call
          pattern: "*.poor-targets.tsv"
          ontologies: []
  panel:
    - - meta:
          type: map
          description: The first input's map
      - "*.panel.tsv.gz":
          type: file
          description: The samples that pass QC, as references for later ones
          pattern: "*.panel.tsv.gz"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - panel-normalize --version | cut -d ' ' -f 2:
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
      - panel-normalize --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

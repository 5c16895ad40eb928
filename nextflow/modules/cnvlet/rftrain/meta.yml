name: cnvlet_rftrain
description: Train a random forest for deletions and one for duplications
keywords:
  - copy number
  - random forest
  - training
  - trios
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - features:
        type: file
        description: Tables from jacg-features
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - truth:
        type: file
        description: The true CNVs; every other call is false. Optional
        ontologies: []
  - - meta3:
        type: map
        description: Groovy map that describes the file
    - ped:
        type: file
        description: Trios, to label calls by inheritance instead. Optional
        ontologies: []
  - - meta4:
        type: map
        description: Groovy map that describes the file
    - known:
        type: file
        description: With a pedigree, known CNVs that are never taken as false. Optional
        ontologies: []
  - write_importances:
      type: boolean
      description: Whether to test each feature against shuffled ones
output:
  model:
    - - meta:
          type: map
          description: The first input's map
      - "*.model.npz":
          type: file
          description: The forests, for rf-judge
          pattern: "*.model.npz"
          ontologies: []
  report:
    - - meta:
          type: map
          description: The first input's map
      - "*.training.tsv":
          type: file
          description: Each forest's out-of-bag error
          pattern: "*.training.tsv"
          ontologies: []
  importances:
    - - meta:
          type: map
          description: The first input's map
      - "*.importances.tsv":
          type: file
          description: The importance of each feature
          pattern: "*.importances.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - rf-train --version | cut -d ' ' -f 2:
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
      - rf-train --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

name: cnvlet_rfjudge
description: Give each call a calibrated probability, a verdict and a copy number with a random forest
keywords:
  - copy number
  - random forest
  - filtering
  - quality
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
        description: The table from jacg-features
        ontologies: []
  - - meta2:
        type: map
        description: Groovy map that describes the file
    - model:
        type: file
        description: Forests from rf-train, instead of the shipped ones. Optional
        ontologies: []
output:
  calls:
    - - meta:
          type: map
          description: The first input's map
      - "*.calls.bed":
          type: file
          description: The judged calls
          pattern: "*.calls.bed"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - rf-judge --version | cut -d ' ' -f 2:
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
      - rf-judge --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

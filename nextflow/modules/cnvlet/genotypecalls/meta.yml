name: cnvlet_genotypecalls
description: Give every sample a copy number, a genotype and qualities at every site
keywords:
  - copy number
  - genotyping
  - cohort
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
    - sites:
        type: file
        description: Sites from merge-calls, or calls in any form that it reads
        ontologies: []
    - samples:
        type: file
        description: Reads, depth and evidence tables, earlier readings, or tables from panel-normalize
        ontologies: []
    - index:
        type: file
        description: The index, if the samples are one file of reads. Optional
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
    - ped:
        type: file
        description: A pedigree, as PED or FAM. Optional
        ontologies: []
  - - meta4:
        type: map
        description: Groovy map that describes the file
    - genes:
        type: file
        description: Genes to name, as BED, GFF3 or GTF. Optional
        ontologies: []
  - write_readings:
      type: boolean
      description: Whether to write what the samples showed, to gather them later; not for exomes
output:
  vcf:
    - - meta:
          type: map
          description: The first input's map
      - "*.vcf.gz":
          type: file
          description: The calls as compressed VCF
          pattern: "*.vcf.gz"
          ontologies: []
  index:
    - - meta:
          type: map
          description: The first input's map
      - "*.vcf.gz.{tbi,csi}":
          type: file
          description: Its index; CSI if task.ext.index is csi
          pattern: "*.vcf.gz.{tbi,csi}"
          ontologies: []
  calls:
    - - meta:
          type: map
          description: The first input's map
      - "*.calls.bed":
          type: file
          description: A calls table with a row for each carrier
          pattern: "*.calls.bed"
          ontologies: []
  readings:
    - - meta:
          type: map
          description: The first input's map
      - "*.readings.tsv":
          type: file
          description: What the samples showed at the sites
          pattern: "*.readings.tsv"
          ontologies: []
  checks:
    - - meta:
          type: map
          description: The first input's map
      - "*.families.tsv":
          type: file
          description: Mendelian and concordance rates
          pattern: "*.families.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - genotype-calls --version | cut -d ' ' -f 2:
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
      - genotype-calls --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

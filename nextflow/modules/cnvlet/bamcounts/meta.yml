name: cnvlet_bamcounts
description: Count reads in bins or on capture targets, and collect the abnormal ones, in one pass
keywords:
  - copy number
  - bam
  - cram
  - coverage
tools:
  - cnvlet:
      description: Copy-number variants from short reads, in genomes, exomes and tumours
      licence: ["MIT"]
      identifier: ""
input:
  - - meta:
        type: map
        description: Groovy map with an id, such as [id:'sample1']
    - reads:
        type: file
        description: Aligned reads, sorted by position, as BAM, CRAM or SAM
        ontologies: []
    - index:
        type: file
        description: The index of the reads. Optional
        ontologies: []
    - snvs:
        type: file
        description: A VCF of heterozygous SNVs whose alleles are to be counted. Optional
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
    - targets:
        type: file
        description: Capture targets, as BED or an interval list. Optional
        ontologies: []
  - - meta4:
        type: map
        description: Groovy map that describes the file
    - regions:
        type: file
        description: A BED of the only regions to read. Optional
        ontologies: []
  - write_evidence:
      type: boolean
      description: Whether to collect abnormal pairs, split and clipped reads; not with targets
  - write_starts:
      type: boolean
      description: Whether to sample read starts for the gam method; not with targets
output:
  counts:
    - - meta:
          type: map
          description: The first input's map
      - "*.counts.tsv":
          type: file
          description: Reads in each bin or target
          pattern: "*.counts.tsv"
          ontologies: []
  evidence:
    - - meta:
          type: map
          description: The first input's map
      - "*.evidence.tsv":
          type: file
          description: Abnormal pairs, split and clipped reads
          pattern: "*.evidence.tsv"
          ontologies: []
  starts:
    - - meta:
          type: map
          description: The first input's map
      - "*.starts.tsv":
          type: file
          description: Read starts at a sample of positions
          pattern: "*.starts.tsv"
          ontologies: []
  alleles:
    - - meta:
          type: map
          description: The first input's map
      - "*.alleles.tsv":
          type: file
          description: Reads for each allele of the SNVs
          pattern: "*.alleles.tsv"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - bam-counts --version | cut -d ' ' -f 2:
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
      - bam-counts --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

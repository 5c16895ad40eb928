name: cnvlet_exportcalls
description: Write calls as VCF, as bedGraph and as a table of genes, and segments as SEG
keywords:
  - copy number
  - vcf
  - seg
  - annotation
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
        description: A calls table
        ontologies: []
    - segments:
        type: file
        description: A tumour's segments, from bic-segment or purity-fit. Optional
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
    - genes:
        type: file
        description: Genes to name, as BED, GFF3 or GTF. Optional
        ontologies: []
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
  bedgraph:
    - - meta:
          type: map
          description: The first input's map
      - "*.bedgraph":
          type: file
          description: The passing calls' copy numbers
          pattern: "*.bedgraph"
          ontologies: []
  gene_table:
    - - meta:
          type: map
          description: The first input's map
      - "*.genes.tsv":
          type: file
          description: A row for each gene under each call
          pattern: "*.genes.tsv"
          ontologies: []
  seg:
    - - meta:
          type: map
          description: The first input's map
      - "*.seg":
          type: file
          description: The segments, for IGV and GISTIC
          pattern: "*.seg"
          ontologies: []
  versions_cnvlet:
    - - ${task.process}:
          type: string
          description: The name of the process
      - cnvlet:
          type: string
          description: The name of the package
      - export-calls --version | cut -d ' ' -f 2:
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
      - export-calls --version | cut -d ' ' -f 2:
          type: eval
          description: The command that prints its version

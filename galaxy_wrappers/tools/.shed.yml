name: cnvlet
description: Copy-number variants from short reads and a FASTA
long_description: Calls, judges and genotypes copy-number variants in genomes, exomes, gene panels and tumours.
categories:
  - Variant Analysis
type: unrestricted

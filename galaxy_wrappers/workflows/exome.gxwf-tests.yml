- doc: On simulated reads, the workflow gives the same bytes as `cnvlet exome`.
  job:
    reads:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: exome1, path: ../tools/test-data/exome1.bam, filetype: bam}
        - {class: File, identifier: exome2, path: ../tools/test-data/exome2.bam, filetype: bam}
        - {class: File, identifier: exome3, path: ../tools/test-data/exome3.bam, filetype: bam}
        - {class: File, identifier: exome4, path: ../tools/test-data/exome4.bam, filetype: bam}
        - {class: File, identifier: exome5, path: ../tools/test-data/exome5.bam, filetype: bam}
        - {class: File, identifier: exome6, path: ../tools/test-data/exome6.bam, filetype: bam}
        - {class: File, identifier: exome7, path: ../tools/test-data/exome7.bam, filetype: bam}
        - {class: File, identifier: exome8, path: ../tools/test-data/exome8.bam, filetype: bam}
    reference: {class: File, path: ../tools/test-data/ref.fa, filetype: fasta}
    genes: {class: File, path: ../tools/test-data/genes.bed, filetype: bed}
    targets: {class: File, path: ../tools/test-data/targets.bed, filetype: bed}
  outputs:
    calls: {file: ../tools/test-data/exome.calls.bed}
    vcf: {file: ../tools/test-data/exome.calls.vcf}
    poor_targets: {file: ../tools/test-data/exome.poor-targets.tsv}

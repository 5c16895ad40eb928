- doc: On simulated reads, the workflow gives the same bytes as `cnvlet somatic`.
  job:
    tumor: {class: File, path: ../tools/test-data/tumor.bam, filetype: bam}
    normal: {class: File, path: ../tools/test-data/normal.bam, filetype: bam}
    snvs: {class: File, path: ../tools/test-data/snvs.vcf, filetype: vcf}
    snv_sample: normal
    bin_size: 100
    sex: XX
    reference: {class: File, path: ../tools/test-data/ref.fa, filetype: fasta}
    genes: {class: File, path: ../tools/test-data/genes.bed, filetype: bed}
  outputs:
    calls: {file: ../tools/test-data/somatic.calls.bed}
    vcf: {file: ../tools/test-data/somatic.calls.vcf}
    segments: {file: ../tools/test-data/somatic.segments.tsv}
    seg: {file: ../tools/test-data/somatic.segments.seg}

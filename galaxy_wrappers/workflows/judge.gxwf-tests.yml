- doc: On simulated reads, the workflow gives the same bytes as `cnvlet judge`.
  job:
    proposed: {class: File, path: ../tools/test-data/other-caller.bed, filetype: bed}
    reads: {class: File, path: ../tools/test-data/child.bam, filetype: bam}
    reference: {class: File, path: ../tools/test-data/ref.fa, filetype: fasta}
    genes: {class: File, path: ../tools/test-data/genes.bed, filetype: bed}
  outputs:
    calls: {file: ../tools/test-data/judge.calls.bed}
    vcf: {file: ../tools/test-data/judge.calls.vcf}

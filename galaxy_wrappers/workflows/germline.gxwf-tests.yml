- doc: On simulated reads, the workflow gives the same bytes as `cnvlet germline`.
  job:
    reads:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: child, path: ../tools/test-data/child.cram, filetype: cram}
        - {class: File, identifier: father, path: ../tools/test-data/father.bam, filetype: bam}
        - {class: File, identifier: "mother's $(exit 3)", path: ../tools/test-data/mother.bam, filetype: bam}
    reference: {class: File, path: ../tools/test-data/ref.fa, filetype: fasta}
    genes: {class: File, path: ../tools/test-data/genes.bed, filetype: bed}
    pedigree: {class: File, path: ../tools/test-data/trio.ped, filetype: tabular}
  outputs:
    calls: {file: ../tools/test-data/germline.calls.bed}
    vcf: {file: ../tools/test-data/germline.calls.vcf}
    sample_calls:
      element_tests:
        child: {file: ../tools/test-data/child.calls.bed}
        father: {file: ../tools/test-data/father.calls.bed}
    report_html:
      element_tests:
        child: {file: ../tools/test-data/child.report.html}

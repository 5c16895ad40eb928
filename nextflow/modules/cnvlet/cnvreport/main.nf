process CNVLET_CNVREPORT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(calls, stageAs: 'calls/*'), path(depth, stageAs: 'depth/*'), path(evidence, stageAs: 'evidence/*'), path(segments, stageAs: 'segments/*'), path(alleles, stageAs: 'alleles/*')
    tuple val(meta2), path(genes, stageAs: 'genes/*')

    output:
    tuple val(meta), path("*.report.html"), emit: report
    tuple val(meta), path("*.qc_mqc.json"), emit: qc
    tuple val("${task.process}"), val('cnvlet'), eval("cnv-report --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def evidence_arg = evidence ? "--evidence ${evidence}" : ''
    def segments_arg = segments ? "--segments ${segments}" : ''
    def alleles_arg = alleles ? "--alleles ${alleles}" : ''
    def genes_arg = genes ? "--genes ${genes}" : ''
    """
    cnv-report \\
        ${calls} \\
        --depth ${depth} \\
        --output ${prefix}.report.html \\
        --qc ${prefix}.qc_mqc.json \\
        ${evidence_arg} \\
        ${segments_arg} \\
        ${alleles_arg} \\
        ${genes_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.report.html
    touch ${prefix}.qc_mqc.json
    """
}

process CNVLET_BICSEGMENT {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(depth, stageAs: 'depth?/*'), path(normal, stageAs: 'normal/*')

    output:
    tuple val(meta), path("*.calls.bed"), emit: calls
    tuple val(meta), path("*.segments.tsv"), emit: segments
    tuple val("${task.process}"), val('cnvlet'), eval("bic-segment --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def normal_arg = normal ? "--normal ${normal}" : ''
    """
    bic-segment \\
        ${depth} \\
        --output ${prefix}.calls.bed \\
        --segments ${prefix}.segments.tsv \\
        ${normal_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.calls.bed
    touch ${prefix}.segments.tsv
    """
}

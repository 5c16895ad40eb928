process CNVLET_PEMREFINE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(calls, stageAs: 'calls/*'), path(evidence, stageAs: 'evidence/*'), path(depth, stageAs: 'depth/*')

    output:
    tuple val(meta), path("*.calls.bed"), emit: calls
    tuple val("${task.process}"), val('cnvlet'), eval("pem-refine --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def depth_arg = depth ? "--depth ${depth}" : ''
    """
    pem-refine \\
        ${calls} \\
        --evidence ${evidence} \\
        --output ${prefix}.calls.bed \\
        ${depth_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.calls.bed
    """
}

process CNVLET_MERGECALLS {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(calls, stageAs: 'calls?/*')

    output:
    tuple val(meta), path("*.merged.bed"), emit: merged
    tuple val("${task.process}"), val('cnvlet'), eval("merge-calls --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    merge-calls \\
        ${calls} \\
        --output ${prefix}.merged.bed \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.merged.bed
    """
}

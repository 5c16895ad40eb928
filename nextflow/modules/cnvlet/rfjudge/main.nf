process CNVLET_RFJUDGE {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(features, stageAs: 'features/*')
    tuple val(meta2), path(model, stageAs: 'model/*')

    output:
    tuple val(meta), path("*.calls.bed"), emit: calls
    tuple val("${task.process}"), val('cnvlet'), eval("rf-judge --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def model_arg = model ? "--model ${model}" : ''
    """
    rf-judge \\
        ${features} \\
        --output ${prefix}.calls.bed \\
        ${model_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.calls.bed
    """
}

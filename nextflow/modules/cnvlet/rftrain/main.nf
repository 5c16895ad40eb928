process CNVLET_RFTRAIN {
    tag "${meta.id}"
    label 'process_high'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(features, stageAs: 'features?/*')
    tuple val(meta2), path(truth, stageAs: 'truth/*')
    tuple val(meta3), path(ped, stageAs: 'ped/*')
    tuple val(meta4), path(known, stageAs: 'known/*')
    val write_importances

    output:
    tuple val(meta), path("*.model.npz"), emit: model
    tuple val(meta), path("*.training.tsv"), emit: report
    tuple val(meta), path("*.importances.tsv"), emit: importances, optional: true
    tuple val("${task.process}"), val('cnvlet'), eval("rf-train --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def truth_arg = truth ? "--truth ${truth}" : ''
    def ped_arg = ped ? "--ped ${ped}" : ''
    def known_arg = known ? "--known ${known}" : ''
    def importances_arg = write_importances ? "--importances ${prefix}.importances.tsv" : ''
    """
    rf-train \\
        ${features} \\
        --output ${prefix}.model.npz \\
        --report ${prefix}.training.tsv \\
        ${truth_arg} \\
        ${ped_arg} \\
        ${known_arg} \\
        ${importances_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    def make_importances = write_importances ? "touch ${prefix}.importances.tsv" : ''
    """
    touch ${prefix}.model.npz
    touch ${prefix}.training.tsv
    ${make_importances}
    """
}

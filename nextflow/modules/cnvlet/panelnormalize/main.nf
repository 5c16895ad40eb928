process CNVLET_PANELNORMALIZE {
    tag "${meta.id}"
    label 'process_high'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(counts, stageAs: 'counts?/*')
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')
    tuple val(meta3), path(panel, stageAs: 'panel/*')
    tuple val(meta4), path(ped, stageAs: 'ped/*')
    val save_panel

    output:
    tuple val(meta), path("*.depth.tsv"), emit: depth
    tuple val(meta), path("*.poor-targets.tsv"), emit: poor_targets
    tuple val(meta), path("*.panel.tsv.gz"), emit: panel, optional: true
    tuple val("${task.process}"), val('cnvlet'), eval("panel-normalize --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def fasta_arg = fasta ? "--reference ${fasta}" : ''
    def panel_arg = panel ? "--panel ${panel}" : ''
    def ped_arg = ped ? "--ped ${ped}" : ''
    def save_panel_arg = save_panel ? "--save-panel ${prefix}.panel.tsv.gz" : ''
    """
    panel-normalize \\
        ${counts} \\
        --output ${prefix}.depth.tsv \\
        --poor-targets ${prefix}.poor-targets.tsv \\
        ${fasta_arg} \\
        ${panel_arg} \\
        ${ped_arg} \\
        ${save_panel_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    def make_panel = save_panel ? "echo '' | gzip > ${prefix}.panel.tsv.gz" : ''
    """
    touch ${prefix}.depth.tsv
    touch ${prefix}.poor-targets.tsv
    ${make_panel}
    """
}

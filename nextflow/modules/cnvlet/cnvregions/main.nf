process CNVLET_CNVREGIONS {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(cases, stageAs: 'cases?/*'), path(controls, stageAs: 'controls?/*')
    tuple val(meta2), path(genes, stageAs: 'genes/*')

    output:
    tuple val(meta), path("*.regions.tsv"), emit: regions
    tuple val("${task.process}"), val('cnvlet'), eval("cnv-regions --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def genes_arg = genes ? "--genes ${genes}" : ''
    """
    cnv-regions \\
        --cases ${cases} \\
        --controls ${controls} \\
        --output ${prefix}.regions.tsv \\
        ${genes_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.regions.tsv
    """
}

process CNVLET_PURITYFIT {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(segments, stageAs: 'segments/*'), path(alleles, stageAs: 'alleles/*')

    output:
    tuple val(meta), path("*.segments.tsv"), emit: segments
    tuple val(meta), path("*.calls.bed"), emit: calls
    tuple val("${task.process}"), val('cnvlet'), eval("purity-fit --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def alleles_arg = alleles ? "--alleles ${alleles}" : ''
    """
    purity-fit \\
        ${segments} \\
        --output ${prefix}.segments.tsv \\
        --calls ${prefix}.calls.bed \\
        ${alleles_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.segments.tsv
    touch ${prefix}.calls.bed
    """
}

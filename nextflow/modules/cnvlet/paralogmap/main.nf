process CNVLET_PARALOGMAP {
    tag "${meta.id}"
    label 'process_high'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')

    output:
    tuple val(meta), path("*.map.tsv.gz"), emit: genome_map
    tuple val("${task.process}"), val('cnvlet'), eval("paralog-map --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    paralog-map \\
        ${fasta} \\
        --output ${prefix}.map.tsv.gz \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    echo '' | gzip > ${prefix}.map.tsv.gz
    """
}

process CNVLET_GCNORMALIZE {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(counts, stageAs: 'counts/*'), path(starts, stageAs: 'starts/*')
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')
    tuple val(meta3), path(genome_map, stageAs: 'genome_map/*')

    output:
    tuple val(meta), path("*.depth.tsv"), emit: depth
    tuple val("${task.process}"), val('cnvlet'), eval("gc-normalize --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def starts_arg = starts ? "--method gam --starts ${starts}" : ''
    def fasta_arg = fasta ? "--reference ${fasta}" : ''
    def genome_map_arg = genome_map ? "--map ${genome_map}" : ''
    """
    gc-normalize \\
        ${counts} \\
        --output ${prefix}.depth.tsv \\
        ${starts_arg} \\
        ${fasta_arg} \\
        ${genome_map_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.depth.tsv
    """
}

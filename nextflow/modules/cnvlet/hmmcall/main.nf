process CNVLET_HMMCALL {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(depth, stageAs: 'depth/*'), path(evidence, stageAs: 'evidence/*'), path(snvs, stageAs: 'snvs/*')
    tuple val(meta2), path(genome_map, stageAs: 'genome_map/*')
    val model

    output:
    tuple val(meta), path("*.calls.bed"), emit: calls
    tuple val(meta), path("*.paralogs.tsv"), emit: paralogs, optional: true
    tuple val("${task.process}"), val('cnvlet'), eval("hmm-call --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def evidence_arg = evidence ? "--evidence ${evidence}" : ''
    def snvs_arg = snvs ? "--snvs ${snvs}" : ''
    def genome_map_arg = genome_map ? "--map ${genome_map} --paralogs ${prefix}.paralogs.tsv" : ''
    """
    hmm-call \\
        ${depth} \\
        --model ${model} \\
        --output ${prefix}.calls.bed \\
        ${evidence_arg} \\
        ${snvs_arg} \\
        ${genome_map_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    def make_paralogs = genome_map ? "touch ${prefix}.paralogs.tsv" : ''
    """
    touch ${prefix}.calls.bed
    ${make_paralogs}
    """
}

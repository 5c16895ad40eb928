process CNVLET_GENOTYPECALLS {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(sites, stageAs: 'sites/*'), path(samples, stageAs: 'samples?/*'), path(index, stageAs: 'index/*')
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')
    tuple val(meta3), path(ped, stageAs: 'ped/*')
    tuple val(meta4), path(genes, stageAs: 'genes/*')
    val write_readings

    output:
    tuple val(meta), path("*.vcf.gz"), emit: vcf
    tuple val(meta), path("*.vcf.gz.{tbi,csi}"), emit: index
    tuple val(meta), path("*.calls.bed"), emit: calls
    tuple val(meta), path("*.readings.tsv"), emit: readings, optional: true
    tuple val(meta), path("*.families.tsv"), emit: checks, optional: true
    tuple val("${task.process}"), val('cnvlet'), eval("genotype-calls --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def index_type = task.ext.index ?: 'tbi'
    def index_arg = index ? "--index ${index}" : ''
    def fasta_arg = fasta ? "--reference ${fasta}" : ''
    def ped_arg = ped ? "--ped ${ped} --checks ${prefix}.families.tsv" : ''
    def genes_arg = genes ? "--genes ${genes}" : ''
    def readings_arg = write_readings ? "--readings ${prefix}.readings.tsv" : ''
    """
    genotype-calls \\
        ${sites} \\
        ${samples} \\
        --output ${prefix}.vcf.gz \\
        --vcf-index ${prefix}.vcf.gz.${index_type} \\
        --calls ${prefix}.calls.bed \\
        ${index_arg} \\
        ${fasta_arg} \\
        ${ped_arg} \\
        ${genes_arg} \\
        ${readings_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    def index_type = task.ext.index ?: 'tbi'
    def make_readings = write_readings ? "touch ${prefix}.readings.tsv" : ''
    def make_checks = ped ? "touch ${prefix}.families.tsv" : ''
    """
    echo '' | gzip > ${prefix}.vcf.gz
    touch ${prefix}.vcf.gz.${index_type}
    touch ${prefix}.calls.bed
    ${make_readings}
    ${make_checks}
    """
}

process CNVLET_JACGFEATURES {
    tag "${meta.id}"
    label 'process_low'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(calls, stageAs: 'calls/*'), path(sample, stageAs: 'sample/*'), path(index, stageAs: 'index/*')
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')
    tuple val(meta3), path(repeats, stageAs: 'repeats/*')
    tuple val(meta4), path(common_snps, stageAs: 'common_snps/*')

    output:
    tuple val(meta), path("*.features.tsv"), emit: features
    tuple val("${task.process}"), val('cnvlet'), eval("jacg-features --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def index_arg = index ? "--index ${index}" : ''
    def repeats_arg = repeats ? "--repeats ${repeats}" : ''
    def common_snps_arg = common_snps ? "--common-snps ${common_snps}" : ''
    """
    jacg-features \\
        ${calls} \\
        ${sample} \\
        --reference ${fasta} \\
        --output ${prefix}.features.tsv \\
        ${index_arg} \\
        ${repeats_arg} \\
        ${common_snps_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    """
    touch ${prefix}.features.tsv
    """
}

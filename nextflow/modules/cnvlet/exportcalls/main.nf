process CNVLET_EXPORTCALLS {
    tag "${meta.id}"
    label 'process_single'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(calls, stageAs: 'calls/*'), path(segments, stageAs: 'segments/*')
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')
    tuple val(meta3), path(genes, stageAs: 'genes/*')

    output:
    tuple val(meta), path("*.vcf.gz"), emit: vcf
    tuple val(meta), path("*.vcf.gz.{tbi,csi}"), emit: index
    tuple val(meta), path("*.bedgraph"), emit: bedgraph
    tuple val(meta), path("*.genes.tsv"), emit: gene_table, optional: true
    tuple val(meta), path("*.seg"), emit: seg, optional: true
    tuple val("${task.process}"), val('cnvlet'), eval("export-calls --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def index_type = task.ext.index ?: 'tbi'
    def segments_arg = segments ? "--segments ${segments} --seg ${prefix}.seg" : ''
    def fasta_arg = fasta ? "--reference ${fasta}" : ''
    def genes_arg = genes ? "--genes ${genes} --gene-table ${prefix}.genes.tsv" : ''
    """
    export-calls \\
        ${calls} \\
        --output ${prefix}.vcf.gz \\
        --index ${prefix}.vcf.gz.${index_type} \\
        --bedgraph ${prefix}.bedgraph \\
        ${segments_arg} \\
        ${fasta_arg} \\
        ${genes_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    def index_type = task.ext.index ?: 'tbi'
    def make_gene_table = genes ? "touch ${prefix}.genes.tsv" : ''
    def make_seg = segments ? "touch ${prefix}.seg" : ''
    """
    echo '' | gzip > ${prefix}.vcf.gz
    touch ${prefix}.vcf.gz.${index_type}
    touch ${prefix}.bedgraph
    ${make_gene_table}
    ${make_seg}
    """
}

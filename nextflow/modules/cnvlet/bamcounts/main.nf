process CNVLET_BAMCOUNTS {
    tag "${meta.id}"
    label 'process_medium'

    conda "${moduleDir}/environment.yml"

    input:
    tuple val(meta), path(reads, stageAs: 'reads/*'), path(index, stageAs: 'index/*'), path(snvs, stageAs: 'snvs/*')
    tuple val(meta2), path(fasta, stageAs: 'reference/*'), path(fasta_indexes, stageAs: 'reference/*')
    tuple val(meta3), path(targets, stageAs: 'targets/*')
    tuple val(meta4), path(regions, stageAs: 'regions/*')
    val write_evidence
    val write_starts

    output:
    tuple val(meta), path("*.counts.tsv"), emit: counts
    tuple val(meta), path("*.evidence.tsv"), emit: evidence, optional: true
    tuple val(meta), path("*.starts.tsv"), emit: starts, optional: true
    tuple val(meta), path("*.alleles.tsv"), emit: alleles, optional: true
    tuple val("${task.process}"), val('cnvlet'), eval("bam-counts --version | cut -d ' ' -f 2"), emit: versions_cnvlet, topic: versions

    when:
    task.ext.when == null || task.ext.when

    script:
    def args = task.ext.args ?: ''
    def prefix = task.ext.prefix ?: "${meta.id}"
    def index_arg = index ? "--index ${index}" : ''
    def snvs_arg = snvs ? "--snvs ${snvs} --alleles ${prefix}.alleles.tsv" : ''
    def fasta_arg = fasta ? "--reference ${fasta}" : ''
    def targets_arg = targets ? "--targets ${targets}" : ''
    def regions_arg = regions ? "--regions ${regions}" : ''
    def evidence_arg = write_evidence ? "--evidence ${prefix}.evidence.tsv" : ''
    def starts_arg = write_starts ? "--starts ${prefix}.starts.tsv" : ''
    """
    bam-counts \\
        ${reads} \\
        --output ${prefix}.counts.tsv \\
        ${index_arg} \\
        ${snvs_arg} \\
        ${fasta_arg} \\
        ${targets_arg} \\
        ${regions_arg} \\
        ${evidence_arg} \\
        ${starts_arg} \\
        --threads ${task.cpus} \\
        ${args}
    """

    stub:
    def prefix = task.ext.prefix ?: "${meta.id}"
    def make_evidence = write_evidence ? "touch ${prefix}.evidence.tsv" : ''
    def make_starts = write_starts ? "touch ${prefix}.starts.tsv" : ''
    def make_alleles = snvs ? "touch ${prefix}.alleles.tsv" : ''
    """
    touch ${prefix}.counts.tsv
    ${make_evidence}
    ${make_starts}
    ${make_alleles}
    """
}

process DROP_CARRIERS {
    label 'process_single'

    conda "${moduleDir}/../cnvlet/bamcounts/environment.yml"

    input:
    tuple val(meta), path(sites)

    output:
    tuple val(meta), path('proposals.bed'), emit: proposals

    script:
    """
    drop_carriers.py ${sites} > proposals.bed
    """

    stub:
    """
    touch proposals.bed
    """
}

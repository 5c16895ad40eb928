process POOL_VERDICTS {
    label 'process_high'

    conda "${moduleDir}/../cnvlet/bamcounts/environment.yml"

    input:
    tuple val(meta), path(calls, stageAs: 'calls?/*')

    output:
    tuple val(meta), path('sites.bed'), emit: sites

    script:
    """
    pool_verdicts.py ${calls} > sites.bed
    """

    stub:
    """
    touch sites.bed
    """
}

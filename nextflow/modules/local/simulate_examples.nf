process SIMULATE_EXAMPLES {
    label 'process_single'

    conda "${moduleDir}/../cnvlet/bamcounts/environment.yml"

    output:
    path 'examples', emit: folder

    script:
    """
    cnvlet demo --examples -o examples
    """
}

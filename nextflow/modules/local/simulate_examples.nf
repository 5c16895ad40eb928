process SIMULATE_EXAMPLES {
    label 'process_single'

    conda "${moduleDir}/../cnvlet/bamcounts/environment.yml"

    output:
    path 'examples', emit: folder

    script:
    """
    python3 -m cnvlet.shared.simulate.examples examples
    """
}

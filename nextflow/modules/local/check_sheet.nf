process CHECK_SHEET {
    label 'process_single'

    conda "${moduleDir}/../cnvlet/bamcounts/environment.yml"

    input:
    path sheet
    val analysis

    output:
    path 'checked-samples.json', emit: samples

    script:
    """
    check_sheet.py --analysis ${analysis} --sheet=${sheet} > checked-samples.json
    """
}

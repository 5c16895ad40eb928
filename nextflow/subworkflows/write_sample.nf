// A genome's VCF, tracks and report.

include { CNVLET_EXPORTCALLS as EXPORT_SAMPLE } from '../modules/cnvlet/exportcalls'
include { CNVLET_CNVREPORT as REPORT_SAMPLE } from '../modules/cnvlet/cnvreport'
include { isOn } from './parameters'

workflow WRITE_SAMPLE {
    take:
    called // [meta, calls, segments]
    tables // [meta, depth, evidence, alleles]
    files

    main:
    genes = files.map { own -> own.genes }
    EXPORT_SAMPLE(called, files.map { own -> own.fasta }, genes)
    if (!isOn('skip_reports')) {
        REPORT_SAMPLE(
            called.join(tables).map { meta, calls, segments, depth, evidence, alleles -> [meta, calls, depth, evidence, segments, alleles] },
            genes,
        )
    }
}

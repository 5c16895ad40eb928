// As `cnvlet exome`: samples are counted side by side, then called against each other or a saved panel.

include { CNVLET_BAMCOUNTS as COUNT_READS } from '../modules/cnvlet/bamcounts'
include { CNVLET_PANELNORMALIZE as NORMALIZE_BATCH } from '../modules/cnvlet/panelnormalize'
include { CNVLET_HMMCALL as CALL_BATCH } from '../modules/cnvlet/hmmcall'
include { CNVLET_GENOTYPECALLS as GENOTYPE_BATCH } from '../modules/cnvlet/genotypecalls'
include { CNVLET_CNVREPORT as REPORT_BATCH } from '../modules/cnvlet/cnvreport'
include { isOn } from '../subworkflows/parameters'
include { inSheetOrder } from '../subworkflows/tables'

workflow EXOME {
    take:
    samples
    files

    main:
    fasta = files.map { own -> own.fasta }
    ped = files.map { own -> own.ped }
    genes = files.map { own -> own.genes }

    COUNT_READS(
        samples.flatMap().map { sample -> [sample.meta, sample.reads, sample.index, []] },
        fasta,
        files.map { own -> own.targets },
        [[:], []],
        false,
        false,
    )
    NORMALIZE_BATCH(inSheetOrder(COUNT_READS.out.counts, samples), fasta, files.map { own -> own.panel }, ped, isOn('save_panel'))
    CALL_BATCH(NORMALIZE_BATCH.out.depth.map { meta, depth -> [meta, depth, [], []] }, [[:], []], 'canoes')

    called = CALL_BATCH.out.calls.join(NORMALIZE_BATCH.out.depth)
    GENOTYPE_BATCH(called.map { meta, calls, depth -> [meta, calls, depth, []] }, fasta, ped, genes, false)
    if (!isOn('skip_reports')) {
        REPORT_BATCH(called.map { meta, calls, depth -> [meta, calls, depth, [], [], []] }, genes)
    }
}

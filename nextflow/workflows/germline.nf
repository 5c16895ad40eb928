// As `cnvlet germline`: three callers propose, a forest judges, and a cohort is genotyped at all sites.

include { CNVLET_HMMCALL as CALL_ERDS } from '../modules/cnvlet/hmmcall'
include { CNVLET_HMMCALL as CALL_PSE } from '../modules/cnvlet/hmmcall'
include { CNVLET_BICSEGMENT as CALL_BIC } from '../modules/cnvlet/bicsegment'
include { CNVLET_PEMREFINE as REFINE_ERDS } from '../modules/cnvlet/pemrefine'
include { CNVLET_MERGECALLS as UNITE_PROPOSALS } from '../modules/cnvlet/mergecalls'
include { CNVLET_MERGECALLS as MERGE_SITES } from '../modules/cnvlet/mergecalls'
include { CNVLET_JACGFEATURES as MEASURE_IN_TABLES } from '../modules/cnvlet/jacgfeatures'
include { CNVLET_RFJUDGE as JUDGE_PROPOSALS } from '../modules/cnvlet/rfjudge'
include { GENOTYPE_COHORT } from '../subworkflows/genotype_cohort'
include { MEASURE_DEPTH } from '../subworkflows/measure_depth'
include { WRITE_SAMPLE } from '../subworkflows/write_sample'
include { hasPairs ; inSheetOrder } from '../subworkflows/tables'

workflow GERMLINE {
    take:
    samples
    files

    main:
    with_snvs = MEASURE_DEPTH(samples, files)
        .join(samples.flatMap().map { sample -> [sample.meta, sample.snvs] })
        .map { meta, depth, evidence, snvs -> [meta + [is_paired: hasPairs(depth)], depth, evidence, snvs] }
    tables = with_snvs.map { meta, depth, evidence, _snvs -> [meta, depth, evidence] }

    CALL_ERDS(with_snvs.map { meta, depth, _evidence, snvs -> [meta, depth, [], snvs] }, files.map { own -> own.map }, 'erds')
    REFINE_ERDS(CALL_ERDS.out.calls.join(tables).map { meta, calls, depth, evidence -> [meta, calls, evidence, depth] })
    CALL_BIC(tables.map { meta, depth, _evidence -> [meta, depth, []] })
    CALL_PSE(tables.filter { meta, _depth, _evidence -> meta.is_paired }.map { own -> own + [[]] }, [[:], []], 'pse')
    by_pairs = CALL_PSE.out.calls.mix(tables.filter { meta, _depth, _evidence -> !meta.is_paired }.map { own -> [own[0], []] })

    UNITE_PROPOSALS(
        REFINE_ERDS.out.calls.join(CALL_BIC.out.calls).join(by_pairs).map { meta, erds, bic, pse -> [meta, [erds, bic] + (pse ? [pse] : [])] }
    )
    MEASURE_IN_TABLES(
        UNITE_PROPOSALS.out.merged.join(tables).map { meta, proposals, depth, evidence -> [meta, proposals, [depth, evidence], []] },
        files.map { own -> own.fasta },
        [[:], []],
        [[:], []],
    )
    JUDGE_PROPOSALS(MEASURE_IN_TABLES.out.features, files.map { own -> own.model })
    WRITE_SAMPLE(JUDGE_PROPOSALS.out.calls.map { own -> own + [[]] }, tables.map { own -> own + [[]] }, files)

    MERGE_SITES(inSheetOrder(JUDGE_PROPOSALS.out.calls, samples).filter { _meta, calls -> calls.size() > 1 })
    GENOTYPE_COHORT(MERGE_SITES.out.merged, tables.map { meta, depth, evidence -> [meta + [has_tables: true], [depth, evidence], []] }, samples, files)
}

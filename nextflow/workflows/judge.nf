// As `cnvlet judge`: every call of the sheet's files is judged in every sample.

include { CNVLET_MERGECALLS as UNITE_CALLERS } from '../modules/cnvlet/mergecalls'
include { CNVLET_MERGECALLS as UNITE_SAMPLES } from '../modules/cnvlet/mergecalls'
include { CNVLET_JACGFEATURES as MEASURE_IN_READS } from '../modules/cnvlet/jacgfeatures'
include { CNVLET_RFJUDGE as JUDGE_GIVEN } from '../modules/cnvlet/rfjudge'
include { DROP_CARRIERS } from '../modules/local/drop_carriers'
include { POOL_VERDICTS } from '../modules/local/pool_verdicts'
include { GENOTYPE_COHORT } from '../subworkflows/genotype_cohort'
include { MEASURE_DEPTH } from '../subworkflows/measure_depth'
include { WRITE_SAMPLE } from '../subworkflows/write_sample'
include { isOn } from '../subworkflows/parameters'
include { inSheetOrder } from '../subworkflows/tables'

workflow JUDGE {
    take:
    samples
    files

    main:
    given = samples.branch { all ->
        cohort: all.size() > 1
        return [[id: 'cohort'], all.collectMany { sample -> sample.calls }.unique()]
        callers: all[0].calls.size() > 1
        return [all[0].meta, all[0].calls]
        one_file: true
        return [all[0].meta, all[0].calls[0]]
    }
    UNITE_CALLERS(given.callers)
    UNITE_SAMPLES(given.cohort)
    DROP_CARRIERS(UNITE_SAMPLES.out.merged)
    proposals = given.one_file.mix(UNITE_CALLERS.out.merged, DROP_CARRIERS.out.proposals).map { _meta, path -> path }

    reads = samples.flatMap().map { sample -> [sample.meta, sample.reads, sample.index] }
    MEASURE_IN_READS(
        reads.combine(proposals).map { meta, own, index, path -> [meta, path, own, index] },
        files.map { own -> own.fasta },
        files.map { own -> own.repeats },
        files.map { own -> own.common_snps },
    )
    JUDGE_GIVEN(MEASURE_IN_READS.out.features, files.map { own -> own.model })

    // Only the reports need a pass over all the reads.
    tables = isOn('skip_reports') ? channel.empty() : MEASURE_DEPTH(samples, files)
    WRITE_SAMPLE(JUDGE_GIVEN.out.calls.map { own -> own + [[]] }, tables.map { own -> own + [[]] }, files)

    POOL_VERDICTS(inSheetOrder(JUDGE_GIVEN.out.calls, samples).filter { _meta, calls -> calls.size() > 1 })
    GENOTYPE_COHORT(POOL_VERDICTS.out.sites, reads, samples, files)
}

// Each sample is read at the sites in a job of its own, and one job gathers the readings.

include { CNVLET_GENOTYPECALLS as READ_SITES } from '../modules/cnvlet/genotypecalls'
include { CNVLET_GENOTYPECALLS as GATHER_READINGS } from '../modules/cnvlet/genotypecalls'
include { inSheetOrder } from './tables'

workflow GENOTYPE_COHORT {
    take:
    sites // [meta, sites], or nothing for a single sample
    sources // [meta, reads or tables, index] for each sample
    samples
    files

    main:
    fasta = files.map { own -> own.fasta }
    site_file = sites.map { _meta, path -> path }
    READ_SITES(
        sources.combine(site_file).map { meta, source, index, path -> [meta, path, source, index] },
        fasta,
        [[:], []],
        [[:], []],
        true,
    )
    GATHER_READINGS(
        inSheetOrder(READ_SITES.out.readings, samples).combine(site_file).map { meta, readings, path -> [meta, path, readings, []] },
        fasta,
        files.map { own -> own.ped },
        files.map { own -> own.genes },
        true,
    )
}

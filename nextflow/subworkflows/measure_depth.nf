// The one pass over each genome's reads.

include { CNVLET_BAMCOUNTS as COUNT_READS } from '../modules/cnvlet/bamcounts'
include { CNVLET_GCNORMALIZE as NORMALIZE_SAMPLE } from '../modules/cnvlet/gcnormalize'

workflow MEASURE_DEPTH {
    take:
    samples
    files

    main:
    fasta = files.map { own -> own.fasta }
    COUNT_READS(
        samples.flatMap().map { sample -> [sample.meta, sample.reads, sample.index, []] },
        fasta,
        [[:], []],
        files.map { own -> own.regions },
        true,
        false,
    )
    NORMALIZE_SAMPLE(COUNT_READS.out.counts.map { meta, counts -> [meta, counts, []] }, fasta, files.map { own -> own.map })

    emit:
    NORMALIZE_SAMPLE.out.depth.join(COUNT_READS.out.evidence)
}

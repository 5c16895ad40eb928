// As `cnvlet somatic`, for any number of tumours. Each may have a normal, and several may share one.

include { CNVLET_BAMCOUNTS as COUNT_TUMOR } from '../modules/cnvlet/bamcounts'
include { CNVLET_BAMCOUNTS as COUNT_NORMAL } from '../modules/cnvlet/bamcounts'
include { CNVLET_GCNORMALIZE as NORMALIZE_TUMOR } from '../modules/cnvlet/gcnormalize'
include { CNVLET_GCNORMALIZE as NORMALIZE_NORMAL } from '../modules/cnvlet/gcnormalize'
include { CNVLET_BICSEGMENT as SEGMENT_TUMOR } from '../modules/cnvlet/bicsegment'
include { CNVLET_PURITYFIT as FIT_PURITY } from '../modules/cnvlet/purityfit'
include { WRITE_SAMPLE } from '../subworkflows/write_sample'
include { binSize ; expectedSex } from '../subworkflows/tables'

def tumorsOf(samples) {
    def by_name = samples.collectEntries { sample -> [sample.name, sample] }
    def normals = samples.collect { sample -> sample.normal }
    return samples
        .findAll { sample -> !(sample.name in normals) }
        .collect { tumor ->
            def normal = by_name[tumor.normal]
            tumor + [normal: normal, meta: tumor.meta + (normal && tumor.snvs ? [quoted_normal: normal.meta.quoted_name] : [:])]
        }
}

workflow SOMATIC {
    take:
    samples
    files

    main:
    fasta = files.map { own -> own.fasta }
    regions = files.map { own -> own.regions }
    genome_map = files.map { own -> own.map }
    tumors = samples.flatMap { all -> tumorsOf(all) }

    COUNT_TUMOR(tumors.map { tumor -> [tumor.meta, tumor.reads, tumor.index, tumor.snvs] }, fasta, [[:], []], regions, false, true)
    counted = tumors
        .map { tumor -> [tumor.meta, tumor] }
        .join(COUNT_TUMOR.out.counts)
        .join(COUNT_TUMOR.out.starts)
        .join(COUNT_TUMOR.out.alleles.mix(tumors.filter { tumor -> !tumor.snvs }.map { tumor -> [tumor.meta, []] }))
        .map { _meta, tumor, counts, starts, alleles -> tumor + [counts: counts, starts: starts, alleles: alleles] }

    // A normal is counted in its tumour's bins, and tells which sex chromosomes to expect there.
    by_normal = counted.filter { tumor -> tumor.normal }.map { tumor -> [tumor.normal.meta + [bin_size: binSize(tumor.counts)], tumor] }
    COUNT_NORMAL(
        by_normal.map { meta, tumor -> [meta, tumor.normal.reads, tumor.normal.index, []] }.unique { own -> own[0] },
        fasta,
        [[:], []],
        regions,
        false,
        true,
    )
    NORMALIZE_NORMAL(COUNT_NORMAL.out.counts.join(COUNT_NORMAL.out.starts), fasta, genome_map)
    ready = by_normal
        .combine(NORMALIZE_NORMAL.out.depth, by: 0)
        .map { _meta, tumor, depth -> tumor + [meta: tumor.meta + [sex: expectedSex(depth)], normal_depth: depth] }
        .mix(counted.filter { tumor -> !tumor.normal }.map { tumor -> tumor + [normal_depth: []] })

    NORMALIZE_TUMOR(ready.map { tumor -> [tumor.meta, tumor.counts, tumor.starts] }, fasta, genome_map)
    alleles = ready.map { tumor -> [tumor.meta, tumor.alleles] }
    SEGMENT_TUMOR(NORMALIZE_TUMOR.out.depth.join(ready.map { tumor -> [tumor.meta, tumor.normal_depth] }))
    FIT_PURITY(SEGMENT_TUMOR.out.segments.join(alleles))
    WRITE_SAMPLE(
        FIT_PURITY.out.calls.join(FIT_PURITY.out.segments),
        NORMALIZE_TUMOR.out.depth.join(alleles).map { meta, depth, own -> [meta, depth, [], own] },
        files,
    )
}

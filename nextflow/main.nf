#!/usr/bin/env nextflow

include { checkParameters ; usage } from './subworkflows/parameters'
include { READ_INPUTS } from './subworkflows/read_inputs'
include { GERMLINE } from './workflows/germline'
include { EXOME } from './workflows/exome'
include { SOMATIC } from './workflows/somatic'
include { JUDGE } from './workflows/judge'

workflow {
    if (params.help) {
        println(usage())
        exit(0)
    }
    checkParameters()
    inputs = READ_INPUTS()

    if (params.analysis == 'germline') {
        GERMLINE(inputs.samples, inputs.files)
    }
    else if (params.analysis == 'exome') {
        EXOME(inputs.samples, inputs.files)
    }
    else if (params.analysis == 'somatic') {
        SOMATIC(inputs.samples, inputs.files)
    }
    else {
        JUDGE(inputs.samples, inputs.files)
    }

    channel.topic('versions')
        .map { step, tool, version -> "\"${step}\":\n  ${tool}: ${version}\n".toString() }
        .unique()
        .collectFile(name: 'versions.yml', storeDir: params.outdir, sort: true)
}

// The sheet's samples and the parameters' files. All are found before any analysis starts.

include { CHECK_SHEET } from '../modules/local/check_sheet'
include { SIMULATE_EXAMPLES } from '../modules/local/simulate_examples'
include { fileParameters ; isOn } from './parameters'

def findFile(path, folder, place) {
    def found = path.startsWith('/') || path.contains('://') ? file(path, glob: false) : folder.resolve(path).normalize()
    // Nextflow links inputs with a shell command in which it escapes everything but these.
    def expanded = found.toString().find(/\$[\w@#$*?{\[-]|[*?\[{]/)
    if (expanded) {
        error("${place}: Nextflow would let the shell expand the '${expanded}' in ${found}. Rename it, or link to it under a plain name.")
    }
    if (!found.exists() || found.isDirectory()) {
        error("${place}: ${found.toUriString()} is ${found.exists() ? 'a folder' : 'missing'}. Check the path; a relative one starts from ${folder.toUriString()}.")
    }
    return found
}

def besides(path, suffixes) {
    return suffixes.collect { suffix -> path.resolveSibling(path.name + suffix) }.findAll { own -> own.exists() }
}

// An index that is older than its reads may miss some, and the tools can do without one.
def freshIndex(reads) {
    def indexes = besides(reads, ['.bai', '.csi', '.crai']) + besides(reads.resolveSibling(reads.baseName), ['.bai', '.crai'])
    return indexes.find { index -> index.lastModified() >= reads.lastModified() && (index.extension == 'crai') == (reads.extension == 'cram') } ?: []
}

// Each file as a module takes it: [meta, file], with [] for one that was not given.
def findParameterFiles(folder) {
    def files = fileParameters().collectEntries { name ->
        [name, [[id: name], params[name] ? findFile(params[name].toString(), folder, "--${name}") : []]]
    }
    def indexes = besides(files.fasta[1], ['.fai', '.gzi'])
    if (!indexes) {
        log.warn("${params.fasta} has no .fai, so each job will index it anew. Run `samtools faidx` on it.")
    }
    return files + [fasta: files.fasta + [indexes]]
}

def findSampleFiles(row, folder) {
    def found = [reads: [], index: [], snvs: [], calls: []]
    row.files.each { cell ->
        found[cell.column].add(findFile(cell.path, folder, "${params.input}, line ${cell.line}, ${cell.column}"))
    }
    return [
        name: row.name,
        normal: row.normal,
        meta: [:] + row.meta,
        reads: found.reads[0],
        index: found.index[0] ?: freshIndex(found.reads[0]),
        snvs: found.snvs[0] ?: [],
        calls: found.calls.unique(),
    ]
}

workflow READ_INPUTS {
    main:
    sheet = findFile(params.input.toString(), launchDir, '--input')
    simulated = isOn('simulate') ? SIMULATE_EXAMPLES() : null
    parameter_files = (simulated ?: channel.value(launchDir)).map { folder -> findParameterFiles(folder) }
    sheet_samples = CHECK_SHEET(sheet, params.analysis)
        .combine(simulated ?: channel.value(sheet.parent))
        .map { checked, folder ->
            new groovy.json.JsonSlurperClassic().parseText(checked.getText('UTF-8')).collect { row -> findSampleFiles(row, folder) }
        }
        .first()

    emit:
    samples = sheet_samples // One list, in the sheet's order.
    files = parameter_files
}

// Some steps depend on what earlier ones found, which their tables' headers record.

def headerValues(table, key) {
    def start = "##${key}=".toString()
    return table.withReader('UTF-8') { reader ->
        reader.lines()
            .takeWhile { line -> line.startsWith('##') }
            .filter { line -> line.startsWith(start) }
            .toList()
            .collect { line -> new groovy.json.JsonSlurperClassic().parseText("[${line.substring(start.length())}]".toString())[0] }
    }
}

def hasPairs(depth) {
    return headerValues(depth, 'library').any { library -> library.pairs }
}

def binSize(counts) {
    return headerValues(counts, 'bin_size')[0]
}

def expectedSex(depth) {
    def copies = headerValues(depth, 'sex')[0]?.expected
    return copies ? 'X' * copies[0] + 'Y' * copies[1] : null
}

// The samples' files as one list in the sheet's order, whichever job ended first. -resume depends on that, too.
def inSheetOrder(files, samples) {
    return files
        .toList()
        .map { done -> [done.collectEntries { meta, path -> [meta.id, path] }] }
        .combine(samples.map { all -> [all] })
        .filter { paths, all -> paths.size() == all.size() }
        .map { paths, all -> [[id: 'cohort', quoted_names: all.collect { sample -> sample.meta.quoted_name }.join(',')], all.collect { sample -> paths[sample.meta.id] }] }
}

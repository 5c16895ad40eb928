// The parameters are checked here, against nextflow_schema.json, because a plugin would need the network.

def schema() {
    return new groovy.json.JsonSlurper().parseText(projectDir.resolve('nextflow_schema.json').text)
}

def usage() {
    def lines = schema().properties
        .findAll { _name, rule -> !rule.hidden }
        .collect { name, rule -> "  --${name.padRight(14)}${rule.description}${rule.analyses ? " (${rule.analyses.join(', ')})" : ''}" }
    return (['nextflow run nextflow --analysis germline --input samples.csv --fasta ref.fa', ''] + lines).join('\n')
}

// The command line gives `false` as text, which counts as true.
def isOn(name) {
    return params[name].toString().toBoolean()
}

def fileParameters() {
    return schema().properties.findAll { _name, rule -> rule.format == 'file-path' }.keySet() - 'input'
}

def checkParameters() {
    def rules = schema()
    params.each { name, value -> checkParameter(name, value, rules.properties[name]) }
    def required = rules.required + (params.analysis == 'exome' ? ['targets'] : [])
    required.findAll { name -> !params[name] }.each { name ->
        error("The ${params.analysis} analysis needs --${name}. ${rules.properties[name].description}: name it.")
    }
    if (workflow.containerEngine && !params.container) {
        error('No image of cnvlet is published. Build one from the Dockerfile, and name it with --container.')
    }
}

def checkParameter(name, value, rule) {
    if (!rule) {
        error("There is no parameter --${name}. --help lists them.")
    }
    def allowed = rule.type == 'boolean' ? ['true', 'false'] : rule['enum']
    if (allowed && !(value.toString() in allowed)) {
        error("--${name} is '${value}'. Give one of ${allowed.join(', ')}.")
    }
    if (rule.type == 'string' && value.toString() == 'true') {
        error("--${name} has no value. Write it as --${name}='VALUE'.")
    }
    def isGiven = rule.type == 'boolean' ? isOn(name) : value
    if (isGiven && rule.analyses && !(params.analysis in rule.analyses)) {
        error("--${name} is for ${rule.analyses.join(', ')}, not for ${params.analysis}. Leave it out, or change --analysis.")
    }
}

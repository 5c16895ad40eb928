<macros>
    <import>macros_inputs.xml</import>
    <import>macros_outputs.xml</import>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.0</token>

    <xml name="requirements" tokens="executable">
        <edam_operations>
            <edam_operation>operation_3961</edam_operation>
        </edam_operations>
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">cnvlet</requirement>
        </requirements>
        <yield/>
        <version_command>@EXECUTABLE@ --version</version_command>
    </xml>

    <token name="@THREADS@">--threads "\${GALAXY_SLOTS:-1}"</token>

    <!-- Every value reaches the shell through `option`, and every dataset's name through `linked`. -->
    <token name="@FUNCTIONS@"><![CDATA[
#import re
#import shlex

#def option($flag, $value)
    #if $value or str($value) in ('0', '0.0')
        #return shlex.quote('%s=%s' % ($flag, $value))
    #end if
    #return ''
#end def

#def fasta()
    #if $reference.source == 'cached'
        #return $reference.cached.fields.path
    #end if
    #return $reference.fasta if $reference.source == 'history' else None
#end def

## A file's name stands in for a sample or a caller that its content does not name. A folder each keeps equal names apart.
#def linked($folder, $dataset, $number=0)
    #set $stem = re.sub(r'(\.(bam|cram|sam|bed|vcf|bcf|tsv|txt|gz))+$', '', str($dataset.element_identifier))
    #return '%s/%d/%s.%s' % ($folder, $number + 1, re.sub(r'[^\w-]', '_', $stem, flags=re.ASCII)[:150] or '_', $dataset.ext)
#end def

#def link($folder, $dataset, $number=0)
    #set $path = $linked($folder, $dataset, $number)
    mkdir -p '$folder/${number + 1}' && ln -s '$dataset' '$path' &&
    #if $dataset.ext == 'bam'
        ln -s '$dataset.metadata.bam_index' '${path}.bai' &&
    #elif $dataset.ext == 'cram'
        ln -s '$dataset.metadata.cram_index' '${path}.crai' &&
    #end if
#end def

#def link_all($folder, $datasets)
    #for $number, $dataset in enumerate($datasets)
        #if $dataset
            $link($folder, $dataset, $number)
        #end if
    #end for
#end def

#def all_linked($folder, $datasets, $flag='')
    #for $number, $dataset in enumerate($datasets)
        #if $dataset
            $flag '$linked($folder, $dataset, $number)'
        #end if
    #end for
#end def
]]></token>

    <!-- BibTeX, because Galaxy would look a bare DOI up outside each time that it shows the form. -->
    <xml name="cite_erds">
        <citation type="bibtex">@article{erds, author = {Zhu and others}, year = {2012}, journal = {Am J Hum Genet},
            title = {Using ERDS to Infer Copy-Number Variants in High-Coverage Genomes}}</citation>
    </xml>
    <xml name="cite_bic_seq2">
        <citation type="bibtex">@article{bicseq2, author = {Xi and others}, year = {2016}, journal = {Nucleic Acids Res},
            title = {Copy number analysis of whole-genome data using BIC-seq2 and its application to detection of cancer susceptibility variants},
            doi = {10.1093/nar/gkw491}}</citation>
    </xml>
    <xml name="cite_pse_hmm">
        <citation type="bibtex">@article{psehmm, author = {Malekpour and others}, year = {2016}, journal = {BMC Bioinformatics},
            title = {PSE-HMM: genome-wide CNV detection from NGS data using an HMM with Position-Specific Emission probabilities},
            doi = {10.1186/s12859-016-1296-y}}</citation>
    </xml>
    <xml name="cite_canoes">
        <citation type="bibtex">@article{canoes, author = {Backenroth and others}, year = {2014}, journal = {Nucleic Acids Res},
            title = {CANOES: detecting rare copy number variants from whole exome sequencing data},
            doi = {10.1093/nar/gku345}}</citation>
    </xml>
    <xml name="cite_cnv_jacg">
        <citation type="bibtex">@article{cnvjacg, author = {Zhuang and others}, year = {2020}, journal = {NAR Genom Bioinform},
            title = {A random forest-based framework for genotyping and accuracy assessment of copy number variations}}</citation>
    </xml>
    <xml name="cite_all">
        <expand macro="cite_erds"/>
        <expand macro="cite_bic_seq2"/>
        <expand macro="cite_pse_hmm"/>
        <expand macro="cite_canoes"/>
        <expand macro="cite_cnv_jacg"/>
    </xml>
    <xml name="credit">
        <citations>
            <yield/>
        </citations>
        <creator>
            <organization name="The cnvlet contributors"/>
        </creator>
    </xml>

    <token name="@CALLS_HELP@"><![CDATA[
A table of calls has a row for each copy-number variant (CNV). Positions start at 0, as in BED. ``type`` is DEL for a
deletion or DUP for a duplication, ``cn`` is the number of copies, and ``qual`` is the confidence: 10 means a 1 in 10
chance that the call is false, and 20 means 1 in 100. Use the rows whose ``filter`` is PASS. cnvlet is not validated
for clinical use.
]]></token>
    <token name="@REPORT_HELP@"><![CDATA[
The report comes as PDF and as HTML, in which the calls can also be searched and sorted. If Galaxy shows the HTML as
source text, open the PDF, or download the HTML and open it in your browser. MultiQC reads the QC figures as custom
content.
]]></token>
</macros>

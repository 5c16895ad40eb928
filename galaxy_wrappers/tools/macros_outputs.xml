<!-- The outputs that several tools share, and what their tests share. -->
<macros>
    <token name="@CALL_COLUMNS@">chrom,start,end,type,cn,qual,filter,sample</token>

    <xml name="table" tokens="name,file,label" token_format="tabular" token_columns="chrom,start,end">
        <data name="@NAME@" format="@FORMAT@" from_work_dir="@FILE@" label="${tool.name} on ${on_string}: @LABEL@">
            <yield/>
            <actions>
                <action name="column_names" type="metadata" default="@COLUMNS@"/>
            </actions>
        </data>
    </xml>
    <xml name="calls" token_name="calls" token_file="calls.bed" token_label="calls">
        <expand macro="table" name="@NAME@" file="@FILE@" label="@LABEL@" format="bed" columns="@CALL_COLUMNS@">
            <yield/>
        </expand>
    </xml>
    <xml name="vcf">
        <data name="vcf" format="vcf" from_work_dir="calls.vcf" label="${tool.name} on ${on_string}: VCF"/>
    </xml>
    <xml name="gene_table" tokens="file">
        <expand macro="table" name="gene_table" file="@FILE@" label="genes" columns="@CALL_COLUMNS@,gene,transcript,overlap,first_exon,last_exon,exons_in_transcript">
            <filter>genes</filter>
        </expand>
    </xml>
    <xml name="family_checks" tokens="file">
        <expand macro="table" name="checks" file="@FILE@" label="family checks" columns="measure,sample,others,count,total,rate">
            <filter>ped or cohort['people']</filter>
        </expand>
    </xml>
    <xml name="paralogs" tokens="file">
        <expand macro="table" name="paralogs" file="@FILE@" label="copies of paralogs" columns="chrom,start,end,paralog_set,expected_cn,cn,cn_estimate">
            <yield/>
        </expand>
    </xml>
    <xml name="poor_targets" tokens="file">
        <expand macro="table" name="poor_targets" file="@FILE@" label="targets too poor to call" columns="chrom,start,end,name,mean_reads,poor_in,samples"/>
    </xml>
    <xml name="segments" tokens="name,file">
        <expand macro="table" name="@NAME@" file="@FILE@" label="segments" columns="chrom,start,end,bins,count,expected,copies,log2,log2_se">
            <yield/>
        </expand>
    </xml>
    <xml name="seg" tokens="file">
        <expand macro="table" name="seg" file="@FILE@" label="SEG" columns="ID,chrom,loc.start,loc.end,num.mark,seg.mean">
            <yield/>
        </expand>
    </xml>

    <xml name="report_files">
        <required_files>
            <include path="report_to_pdf.py"/>
            <include path="pdf_document.py"/>
        </required_files>
    </xml>
    <xml name="report">
        <data name="report" format="html" from_work_dir="out/report.html" label="${tool.name} on ${on_string}: report (HTML)"/>
        <data name="pdf" format="pdf" from_work_dir="report.pdf" label="${tool.name} on ${on_string}: report (PDF)"/>
        <data name="qc" format="json" from_work_dir="out/qc_mqc.json" label="${tool.name} on ${on_string}: QC figures"/>
    </xml>
    <token name="@MAKE_PDF@"><![CDATA[&& python3 -B '$__tool_directory__/report_to_pdf.py' out/report.html report.pdf]]></token>

    <xml name="recipe_outputs">
        <expand macro="calls" file="out/calls.bed"/>
        <expand macro="vcf"/>
        <expand macro="gene_table" file="out/calls.genes.tsv"/>
        <yield/>
        <expand macro="report"/>
    </xml>
    <!-- A cohort's report links to each sample's own. -->
    <token name="@GATHER_RESULTS@"><![CDATA[
&& gzip -dc out/calls.vcf.gz > calls.vcf
@MAKE_PDF@
&& if [ -d out/samples ]; then mkdir -p '$report.files_path' && cp -r out/samples '$report.files_path'; fi
]]></token>

    <xml name="test_reference">
        <conditional name="reference">
            <param name="source" value="history"/>
            <param name="fasta" value="ref.fa" ftype="fasta"/>
        </conditional>
    </xml>
    <xml name="test_built_in_reference">
        <conditional name="reference">
            <param name="source" value="cached"/>
            <param name="cached" value="simulated"/>
        </conditional>
    </xml>
    <xml name="test_no_reference">
        <conditional name="reference">
            <param name="source" value="none"/>
        </conditional>
    </xml>
    <xml name="test_has" tokens="output,pattern">
        <output name="@OUTPUT@">
            <assert_contents>
                <has_text_matching expression="@PATTERN@"/>
            </assert_contents>
        </output>
    </xml>
    <token name="@PATERNAL_DELETION@">chr1\t30\d{3}\t3[67]\d{3}\tDEL\t1\t\S+\tPASS</token>
    <token name="@EXOME_DELETION@">chr1\t25000\t31300\tDEL\t1\t\S+\tPASS\texome1</token>
    <token name="@TUMOR_LOSS@">chr1\t[34]\d{4}\t1[01]\d{4}\tDEL\t1\t\S+\tPASS\ttumor</token>
</macros>

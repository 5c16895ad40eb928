<tool id="cnvlet_cnv_report" name="cnvlet cnv-report" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>shows a sample's quality, copy number and calls</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="cnv-report">
        <expand macro="report_files"/>
    </expand>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
mkdir out &&
cnv-report '$calls' $option('--depth', $depth) $option('--evidence', $evidence) $option('--segments', $segments)
$option('--alleles', $alleles) $option('--genes', $genes) $option('--pictures', $pictures)
@THREADS@ --qc out/qc_mqc.json --output out/report.html
@MAKE_PDF@
    ]]></command>
    <inputs>
        <param name="calls" type="data" format="@CALLS_FORMATS@" label="Calls"/>
        <param argument="--depth" type="data" format="@TABLE_FORMATS@" label="Depth" help="From cnvlet gc-normalize or cnvlet panel-normalize."/>
        <param argument="--evidence" type="data" format="@TABLE_FORMATS@" optional="true" label="A genome's evidence" help="From cnvlet bam-counts, to picture the reads at each call's ends."/>
        <param argument="--segments" type="data" format="@TABLE_FORMATS@" optional="true" label="A tumour's segments" help="From cnvlet bic-segment or cnvlet purity-fit."/>
        <expand macro="alleles"/>
        <expand macro="genes"/>
        <expand macro="pictures"/>
    </inputs>
    <outputs>
        <expand macro="report"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="calls" value="child.calls.bed" ftype="bed"/>
            <param name="depth" value="child.depth.tsv" ftype="tabular"/>
            <param name="evidence" value="child.evidence.tsv" ftype="tabular"/>
            <param name="genes" value="genes.bed" ftype="bed"/>
            <output name="report" file="child.report.html"/>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="3000"/>
                </assert_contents>
            </output>
            <output name="qc" file="child.qc_mqc.json"/>
        </test>
    </tests>
    <help><![CDATA[
Makes a report on one genome, one tumour or a batch of exomes: quality figures, copy number along the genome, the
calls, and a picture of the evidence for the top ones. Look at a call's picture before you rely on it.

@REPORT_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_all"/>
    </expand>
</tool>

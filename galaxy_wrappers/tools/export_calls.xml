<tool id="cnvlet_export_calls" name="cnvlet export-calls" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>writes calls as VCF, bedGraph, SEG and a gene table</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="export-calls"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
export-calls '$calls' @REFERENCE@ $pass_only
#if $genes
    $option('--genes', $genes) --gene-table genes.tsv
#end if
#if $track.shows != 'nothing'
    --bedgraph copies.bedgraph
#end if
#if $track.shows == 'bins'
    $option('--depth', $track.depth)
#end if
#if $segments
    $option('--segments', $segments) --seg segments.seg
#end if
@THREADS@ --output calls.vcf
    ]]></command>
    <inputs>
        <param name="calls" type="data" format="@CALLS_FORMATS@" label="Calls"/>
        <expand macro="optional_reference" help="Without it, the VCF's REF is N."/>
        <expand macro="flag" argument="--pass-only" label="Leave out the calls that did not pass"/>
        <expand macro="genes"/>
        <conditional name="track">
            <param name="shows" type="select" label="A bedGraph track for genome browsers">
                <option value="nothing" selected="true">None</option>
                <option value="calls">The passing calls' copy numbers</option>
                <option value="bins">Each bin's copy number</option>
            </param>
            <when value="nothing"/>
            <when value="calls"/>
            <when value="bins">
                <param argument="--depth" type="data" format="@TABLE_FORMATS@" label="Depth" help="From cnvlet gc-normalize."/>
            </when>
        </conditional>
        <param argument="--segments" type="data" format="@TABLE_FORMATS@" optional="true" label="Segments to write as SEG" help="From cnvlet bic-segment or cnvlet purity-fit."/>
    </inputs>
    <outputs>
        <expand macro="vcf"/>
        <expand macro="gene_table" file="genes.tsv"/>
        <data name="bedgraph" format="bedgraph" from_work_dir="copies.bedgraph" label="${tool.name} on ${on_string}: bedGraph">
            <filter>track['shows'] != 'nothing'</filter>
        </data>
        <expand macro="seg" file="segments.seg">
            <filter>segments</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="calls" value="somatic.calls.bed" ftype="bed"/>
            <expand macro="test_no_reference"/>
            <conditional name="track">
                <param name="shows" value="bins"/>
                <param name="depth" value="somatic.depth.tsv" ftype="tabular"/>
            </conditional>
            <expand macro="test_has" output="vcf" pattern="\tN\t&lt;DEL&gt;\t"/>
            <expand macro="test_has" output="bedgraph" pattern="chr2\t50000\t50100\t\d"/>
        </test>
    </tests>
    <help><![CDATA[
Turns a table of calls into the formats that other programs read.

- **VCF**, for annotation and for comparing callers. ``CN`` is the number of copies.
- A **gene table**, with a row for each gene under each call and the exons that it covers.
- **bedGraph**, to see copy number in a genome browser.
- **SEG**, for IGV and GISTIC.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_all"/>
    </expand>
</tool>

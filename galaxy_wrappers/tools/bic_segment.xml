<tool id="cnvlet_bic_segment" name="cnvlet bic-segment" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>divides a genome into segments of equal depth</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="bic-segment"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
bic-segment '$depth'
#for $lane in $lanes
    '$lane.depth'
#end for
$option('--normal', $normal)
#for $lane in $normal_lanes
    $option('--normal', $lane.normal)
#end for
#if $wants_segments
    --segments segments.tsv --seg segments.seg
#end if
$tumor $option('--penalty', $penalty) $as_published @THREADS@ --output calls.bed
    ]]></command>
    <inputs>
        <param name="depth" type="data" format="@TABLE_FORMATS@" label="Depth" help="From cnvlet gc-normalize."/>
        <repeat name="lanes" title="Further lane of the sample">
            <param name="depth" type="data" format="@TABLE_FORMATS@" label="Depth"/>
        </repeat>
        <expand macro="flag" argument="--tumor" label="The sample is a tumour" help="Any ratio of depths may then be real."/>
        <param argument="--normal" type="data" format="@TABLE_FORMATS@" optional="true" label="Depth of the tumour's matched normal"/>
        <repeat name="normal_lanes" title="Further lane of the normal">
            <param argument="--normal" type="data" format="@TABLE_FORMATS@" label="Depth"/>
        </repeat>
        <expand macro="penalty"/>
        <expand macro="wanted" name="wants_segments" checked="true" label="Also list all segments" help="As a table for cnvlet purity-fit, and as SEG for IGV and GISTIC."/>
        <expand macro="as_published"/>
    </inputs>
    <outputs>
        <expand macro="calls"/>
        <expand macro="segments" name="segments" file="segments.tsv">
            <filter>wants_segments</filter>
        </expand>
        <expand macro="seg" file="segments.seg">
            <filter>wants_segments</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="depth" value="somatic.depth.tsv" ftype="tabular"/>
            <param name="normal" value="somatic.normal-depth.tsv" ftype="tabular"/>
            <output name="segments" file="tumor.segments.tsv"/>
            <expand macro="test_has" output="seg" pattern="tumor\tchr1\t\d+\t\d+\t\d+\t-0\.[34]"/>
        </test>
    </tests>
    <help><![CDATA[
Joins neighbouring bins for as long as their depths agree, and calls the segments that depart from the expected depth.
It assumes no whole copy numbers, so it suits tumours and low-pass genomes. With a matched normal, inherited CNVs
cancel out. Give a tumour's **segments** to *cnvlet purity-fit*.

@CALLS_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_bic_seq2"/>
    </expand>
</tool>

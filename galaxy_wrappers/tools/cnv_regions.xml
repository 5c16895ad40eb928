<tool id="cnvlet_cnv_regions" name="cnvlet cnv-regions" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds CNVs that recur in cases, against controls</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="cnv-regions"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
$link_all('cases', $cases)
$link_all('controls', $controls)
cnv-regions --cases $all_linked('cases', $cases) --controls $all_linked('controls', $controls)
$option('--case-count', $case_count) $option('--control-count', $control_count) $option('--genes', $genes)
$option('--overlap', $overlap) $option('--min-cases', $min_cases)
$option('--max-control-frequency', $max_control_frequency) $option('--max-case-frequency', $max_case_frequency)
@THREADS@ --output regions.tsv
    ]]></command>
    <inputs>
        <param argument="--cases" type="data" format="@CALLS_FORMATS@" multiple="true" label="The cases' calls" help="A dataset for each sample, or datasets with a sample column."/>
        <param argument="--controls" type="data" format="@CALLS_FORMATS@" multiple="true" label="The controls' calls"/>
        <param argument="--case-count" type="integer" min="1" optional="true" label="Number of cases" help="Only if some have no dataset and no call."/>
        <param argument="--control-count" type="integer" min="1" optional="true" label="Number of controls" help="Only if some have no dataset and no call."/>
        <expand macro="genes"/>
        <param argument="--overlap" type="float" min="0" max="1" value="0.5" label="Overlap at which calls are merged" help="As a share of each call's length; 0 for any."/>
        <param argument="--min-cases" type="integer" min="1" value="2" label="List only regions with this many case carriers"/>
        <param argument="--max-control-frequency" type="float" min="0" max="1" value="0.05" label="Mark a region Common above this share of controls"/>
        <param argument="--max-case-frequency" type="float" min="0" max="1" value="1" label="Or above this share of cases"/>
    </inputs>
    <outputs>
        <expand macro="table" name="regions" file="regions.tsv" label="regions" format="bed" columns="chrom,start,end,type,filter,cases,controls,case_frequency,control_frequency,odds_ratio,p_value,q_value,genes,case_samples"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="cases" value="child.calls.bed,father.calls.bed" ftype="bed"/>
            <param name="controls" value="mother.calls.bed" ftype="bed"/>
            <param name="genes" value="genes.bed" ftype="bed"/>
            <expand macro="test_has" output="regions" pattern="chr1\t30411\t36962\tDEL\tPASS\t2\t0\t.*\tGENE2\tchild,father"/>
        </test>
    </tests>
    <help><![CDATA[
Merges the passing calls of many samples into regions, and tests each for more carriers among cases than among
controls, by Fisher's test. The most significant come first, and ``q_value`` allows for the number of regions tested.

Sequence and call the cases and the controls alike: a difference in depth or library looks like an association.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_bic_seq2"/>
    </expand>
</tool>

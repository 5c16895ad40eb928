<tool id="cnvlet_pem_refine" name="cnvlet pem-refine" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>sharpens calls with read pairs and split reads</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="pem-refine"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
pem-refine '$given' $option('--evidence', $evidence) $option('--depth', $depth)
$given_only $as_published @THREADS@ --output calls.bed
    ]]></command>
    <inputs>
        <param name="given" type="data" format="@CALLS_FORMATS@" label="Calls" help="From cnvlet hmm-call, or another caller's."/>
        <param argument="--evidence" type="data" format="@TABLE_FORMATS@" label="Evidence" help="From cnvlet bam-counts."/>
        <param argument="--depth" type="data" format="@TABLE_FORMATS@" optional="true" label="Depth" help="From cnvlet gc-normalize. It gives copy numbers and rejects false breakpoints."/>
        <expand macro="flag" argument="--given-only" label="Refine the given calls and add none"/>
        <expand macro="as_published"/>
    </inputs>
    <outputs>
        <expand macro="calls"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="given" value="child.depth-calls.bed" ftype="bed"/>
            <param name="evidence" value="child.evidence.tsv" ftype="tabular"/>
            <param name="depth" value="child.depth.tsv" ftype="tabular"/>
            <param name="given_only" value="true"/>
            <expand macro="test_has" output="calls" pattern="chr1\t30411\t36962\tDEL\t1\t\S+\tPASS"/>
        </test>
    </tests>
    <help><![CDATA[
Depth places a CNV's ends only roughly. This tool looks for the reads that cross them, and moves the ends to the exact
base where it can. It also adds the deletions and duplications of 50 bp or more that are too short to show in depth.

@CALLS_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_erds"/>
    </expand>
</tool>

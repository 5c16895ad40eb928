<tool id="cnvlet_judge" name="cnvlet judge" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>checks other callers' calls against the reads, in one step</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="cnvlet">
        <expand macro="report_files"/>
    </expand>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
$link_all('reads', $samples)
$link_all('calls', $given)
cnvlet judge $all_linked('reads', $samples) $all_linked('calls', $given, '--calls') @REFERENCE@
$option('--model', $model) $option('--threshold', $threshold) $option('--sample', $cohort.sample)
@FEATURE_TABLES@ @COHORT@ @EXPECTED_COPIES@ @RESULT_OPTIONS@
@GATHER_RESULTS@
    ]]></command>
    <inputs>
        <param name="given" argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" label="Calls to judge" help="Of one caller or of several."/>
        <expand macro="many_reads"/>
        <expand macro="reference"/>
        <expand macro="model"/>
        <expand macro="threshold"/>
        <expand macro="feature_tables"/>
        <expand macro="result_options"/>
        <expand macro="cohort">
            <expand macro="sample_name"/>
        </expand>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="recipe_outputs">
            <expand macro="family_checks" file="out/families.tsv"/>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <param name="given" value="other-caller.bed" ftype="bed"/>
            <param name="samples" value="child.bam" ftype="bam"/>
            <expand macro="test_built_in_reference"/>
            <param name="genes" value="genes.bed" ftype="bed"/>
            <output name="calls" file="judge.calls.bed"/>
            <output name="vcf" file="judge.calls.vcf"/>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="3000"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Takes the calls of any CNV caller, goes back to the reads of a whole genome, and gives each call a probability of being
true and a copy number. With several samples, each is genotyped at every call.

It reads BED with DEL or DUP in the fourth column, VCF, BCF, and the tables of CNVnator, CNVpytor, Lumpy, Seeksv, CNVkit
and XHMM.

@CALLS_HELP@
@REPORT_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_cnv_jacg"/>
    </expand>
</tool>

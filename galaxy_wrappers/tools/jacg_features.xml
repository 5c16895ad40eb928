<tool id="cnvlet_jacg_features" name="cnvlet jacg-features" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>measures what the reads say of each call</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="jacg-features"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
#if $data.kind == 'reads'
    $link('reads', $data.reads)
    jacg-features '$calls' '$linked("reads", $data.reads)' $option('--sample', $data.sample)
#else
    jacg-features '$calls' '$data.depth' '$data.evidence'
#end if
@REFERENCE@ @FEATURE_TABLES@ @EXPECTED_COPIES@ @THREADS@ --output features.tsv
    ]]></command>
    <inputs>
        <param name="calls" type="data" format="@CALLS_FORMATS@" label="Calls" help="Of cnvlet, or of any caller that cnvlet merge-calls reads."/>
        <conditional name="data">
            <param name="kind" type="select" label="Measure in">
                <option value="reads" selected="true">The sample's reads</option>
                <option value="tables">Its depth and evidence: quicker, but without the SNP features</option>
            </param>
            <when value="reads">
                <param name="reads" type="data" format="@READS_FORMATS@" label="Aligned reads"/>
                <expand macro="sample_name"/>
            </when>
            <when value="tables">
                <param name="depth" type="data" format="@TABLE_FORMATS@" label="Depth" help="From cnvlet gc-normalize."/>
                <param name="evidence" type="data" format="@TABLE_FORMATS@" label="Evidence" help="From cnvlet bam-counts."/>
            </when>
        </conditional>
        <expand macro="reference"/>
        <expand macro="feature_tables"/>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="table" name="features" file="features.tsv" label="features" columns="@CALL_COLUMNS@"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="calls" value="other-caller.bed" ftype="bed"/>
            <conditional name="data">
                <param name="kind" value="reads"/>
                <param name="reads" value="child.cram" ftype="cram"/>
                <param name="sample" value="renamed"/>
            </conditional>
            <expand macro="test_built_in_reference"/>
            <param name="common_snps" value="snvs.vcf" ftype="vcf"/>
            <expand macro="test_has" output="features" pattern="\tCommon_SNP\t[\s\S]+\nchr1\t30371\t37022\tDEL(\t\S+){3}\trenamed\t"/>
        </test>
    </tests>
    <help><![CDATA[
Describes each call by numbers, called features: the depth inside it, the pairs and split reads at its ends, its
heterozygous SNPs, and the repeats and GC content of its sequence.

Give the result to *cnvlet rf-judge*, which tells true calls from false ones, or to *cnvlet rf-train*. It is for whole
genomes.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_cnv_jacg"/>
    </expand>
</tool>

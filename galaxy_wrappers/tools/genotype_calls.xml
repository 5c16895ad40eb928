<tool id="cnvlet_genotype_calls" name="cnvlet genotype-calls" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>gives every sample a copy number at every site</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="genotype-calls"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
#if $data.kind == 'reads'
    #set $files = list($data.samples) + list($data.earlier)
#elif $data.kind == 'tables'
    #set $files = list($data.depth) + list($data.evidence) + list($data.earlier)
#else
    #set $files = $data.depth
#end if
$link_all('samples', $files)
genotype-calls '$sites' $all_linked('samples', $files) @REFERENCE@ $pass_only $option('--genes', $genes)
$option('--sample', $cohort.sample) @COHORT@
#if $ped or len($cohort.people)
    --checks checks.tsv
#end if
#if $data.kind != 'exomes' and $data.wants_readings
    --readings readings.tsv
#end if
@EXPECTED_COPIES@ @THREADS@ --calls calls.bed --output calls.vcf
    ]]></command>
    <inputs>
        <param name="sites" type="data" format="@CALLS_FORMATS@" label="Sites" help="From cnvlet merge-calls, or any calls that it reads."/>
        <conditional name="data">
            <param name="kind" type="select" label="The samples are">
                <option value="reads" selected="true">Genomes, as reads</option>
                <option value="tables">Genomes, as depth and evidence</option>
                <option value="exomes">Exomes or gene panels</option>
            </param>
            <when value="reads">
                <expand macro="many_reads"/>
                <expand macro="readings"/>
            </when>
            <when value="tables">
                <param name="depth" type="data" format="@TABLE_FORMATS@" multiple="true" label="Depth" help="From cnvlet gc-normalize, for each sample."/>
                <param name="evidence" type="data" format="@TABLE_FORMATS@" multiple="true" label="Evidence" help="From cnvlet bam-counts, for each sample."/>
                <expand macro="readings"/>
            </when>
            <when value="exomes">
                <param name="depth" type="data" format="@TABLE_FORMATS@" multiple="true" label="Depth" help="From cnvlet panel-normalize."/>
            </when>
        </conditional>
        <expand macro="optional_reference" help="Reads need it. Otherwise it only gives the VCF its REF bases."/>
        <expand macro="flag" argument="--pass-only" label="Leave out the sites that did not pass"/>
        <expand macro="genes"/>
        <expand macro="cohort">
            <expand macro="sample_name"/>
        </expand>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="vcf"/>
        <expand macro="calls" label="carriers"/>
        <expand macro="family_checks" file="checks.tsv"/>
        <expand macro="table" name="readings" file="readings.tsv" label="readings">
            <filter>data['kind'] != 'exomes' and data['wants_readings']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <param name="sites" value="germline.sites.bed" ftype="bed"/>
            <conditional name="data">
                <param name="kind" value="reads"/>
                <param name="samples" value="child.cram" ftype="cram"/>
                <param name="earlier" value="parents.readings.tsv" ftype="tabular"/>
                <param name="wants_readings" value="true"/>
            </conditional>
            <expand macro="test_built_in_reference"/>
            <param name="ped" value="trio.ped" ftype="tabular"/>
            <expand macro="test_has" output="vcf" pattern="chr2\t60501\t.*:de_novo:"/>
            <expand macro="test_has" output="checks" pattern="de_novo\tchild\tfather,mother\t1\t3\t"/>
            <expand macro="test_has" output="readings" pattern="##table=readings"/>
        </test>
    </tests>
    <help><![CDATA[
A sample without a call at a site may be normal there, or may just have been missed. This tool goes back to every
sample's data at every site, and writes one VCF with a copy number, a genotype and qualities for each.

With a pedigree, it tells which parent each CNV came from or that it is de novo, and the **family checks** give the
share of sites that break Mendel's rules. Keep the **readings** to add samples later without the earlier reads.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_cnv_jacg"/>
        <expand macro="cite_canoes"/>
    </expand>
</tool>

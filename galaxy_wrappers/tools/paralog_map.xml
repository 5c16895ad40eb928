<tool id="cnvlet_paralog_map" name="cnvlet paralog-map" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds where reads map uniquely in a genome</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="paralog-map"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
paralog-map '$fasta()' $option('--read-length', $read_length) $option('--mismatches', $mismatches)
@THREADS@ --output map.tsv
    ]]></command>
    <inputs>
        <expand macro="reference"/>
        <param argument="--read-length" type="integer" min="30" max="1000" value="150" label="Read length"/>
        <param argument="--mismatches" type="integer" min="0" max="4" value="1" label="Mismatches" help="A read is not unique if another place differs from it by no more. 1 matches bwa best."/>
    </inputs>
    <outputs>
        <expand macro="table" name="map" file="map.tsv" label="map" columns="chrom,start,end,paralog_set,reverse"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <expand macro="test_reference"/>
            <expand macro="test_has" output="map" pattern="chr2\t14\d{4}\t15\d{4}\t1\t"/>
        </test>
    </tests>
    <help><![CDATA[
Compares a genome with itself. It finds the positions at which a read maps uniquely, and the sets of regions
(paralogs) that reads cannot tell apart.

The map is optional. Make it once for each genome and read length, and give it to the other tools as
**Mappability**. They then also report the total number of copies of each set of paralogs.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_erds"/>
        <expand macro="cite_bic_seq2"/>
    </expand>
</tool>

<tool id="cnvlet_germline" name="cnvlet germline" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>calls CNVs in whole genomes, in one step</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="cnvlet">
        <expand macro="report_files"/>
    </expand>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
$link_all('reads', $samples)
cnvlet germline $all_linked('reads', $samples) @REFERENCE@ $option('--snvs', $snvs) $option('--model', $model)
$option('--regions', $regions) $option('--bin-size', $bin_size) $option('--sample', $cohort.sample)
@COHORT@ @READ_FILTERS@ @EXPECTED_DEPTH@ @EXPECTED_COPIES@ @RESULT_OPTIONS@
@GATHER_RESULTS@
    ]]></command>
    <inputs>
        <expand macro="many_reads"/>
        <expand macro="reference"/>
        <expand macro="snvs"/>
        <expand macro="bins"/>
        <expand macro="model"/>
        <expand macro="result_options"/>
        <expand macro="cohort">
            <expand macro="sample_name"/>
        </expand>
        <expand macro="read_filters"/>
        <expand macro="expected_depth" em="true"/>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="recipe_outputs">
            <expand macro="family_checks" file="out/families.tsv"/>
            <expand macro="paralogs" file="out/paralogs.tsv">
                <filter>expected['map'] and len(samples) == 1</filter>
            </expand>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="7">
            <param name="samples" value="child.cram,father.bam,mother.bam" ftype="bam"/>
            <expand macro="test_built_in_reference"/>
            <param name="genes" value="genes.bed" ftype="bed"/>
            <param name="ped" value="trio.ped" ftype="tabular"/>
            <output name="calls" file="germline.calls.bed"/>
            <output name="vcf" file="germline.calls.vcf"/>
            <output name="gene_table" file="germline.calls.genes.tsv"/>
            <output name="checks" file="germline.families.tsv"/>
            <output name="report" file="germline.report.html">
                <extra_files type="file" name="samples/child/report.html" value="child.report.html"/>
            </output>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="3000"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="6">
            <param name="samples" value="child.bam" ftype="bam"/>
            <expand macro="test_built_in_reference"/>
            <section name="expected">
                <param name="map" value="ref.map.tsv" ftype="tabular"/>
            </section>
            <expand macro="test_has" output="calls" pattern="@PATERNAL_DELETION@"/>
            <expand macro="test_has" output="paralogs" pattern="chr2\t\d+\t\d+\t1\t4\t4\t"/>
        </test>
    </tests>
    <help><![CDATA[
Finds deletions and duplications, from 50 bp to whole chromosomes, in short-read genomes of any species. It needs only
the aligned reads and the reference. Three methods propose calls, and a random forest judges them.

Give several samples at once to get one VCF in which every sample is genotyped at every site; a pedigree then tells
what is inherited and what is de novo. For a large cohort, the *cnvlet germline* workflow runs the samples side by side.

@CALLS_HELP@
@REPORT_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_erds"/>
        <expand macro="cite_bic_seq2"/>
        <expand macro="cite_pse_hmm"/>
        <expand macro="cite_cnv_jacg"/>
    </expand>
</tool>

<tool id="cnvlet_somatic" name="cnvlet somatic" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>finds a tumour's copy numbers, purity and ploidy, in one step</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="cnvlet">
        <expand macro="report_files"/>
    </expand>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
#if $data.kind == 'reads'
    $link('tumor', $data.tumor)
    $link_all('normal', [$data.normal])
    cnvlet somatic --tumor '$linked("tumor", $data.tumor)' $all_linked('normal', [$data.normal], '--normal')
    $option('--snvs', $data.snvs) $option('--regions', $data.regions) $option('--bin-size', $data.bin_size)
    $option('--sample', $data.sample)
#else
    cnvlet somatic $option('--counts', $data.counts) $option('--tumor', $data.tumor) $option('--normal', $data.normal)
#end if
@REFERENCE@ $option('--alleles', $alleles) $option('--purity', $purity) $option('--tumor-ploidy', $tumor_ploidy)
$option('--penalty', $penalty) @READ_FILTERS@ @EXPECTED_DEPTH@ @EXPECTED_COPIES@ @RESULT_OPTIONS@
@GATHER_RESULTS@
    ]]></command>
    <inputs>
        <conditional name="data">
            <param name="kind" type="select" label="Start from">
                <option value="reads" selected="true">Reads</option>
                <option value="counts">A matrix of counts per bin</option>
            </param>
            <when value="reads">
                <param argument="--tumor" type="data" format="@READS_FORMATS@" label="The tumour's aligned reads"/>
                <param argument="--normal" type="data" format="@READS_FORMATS@" optional="true" label="The matched normal's aligned reads"/>
                <expand macro="snvs" help="The inherited ones. Their alleles are counted in the tumour, which shows loss of heterozygosity."/>
                <expand macro="bins"/>
                <expand macro="sample_name"/>
            </when>
            <when value="counts">
                <param argument="--counts" type="data" format="@MATRIX_FORMATS@" label="Matrix" help="With chrom, start, end, gc and a column for each sample."/>
                <expand macro="required_text" argument="--tumor" label="The tumour's column"/>
                <expand macro="text" argument="--normal" label="The matched normal's column"/>
            </when>
        </conditional>
        <expand macro="optional_reference" help="Only a matrix with a gc column does without."/>
        <expand macro="purity" ploidy_flag="--tumor-ploidy"/>
        <expand macro="penalty"/>
        <expand macro="result_options"/>
        <expand macro="read_filters"/>
        <expand macro="expected_depth" gam="true"/>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="recipe_outputs">
            <expand macro="segments" name="segments" file="out/segments.tsv"/>
            <expand macro="seg" file="out/segments.seg"/>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="8">
            <conditional name="data">
                <param name="kind" value="reads"/>
                <param name="tumor" value="tumor.bam" ftype="bam"/>
                <param name="normal" value="normal.bam" ftype="bam"/>
                <param name="snvs" value="snvs.vcf" ftype="vcf"/>
            </conditional>
            <expand macro="test_built_in_reference"/>
            <param name="genes" value="genes.bed" ftype="bed"/>
            <section name="copies">
                <param name="sex" value="XX"/>
            </section>
            <output name="calls" file="somatic.calls.bed"/>
            <output name="segments" file="somatic.segments.tsv"/>
            <output name="seg" file="somatic.segments.seg"/>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="3000"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="7">
            <conditional name="data">
                <param name="kind" value="counts"/>
                <param name="counts" value="somatic.matrix.tsv" ftype="tabular"/>
                <param name="tumor" value="tumor"/>
                <param name="normal" value="normal"/>
            </conditional>
            <expand macro="test_no_reference"/>
            <param name="purity" value="0.5"/>
            <expand macro="test_has" output="calls" pattern="@TUMOR_LOSS@"/>
        </test>
    </tests>
    <help><![CDATA[
Divides a tumour's genome into segments, fits the share of tumour cells (purity) and their mean copy number (ploidy),
and gives each segment its copies per tumour cell. It works on deep and on low-pass whole genomes.

A matched normal cancels inherited CNVs. Inherited SNVs make the fit surer, and show loss of heterozygosity. The report
shows the other fits that come close, and says when the data cannot decide.

@CALLS_HELP@
@REPORT_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_bic_seq2"/>
    </expand>
</tool>

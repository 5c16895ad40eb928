<tool id="cnvlet_gc_normalize" name="cnvlet gc-normalize" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>works out the depth to expect along a genome</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="gc-normalize"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
gc-normalize '$counts' @REFERENCE@ $option('--sample', $sample) $tumor $option('--starts', $expected.starts)
@EXPECTED_DEPTH@ @EXPECTED_COPIES@ $as_published @THREADS@ --output depth.tsv
    ]]></command>
    <inputs>
        <param name="counts" type="data" format="@MATRIX_FORMATS@" label="Counts" help="From cnvlet bam-counts, or a count matrix."/>
        <expand macro="optional_reference" help="Only a matrix with a gc column does without."/>
        <expand macro="text" argument="--sample" label="Column to take from a count matrix"/>
        <expand macro="flag" argument="--tumor" label="The sample is a tumour" help="Its chromosomes may then lie at any level."/>
        <expand macro="as_published"/>
        <expand macro="expected_depth" em="true">
            <param argument="--starts" type="data" format="@TABLE_FORMATS@" optional="true" label="Read starts" help="From cnvlet bam-counts; only for BIC-seq2's correction, which then works base by base."/>
        </expand>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="table" name="depth" file="depth.tsv" label="depth" columns="chrom,start,end,count"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="counts" value="child.counts.tsv" ftype="tabular"/>
            <expand macro="test_built_in_reference"/>
            <section name="expected">
                <param name="map" value="ref.map.tsv" ftype="tabular"/>
            </section>
            <section name="copies">
                <repeat name="stated">
                    <param name="ploidy" value="chr2=3"/>
                </repeat>
                <conditional name="pseudoautosomal">
                    <param name="build" value="GRCh38"/>
                </conditional>
            </section>
            <expand macro="test_has" output="depth" pattern="\tmappability\tcopies\texpected\n[\s\S]+\nchr2\t50000\t(\S+\t){9}3\t"/>
        </test>
    </tests>
    <help><![CDATA[
Some parts of a genome yield more reads than others, mostly because of their GC content. This tool learns that bias
from the sample itself, infers the sample's sex, and adds to each bin the copies and the reads to expect without a CNV.

A bin's copy number is about ``copies * count / expected``. Give the result to *cnvlet hmm-call* or
*cnvlet bic-segment*. For exomes and gene panels, use *cnvlet panel-normalize* instead.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_erds"/>
        <expand macro="cite_bic_seq2"/>
    </expand>
</tool>

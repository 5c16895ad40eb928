<tool id="cnvlet_purity_fit" name="cnvlet purity-fit" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>fits a tumour's purity, ploidy and copy numbers</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="purity-fit"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
purity-fit '$segments' $option('--alleles', $alleles) $option('--purity', $purity) $option('--ploidy', $ploidy)
@THREADS@ --calls calls.bed --output fitted.tsv
    ]]></command>
    <inputs>
        <param name="segments" type="data" format="@TABLE_FORMATS@" label="Segments" help="From cnvlet bic-segment."/>
        <expand macro="purity" ploidy_flag="--ploidy"/>
    </inputs>
    <outputs>
        <expand macro="segments" name="fitted" file="fitted.tsv"/>
        <expand macro="calls"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="segments" value="tumor.segments.tsv" ftype="tabular"/>
            <param name="alleles" value="somatic.alleles.tsv" ftype="tabular"/>
            <param name="purity" value="0.5"/>
            <expand macro="test_has" output="fitted" pattern="&quot;purity&quot;:0.5,"/>
            <expand macro="test_has" output="calls" pattern="@TUMOR_LOSS@"/>
        </test>
    </tests>
    <help><![CDATA[
A tumour sample is a mixture of tumour cells and normal cells. This tool finds the share of tumour cells (purity) and
their mean copy number (ploidy) that best explain the segments, and gives each segment its copies per tumour cell.
With allele counts, it also finds the copies of the rarer allele, and loss of heterozygosity (``loh``).

The fit and its runners-up are at the top of the segments table, and in *cnvlet cnv-report*. If the data cannot decide
between fits, it says so.

@CALLS_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_bic_seq2"/>
    </expand>
</tool>

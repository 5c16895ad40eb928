<tool id="cnvlet_rf_judge" name="cnvlet rf-judge" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>tells true calls from false ones</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="rf-judge"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
rf-judge '$features' $option('--model', $model) $option('--threshold', $threshold) $option('--drop-below', $drop_below)
$as_published @THREADS@ --output calls.bed
    ]]></command>
    <inputs>
        <param name="features" type="data" format="@TABLE_FORMATS@" label="Features" help="From cnvlet jacg-features."/>
        <expand macro="model"/>
        <expand macro="threshold"/>
        <param argument="--drop-below" type="float" min="0" max="1" value="0" label="Leave out failing calls less probable than"/>
        <expand macro="as_published"/>
    </inputs>
    <outputs>
        <expand macro="calls"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="features" value="child.features.tsv" ftype="tabular"/>
            <param name="model" value="model.npz" ftype="npz"/>
            <param name="threshold" value="0.8"/>
            <expand macro="test_has" output="calls" pattern="@PATERNAL_DELETION@"/>
        </test>
    </tests>
    <help><![CDATA[
A random forest weighs each call's features, and gives it a ``probability`` of being true, a verdict and a copy number.
The forests that come with cnvlet were trained on simulated genomes. *cnvlet rf-train* makes your own.

@CALLS_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_cnv_jacg"/>
    </expand>
</tool>

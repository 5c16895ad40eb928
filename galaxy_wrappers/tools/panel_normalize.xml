<tool id="cnvlet_panel_normalize" name="cnvlet panel-normalize" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>works out the depth to expect in a batch of exomes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="panel-normalize"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
$link_all('counts', $counts)
panel-normalize $all_linked('counts', $counts) @REFERENCE@ $option('--ped', $ped) @PANEL@
#if $wants_panel
    --save-panel panel.tsv
#end if
@EXPECTED_COPIES@ $as_published @THREADS@ --poor-targets poor-targets.tsv --output depth.tsv
    ]]></command>
    <inputs>
        <param name="counts" type="data" format="@MATRIX_FORMATS@" multiple="true" label="Counts on targets" help="From cnvlet bam-counts, or count matrices."/>
        <expand macro="optional_reference" help="Needed only for counts that lack GC content."/>
        <expand macro="ped" help="PED or FAM. Relatives are not taken as each other's references."/>
        <expand macro="panel"/>
        <expand macro="wanted" name="wants_panel" label="Save the samples that pass QC as a panel"/>
        <expand macro="as_published"/>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="table" name="depth" file="depth.tsv" label="depth"/>
        <expand macro="poor_targets" file="poor-targets.tsv"/>
        <expand macro="table" name="saved_panel" file="panel.tsv" label="panel">
            <filter>wants_panel</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="counts" value="exome.matrix.tsv" ftype="tabular"/>
            <expand macro="test_no_reference"/>
            <param name="wants_panel" value="true"/>
            <expand macro="test_has" output="depth" pattern="\tvariance\.8"/>
            <expand macro="test_has" output="saved_panel" pattern="\tcount\.8"/>
        </test>
        <!-- The job fails with the tool's own message. -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="counts" value="exome1.counts.tsv" ftype="tabular"/>
            <expand macro="test_no_reference"/>
            <assert_stderr>
                <has_text text="panel-normalize: error: "/>
                <has_text text="reference"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
Capture favours some targets over others, so an exome can be judged only against similar ones. For each sample, this
tool picks the most similar of the others as references, and works out the count to expect at each target.

Give it at least six samples of one kit, and better thirty, or one sample and a saved panel. Give the **depth** to
*cnvlet hmm-call* with the CANOES model. At the **targets too poor to call**, no call does not mean normal.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_canoes"/>
    </expand>
</tool>

<tool id="cnvlet_exome" name="cnvlet exome" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>calls CNVs in a batch of exomes or gene panels, in one step</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="cnvlet">
        <expand macro="report_files"/>
    </expand>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
#if $data.kind == 'reads'
    $link_all('reads', $data.samples)
    cnvlet exome $all_linked('reads', $data.samples) $option('--targets', $data.targets)
#else
    $link_all('counts', $data.counts)
    cnvlet exome $all_linked('counts', $data.counts, '--counts')
#end if
@REFERENCE@ @PANEL@ $save_panel @COHORT@ @READ_FILTERS@ @EXPECTED_COPIES@ @RESULT_OPTIONS@
@GATHER_RESULTS@
#if $save_panel
    && gzip -dc out/panel.tsv.gz > panel.tsv
#end if
    ]]></command>
    <inputs>
        <conditional name="data">
            <param name="kind" type="select" label="Start from">
                <option value="reads" selected="true">Reads</option>
                <option value="counts">Counts on targets</option>
            </param>
            <when value="reads">
                <expand macro="many_reads"/>
                <expand macro="targets"/>
            </when>
            <when value="counts">
                <param argument="--counts" type="data" format="@MATRIX_FORMATS@" multiple="true" label="Counts" help="From cnvlet bam-counts, or a matrix of chrom, start, end, gc and a column for each sample."/>
            </when>
        </conditional>
        <expand macro="optional_reference" help="Reads need it."/>
        <expand macro="panel"/>
        <expand macro="flag" argument="--save-panel" label="Save the samples that pass QC as a panel"/>
        <expand macro="result_options"/>
        <expand macro="cohort"/>
        <expand macro="read_filters"/>
        <expand macro="expected_copies"/>
    </inputs>
    <outputs>
        <expand macro="recipe_outputs">
            <expand macro="poor_targets" file="out/poor-targets.tsv"/>
            <expand macro="family_checks" file="out/families.tsv"/>
            <expand macro="table" name="saved_panel" file="panel.tsv" label="panel">
                <filter>save_panel</filter>
            </expand>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="6">
            <conditional name="data">
                <param name="kind" value="reads"/>
                <param name="samples" value="exome1.bam" ftype="bam"/>
                <param name="targets" value="targets.bed" ftype="bed"/>
            </conditional>
            <expand macro="test_built_in_reference"/>
            <param name="panel" value="exome.panel.tsv.gz" ftype="tabular.gz"/>
            <expand macro="test_has" output="calls" pattern="@EXOME_DELETION@"/>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="3000"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="8">
            <conditional name="data">
                <param name="kind" value="counts"/>
                <param name="counts" value="exome.matrix.tsv" ftype="tabular"/>
            </conditional>
            <expand macro="test_no_reference"/>
            <param name="save_panel" value="true"/>
            <section name="cohort">
                <repeat name="people">
                    <param name="replicates" value="exome2,exome3"/>
                </repeat>
            </section>
            <expand macro="test_has" output="calls" pattern="@EXOME_DELETION@"/>
            <expand macro="test_has" output="checks" pattern="exome2\texome3"/>
            <expand macro="test_has" output="saved_panel" pattern="\tcount\.8"/>
        </test>
    </tests>
    <help><![CDATA[
Finds deletions and duplications of one exon or more, by comparing each sample with the most similar others.

Give it at least six samples that were captured with one kit, and better thirty. Or save a panel once, and call each
new sample against it. At the **targets too poor to call**, no call does not mean normal.

@CALLS_HELP@
@REPORT_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_canoes"/>
    </expand>
</tool>

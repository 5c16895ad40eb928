<tool id="cnvlet_hmm_call" name="cnvlet hmm-call" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>calls CNVs from depth with a hidden Markov model</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="hmm-call"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
hmm-call '$depth' $option('--model', $calling.model)
#if $calling.model == 'erds'
    $option('--snvs', $calling.snvs)
    #if $calling.map
        $option('--map', $calling.map) --paralogs paralogs.tsv
    #end if
#elif $calling.model == 'pse'
    $option('--evidence', $calling.evidence)
#end if
$as_published @THREADS@ --output calls.bed
    ]]></command>
    <inputs>
        <param name="depth" type="data" format="@TABLE_FORMATS@" label="Depth" help="From cnvlet gc-normalize or, for CANOES, from cnvlet panel-normalize."/>
        <conditional name="calling">
            <param argument="--model" type="select" label="Model">
                <option value="erds" selected="true">ERDS: a genome's depth</option>
                <option value="pse">PSE-HMM: a genome's read pairs</option>
                <option value="canoes">CANOES: exomes and gene panels</option>
            </param>
            <when value="erds">
                <expand macro="snvs"/>
                <expand macro="map"/>
            </when>
            <when value="pse">
                <param argument="--evidence" type="data" format="@TABLE_FORMATS@" label="Evidence" help="From cnvlet bam-counts."/>
            </when>
            <when value="canoes"/>
        </conditional>
        <expand macro="as_published"/>
    </inputs>
    <outputs>
        <expand macro="calls"/>
        <expand macro="paralogs" file="paralogs.tsv">
            <filter>calling['model'] == 'erds' and calling['map']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="depth" value="child.depth.tsv" ftype="tabular"/>
            <conditional name="calling">
                <param name="model" value="erds"/>
                <param name="map" value="ref.map.tsv" ftype="tabular"/>
            </conditional>
            <expand macro="test_has" output="calls" pattern="@PATERNAL_DELETION@"/>
            <expand macro="test_has" output="paralogs" pattern="chr2\t\d+\t\d+\t1\t4\t4\t"/>
        </test>
        <!-- The job fails with the tool's own message. -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="depth" value="child.counts.tsv" ftype="tabular"/>
            <assert_stderr>
                <has_text text="hmm-call: error: "/>
                <has_text text="counts table"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
Walks along each chromosome and finds the stretches that have too few or too many copies.

- **ERDS** uses a genome's depth, and finds events up to whole chromosomes. Sharpen its calls with *cnvlet pem-refine*.
- **PSE-HMM** uses the distance and the orientation of paired reads.
- **CANOES** calls a batch of exomes or gene panels, down to single exons.

@CALLS_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_erds"/>
        <expand macro="cite_pse_hmm"/>
        <expand macro="cite_canoes"/>
    </expand>
</tool>

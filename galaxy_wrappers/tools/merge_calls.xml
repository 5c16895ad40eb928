<tool id="cnvlet_merge_calls" name="cnvlet merge-calls" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>merges the calls of several callers or samples</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="merge-calls"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
#if $merging.across == 'callers'
    #set $files = [$caller.calls for $caller in $merging.callers]
#else
    #set $files = $merging.calls
#end if
$link_all('calls', $files)
merge-calls $all_linked('calls', $files)
#if $merging.across == 'callers'
    $option('--sample', $merging.sample)
#else
    --sites
#end if
$option('--names', $names) $option('--priority', $priority) $option('--overlap', $overlap)
$option('--min-support', $min_support) $keep_failed @THREADS@ --output calls.bed
    ]]></command>
    <inputs>
        <conditional name="merging">
            <param name="across" type="select" label="Merge">
                <option value="callers" selected="true">Several callers' calls for one sample</option>
                <option value="samples">Many samples' calls into sites</option>
            </param>
            <when value="callers">
                <!-- One field for each caller, so that Galaxy can run through collections of samples. -->
                <repeat name="callers" title="Caller" min="1" default="2">
                    <param name="calls" type="data" format="@CALLS_FORMATS@" label="Calls"/>
                </repeat>
                <expand macro="text" argument="--sample" label="Sample name" help="Of a file with several samples, only this one is taken."/>
            </when>
            <when value="samples">
                <param name="calls" type="data" format="@CALLS_FORMATS@" multiple="true" label="Calls" help="A dataset for each sample, or a collection."/>
            </when>
        </conditional>
        <expand macro="text" argument="--names" label="A name for each dataset" help="In their order, with commas between. By default, the datasets' names."/>
        <expand macro="text" argument="--priority" label="Take breakpoints from these datasets first" help="By the names above, with commas between. By default, from the most precise call."/>
        <param argument="--overlap" type="float" min="0.01" max="1" value="0.5" label="Overlap at which calls are merged" help="As a share of each call's length."/>
        <param argument="--min-support" type="integer" min="1" value="1" label="Keep what this many callers or samples have"/>
        <expand macro="flag" argument="--keep-failed" label="Also merge calls that failed their caller's filters"/>
    </inputs>
    <outputs>
        <expand macro="calls" name="merged" label="merged calls"/>
    </outputs>
    <tests>
        <!-- A dataset's name stays text. -->
        <test expect_num_outputs="1">
            <conditional name="merging">
                <param name="across" value="callers"/>
                <repeat name="callers">
                    <param name="calls" value="child.calls.bed" ftype="bed"/>
                </repeat>
                <repeat name="callers">
                    <param name="calls" value="it's a &quot;name&quot; $(exit 3) `exit 4`.bed" ftype="bed"/>
                </repeat>
            </conditional>
            <param name="min_support" value="2"/>
            <expand macro="test_has" output="merged" pattern="@PATERNAL_DELETION@.*\t4\tbic,erds,it\w+name\w+exit_3\w+exit_4\w*,pse"/>
        </test>
    </tests>
    <help><![CDATA[
Joins calls that describe the same CNV.

- **Several callers** for one sample give one set of calls, with the callers that support each. Judge it with
  *cnvlet jacg-features* and *cnvlet rf-judge*.
- **Many samples** give a cohort's sites, with the carriers of each. Give them to *cnvlet genotype-calls*.

It reads cnvlet's calls, BED with DEL or DUP in the fourth column, VCF, BCF, and the tables of CNVnator, CNVpytor,
Lumpy, Seeksv, CNVkit and XHMM.

@CALLS_HELP@
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_cnv_jacg"/>
    </expand>
</tool>

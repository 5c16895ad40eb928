<tool id="cnvlet_rf_train" name="cnvlet rf-train" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>trains a model that judges calls</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="rf-train"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
$link_all('features', $tables)
rf-train $all_linked('features', $tables)
#if $labels.source == 'truth'
    $option('--truth', $labels.truth)
#elif $labels.source == 'trios'
    $option('--ped', $labels.ped) $option('--known', $labels.known) $option('--min-callers', $labels.min_callers)
#end if
#if $wants_importances
    --importances importances.tsv
#end if
$option('--features', $forest.features) $option('--trees', $forest.trees) $option('--seed', $forest.seed)
$as_published @THREADS@ --report errors.tsv --output model.npz
    ]]></command>
    <inputs>
        <param name="tables" type="data" format="@TABLE_FORMATS@" multiple="true" label="Features" help="From cnvlet jacg-features."/>
        <conditional name="labels">
            <param name="source" type="select" label="Which calls are true">
                <option value="column" selected="true">A column named label says so</option>
                <option value="truth">Those in a list of true CNVs</option>
                <option value="trios">Inheritance in trios shows it</option>
            </param>
            <when value="column"/>
            <when value="truth">
                <param argument="--truth" type="data" format="@CALLS_FORMATS@" label="True CNVs" help="Every other call is taken as false."/>
            </when>
            <when value="trios">
                <param argument="--ped" type="data" format="tabular,tsv,txt" label="Pedigree" help="Each person's calls must have been merged by cnvlet merge-calls."/>
                <param argument="--known" type="data" format="@CALLS_FORMATS@" optional="true" label="Known CNVs" help="These are never taken as false."/>
                <param argument="--min-callers" type="integer" min="1" value="3" label="Callers that a true call needs"/>
            </when>
        </conditional>
        <expand macro="wanted" name="wants_importances" label="Also test which features matter" help="This takes much longer."/>
        <expand macro="as_published"/>
        <section name="forest" title="The forests">
            <expand macro="text" argument="--features" label="Columns to learn from" help="With commas between. By default, those of cnvlet's own model."/>
            <param argument="--trees" type="integer" min="30" max="5000" optional="true" label="Trees" help="By default, 200 for deletions and 450 for duplications."/>
            <param argument="--seed" type="integer" min="0" value="1" label="Random seed"/>
        </section>
    </inputs>
    <outputs>
        <data name="model" format="npz" from_work_dir="model.npz" label="${tool.name} on ${on_string}: model"/>
        <expand macro="table" name="errors" file="errors.tsv" label="errors" columns="type,trees,true,false,out_of_bag_error_percent"/>
        <expand macro="table" name="importances" file="importances.tsv" label="importances" columns="type,feature,importance,wins_over_shadows,verdict">
            <filter>wants_importances</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="tables" value="training.features.tsv" ftype="tabular"/>
            <conditional name="labels">
                <param name="source" value="truth"/>
                <param name="truth" value="child.calls.bed" ftype="bed"/>
            </conditional>
            <param name="wants_importances" value="true"/>
            <section name="forest">
                <param name="features" value="Mean.depth,GC"/>
                <param name="trees" value="30"/>
            </section>
            <expand macro="test_has" output="errors" pattern="DEL\t30\t40\t40\t"/>
            <expand macro="test_has" output="importances" pattern="DEL\tMean.depth\t.*confirmed"/>
        </test>
    </tests>
    <help><![CDATA[
Trains one random forest for deletions and one for duplications, from calls whose truth you know. Use it when your
reads, aligner or species differ much from what cnvlet's own model has seen.

Give the **model** to *cnvlet rf-judge*. It holds only numbers and no code, so it is safe to share. The **errors** say
how often the trees misjudge calls that they were not trained on.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_cnv_jacg"/>
    </expand>
</tool>

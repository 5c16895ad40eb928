<toolbox tool_path="@TOOLS@">
    <section id="get_data" name="Get data">
        <tool file="@BUNDLED@/data_source/upload.xml"/>
    </section>
    <section id="cnvlet_analyses" name="cnvlet: whole analyses">
        <tool file="germline.xml"/>
        <tool file="exome.xml"/>
        <tool file="somatic.xml"/>
        <tool file="judge.xml"/>
    </section>
    <section id="cnvlet_depth" name="cnvlet: reads and depth">
        <tool file="bam_counts.xml"/>
        <tool file="paralog_map.xml"/>
        <tool file="gc_normalize.xml"/>
        <tool file="panel_normalize.xml"/>
    </section>
    <section id="cnvlet_calling" name="cnvlet: calling">
        <tool file="hmm_call.xml"/>
        <tool file="bic_segment.xml"/>
        <tool file="pem_refine.xml"/>
        <tool file="purity_fit.xml"/>
        <tool file="merge_calls.xml"/>
    </section>
    <section id="cnvlet_judging" name="cnvlet: judging">
        <tool file="jacg_features.xml"/>
        <tool file="rf_judge.xml"/>
        <tool file="rf_train.xml"/>
    </section>
    <section id="cnvlet_results" name="cnvlet: cohorts and results">
        <tool file="genotype_calls.xml"/>
        <tool file="cnv_regions.xml"/>
        <tool file="export_calls.xml"/>
        <tool file="cnv_report.xml"/>
    </section>
</toolbox>

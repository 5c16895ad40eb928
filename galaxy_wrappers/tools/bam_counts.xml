<tool id="cnvlet_bam_counts" name="cnvlet bam-counts" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>counts reads in bins or on capture targets</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="requirements" executable="bam-counts"/>
    <command detect_errors="exit_code" use_shared_home="true"><![CDATA[
@FUNCTIONS@
$link('reads', $reads)
bam-counts '$linked("reads", $reads)' @REFERENCE@ $option('--sample', $sample)
#if $counting.place == 'targets'
    $option('--targets', $counting.targets)
#else
    $option('--regions', $counting.regions) $option('--bin-size', $counting.bin_size)
    #if $counting.wants_evidence
        --evidence evidence.tsv
    #end if
    #if $counting.wants_starts
        --starts starts.tsv
    #end if
    #if $counting.snvs
        $option('--snvs', $counting.snvs) $option('--snv-sample', $counting.snv_sample) --alleles alleles.tsv
    #end if
#end if
@READ_FILTERS@ @THREADS@ --output counts.tsv
    ]]></command>
    <inputs>
        <param name="reads" type="data" format="@READS_FORMATS@" label="Aligned reads" help="Sorted by position."/>
        <expand macro="optional_reference" help="CRAM needs it, and it gives capture targets their GC content."/>
        <conditional name="counting">
            <param name="place" type="select" label="Count">
                <option value="bins" selected="true">In bins along a whole genome</option>
                <option value="targets">On the targets of an exome or a gene panel</option>
            </param>
            <when value="bins">
                <expand macro="bins"/>
                <expand macro="wanted" name="wants_evidence" checked="true" label="Also collect the abnormal reads" help="Pairs, split reads and clipped reads, which show breakpoints."/>
                <expand macro="wanted" name="wants_starts" label="Also collect read starts" help="For BIC-seq2's correction in cnvlet gc-normalize."/>
                <expand macro="snvs" help="To count the reads of each allele, as at a tumour's inherited SNVs."/>
                <expand macro="text" argument="--snv-sample" label="Whose genotypes to take from the SNVs" help="By default, this sample's."/>
            </when>
            <when value="targets">
                <expand macro="targets"/>
            </when>
        </conditional>
        <expand macro="sample_name"/>
        <expand macro="read_filters"/>
    </inputs>
    <outputs>
        <expand macro="table" name="counts" file="counts.tsv" label="counts" columns="chrom,start,end,count,mapq,low_share"/>
        <expand macro="table" name="evidence" file="evidence.tsv" label="evidence" columns="chrom,start,end,kind,sides,start_mapq,end_mapq,library,fragment,anchored,gap,gap_bases,anchor_bases">
            <filter>counting['place'] == 'bins' and counting['wants_evidence']</filter>
        </expand>
        <expand macro="table" name="starts" file="starts.tsv" label="read starts" columns="chrom,start,end,reverse,mapq,library">
            <filter>counting['place'] == 'bins' and counting['wants_starts']</filter>
        </expand>
        <expand macro="table" name="alleles" file="alleles.tsv" label="allele counts" columns="chrom,start,end,ref_count,alt_count">
            <filter>counting['place'] == 'bins' and counting['snvs']</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="reads" value="child.cram" ftype="cram"/>
            <expand macro="test_built_in_reference"/>
            <output name="counts" file="child.counts.tsv"/>
            <output name="evidence" file="child.evidence.tsv"/>
        </test>
        <test expect_num_outputs="3">
            <param name="reads" value="tumor.bam" ftype="bam"/>
            <expand macro="test_no_reference"/>
            <conditional name="counting">
                <param name="place" value="bins"/>
                <param name="wants_evidence" value="false"/>
                <param name="wants_starts" value="true"/>
                <param name="snvs" value="snvs.vcf" ftype="vcf"/>
                <param name="snv_sample" value="normal"/>
            </conditional>
            <output name="starts" file="tumor.starts.tsv"/>
            <output name="alleles" file="somatic.alleles.tsv"/>
        </test>
        <!-- A sample's name stays text, and 0 is a value. -->
        <test expect_num_outputs="1">
            <param name="reads" value="exome1.bam" ftype="bam"/>
            <expand macro="test_built_in_reference"/>
            <conditional name="counting">
                <param name="place" value="targets"/>
                <param name="targets" value="targets.bed" ftype="bed"/>
            </conditional>
            <param name="sample" value="-Zoë's &quot;name&quot;; $(exit 3) `exit 4` $HOME #if"/>
            <section name="filters">
                <param name="min_mapq" value="0"/>
                <param name="keep_duplicates" value="true"/>
            </section>
            <output name="counts">
                <assert_contents>
                    <has_line line="##sample=-Zoë's &quot;name&quot;; $(exit 3) `exit 4` $HOME #if"/>
                    <has_text text="GENE1"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--min-mapq=0 --keep-duplicates"/>
            </assert_command>
        </test>
    </tests>
    <help><![CDATA[
Reads a sample's alignments once, and keeps what the other cnvlet tools need. It is the first step of every analysis.

- The **counts** say how many reads lie in each bin or target. Give those of a genome to *cnvlet gc-normalize*, and
  those of a batch of exomes to *cnvlet panel-normalize*.
- The **evidence** lists the reads that cross a possible breakpoint, for *cnvlet pem-refine*.
- The **allele counts** help *cnvlet purity-fit* to tell a tumour's purity and its loss of heterozygosity.

Given a collection, Galaxy counts each sample side by side.
    ]]></help>
    <expand macro="credit">
        <expand macro="cite_erds"/>
        <expand macro="cite_bic_seq2"/>
        <expand macro="cite_canoes"/>
    </expand>
</tool>

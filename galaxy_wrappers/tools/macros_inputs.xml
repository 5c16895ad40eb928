<!-- The fields that several forms share. A token after a macro puts its fields on the command line. -->
<macros>
    <token name="@READS_FORMATS@">bam,cram,sam</token>
    <token name="@TABLE_FORMATS@">tabular,tabular.gz</token>
    <token name="@MATRIX_FORMATS@">tabular,tabular.gz,tsv,csv</token>
    <token name="@CALLS_FORMATS@">bed,tabular,tabular.gz,tsv,txt,vcf,vcf_bgzip,bcf</token>
    <token name="@VCF_FORMATS@">vcf,vcf_bgzip,bcf</token>

    <!-- Galaxy's sanitiser would change the text. `option` quotes it instead. -->
    <xml name="text" tokens="argument,label" token_help="" token_optional="true" token_pattern="[^\t\r\n]*" token_message="Give one line of text, without tabs">
        <param argument="@ARGUMENT@" type="text" optional="@OPTIONAL@" label="@LABEL@" help="@HELP@">
            <sanitizer sanitize="false"/>
            <validator type="regex" message="@MESSAGE@">^(@PATTERN@)$</validator>
        </param>
    </xml>
    <xml name="required_text" tokens="argument,label" token_help="">
        <expand macro="text" argument="@ARGUMENT@" label="@LABEL@" help="@HELP@" optional="false" pattern="[^\t\r\n]+"/>
    </xml>
    <xml name="flag" tokens="argument,label" token_help="">
        <param argument="@ARGUMENT@" type="boolean" truevalue="@ARGUMENT@" falsevalue="" checked="false" label="@LABEL@" help="@HELP@"/>
    </xml>
    <xml name="wanted" tokens="name,label" token_checked="false" token_help="">
        <param name="@NAME@" type="boolean" checked="@CHECKED@" label="@LABEL@" help="@HELP@"/>
    </xml>

    <xml name="reference_sources">
        <when value="history">
            <param name="fasta" type="data" format="fasta" label="FASTA"/>
        </when>
        <when value="cached">
            <param name="cached" type="select" label="Genome">
                <options from_data_table="fasta_indexes">
                    <filter type="sort_by" column="2"/>
                </options>
                <validator type="no_options" message="This Galaxy has no built-in genome. Take one from your history."/>
            </param>
        </when>
    </xml>
    <xml name="reference">
        <conditional name="reference">
            <param name="source" type="select" label="Reference genome" help="The one that the reads were aligned to.">
                <option value="history" selected="true">From your history</option>
                <option value="cached">Built in</option>
            </param>
            <expand macro="reference_sources"/>
        </conditional>
    </xml>
    <xml name="optional_reference" tokens="help">
        <conditional name="reference">
            <param name="source" type="select" label="Reference genome" help="@HELP@">
                <option value="history" selected="true">From your history</option>
                <option value="cached">Built in</option>
                <option value="none">None</option>
            </param>
            <expand macro="reference_sources"/>
            <when value="none"/>
        </conditional>
    </xml>
    <token name="@REFERENCE@">$option('--reference', $fasta())</token>

    <xml name="many_reads">
        <param name="samples" type="data" format="@READS_FORMATS@" multiple="true" label="Aligned reads" help="Sorted by position: a dataset for each sample, or a collection."/>
    </xml>
    <xml name="sample_name">
        <expand macro="text" argument="--sample" label="Sample name" help="For one dataset of reads. By default it comes from the read groups, or else from the dataset's name."/>
    </xml>
    <xml name="targets">
        <param argument="--targets" type="data" format="bed,picard_interval_list,tabular,txt" label="Capture targets" help="The kit's BED file or interval list."/>
    </xml>
    <xml name="genes">
        <param argument="--genes" type="data" format="bed,gff3,gff3.gz,gtf,gtf.gz" optional="true" label="Genes" help="To name the genes and exons that each CNV overlaps."/>
    </xml>
    <xml name="ped" token_help="PED or FAM. With it, CNVs are told apart as inherited or de novo.">
        <param argument="--ped" type="data" format="tabular,tsv,txt" optional="true" label="Pedigree" help="@HELP@"/>
    </xml>
    <xml name="map">
        <param argument="--map" type="data" format="@TABLE_FORMATS@,bigwig" optional="true" label="Mappability" help="From cnvlet paralog-map, or a track as BED, bedGraph or bigWig."/>
    </xml>
    <xml name="snvs" token_help="Heterozygous ones speak against a deletion.">
        <param argument="--snvs" type="data" format="@VCF_FORMATS@" optional="true" label="SNVs" help="@HELP@"/>
    </xml>
    <xml name="alleles">
        <param argument="--alleles" type="data" format="@MATRIX_FORMATS@,@VCF_FORMATS@" optional="true" label="The tumour's allele counts" help="From cnvlet bam-counts, a VCF with AD, or a table of chrom, position, ref_count and alt_count."/>
    </xml>
    <xml name="model">
        <param argument="--model" type="data" format="npz" optional="true" label="Your own model" help="From cnvlet rf-train. By default, the forests that come with cnvlet."/>
    </xml>
    <xml name="threshold">
        <param argument="--threshold" type="float" min="0" max="1" value="0.5" label="Probability at which a call passes" help="Higher gives fewer false calls and misses more."/>
    </xml>
    <xml name="penalty">
        <param argument="--penalty" type="float" min="0.01" max="1000" optional="true" label="Penalty for each segment" help="Higher gives fewer segments. By default it follows the measured noise."/>
    </xml>
    <xml name="purity" tokens="ploidy_flag">
        <expand macro="alleles"/>
        <param argument="--purity" type="float" min="0.01" max="1" optional="true" label="Share of tumour cells" help="Only if it is known; it is otherwise fitted."/>
        <param argument="@PLOIDY_FLAG@" type="float" min="1" max="6" optional="true" label="Mean copy number of the tumour cells" help="Only if it is known; it is otherwise fitted."/>
    </xml>
    <xml name="pictures">
        <param argument="--pictures" type="integer" min="0" optional="true" label="Calls to picture in the report" help="By default, the top calls of a genome and hundreds for exomes."/>
    </xml>
    <xml name="as_published">
        <expand macro="flag" argument="--as-published" label="Follow the paper exactly" help="Leaves out cnvlet's improvements; for comparing with published results."/>
    </xml>

    <xml name="result_options">
        <expand macro="genes"/>
        <expand macro="pictures"/>
        <expand macro="as_published"/>
    </xml>
    <token name="@RESULT_OPTIONS@">$option('--genes', $genes) $option('--pictures', $pictures) $as_published @THREADS@ --output out</token>

    <xml name="feature_tables">
        <param argument="--repeats" type="data" format="bed" optional="true" label="Repeats" help="By default, the FASTA's lower-case bases and tandem repeats."/>
        <param argument="--common-snps" type="data" format="bed,@VCF_FORMATS@" optional="true" label="Common SNPs" help="By default, those that the reads show."/>
    </xml>
    <token name="@FEATURE_TABLES@">$option('--repeats', $repeats) $option('--common-snps', $common_snps)</token>

    <xml name="cohort">
        <expand macro="ped"/>
        <section name="cohort" title="Sample names and replicates">
            <yield/>
            <expand macro="text" argument="--names" label="A name for each dataset of reads" help="In their order, with commas between."/>
            <repeat name="people" title="Replicates">
                <expand macro="required_text" argument="--replicates" label="Samples of one person" help="With commas between. Their concordance is measured."/>
            </repeat>
        </section>
    </xml>
    <token name="@COHORT@"><![CDATA[
$option('--ped', $ped) $option('--names', $cohort.names)
#for $person in $cohort.people
    $option('--replicates', $person.replicates)
#end for
]]></token>

    <xml name="panel">
        <param argument="--panel" type="data" format="@TABLE_FORMATS@" optional="true" label="Saved panel" help="Its samples are then the only references, so that one new sample can be called alone."/>
        <repeat name="chosen" title="Sample to call" help="By default, all. The others serve as references.">
            <expand macro="required_text" argument="--sample" label="Sample name"/>
        </repeat>
    </xml>
    <token name="@PANEL@"><![CDATA[
$option('--panel', $panel)
#for $one in $chosen
    $option('--sample', $one.sample)
#end for
]]></token>

    <xml name="readings">
        <param name="earlier" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" label="Readings of earlier samples"/>
        <expand macro="wanted" name="wants_readings" label="Keep the readings, to add samples later"/>
    </xml>

    <xml name="bins">
        <param argument="--regions" type="data" format="bed" optional="true" label="Look only at these regions"/>
        <param argument="--bin-size" type="integer" min="10" max="10000000" optional="true" label="Bin size in bp" help="By default it follows the depth: 100 at 30x."/>
    </xml>

    <xml name="read_filters">
        <section name="filters" title="Which reads count">
            <param argument="--min-mapq" type="integer" min="0" max="60" optional="true" label="Lowest mapping quality" help="By default, 0 in bins and 20 on capture targets."/>
            <expand macro="flag" argument="--keep-duplicates" label="Count duplicates too" help="Amplicon panels need this."/>
            <param argument="--exclude-flags" type="integer" min="0" max="65535" value="3844" label="Leave out reads with any of these SAM flags" help="3844 is unmapped, secondary, failing QC, duplicate and supplementary."/>
        </section>
    </xml>
    <token name="@READ_FILTERS@">$option('--min-mapq', $filters.min_mapq) $filters.keep_duplicates $option('--exclude-flags', $filters.exclude_flags)</token>

    <xml name="expected_depth" token_em="false" token_gam="false">
        <section name="expected" title="Expected depth">
            <param argument="--method" type="select" label="Correction for GC bias">
                <option value="em" selected="@EM@">A Poisson mixture for each GC class (ERDS)</option>
                <option value="gam" selected="@GAM@">Splines for each library (BIC-seq2)</option>
            </param>
            <yield/>
            <expand macro="map"/>
            <expand macro="flag" argument="--unique-reads" label="Count only uniquely mapped reads"/>
            <param argument="--mappable-per-bin" type="integer" min="10" optional="true" label="Join bins until each has this many mappable positions"/>
        </section>
    </xml>
    <token name="@EXPECTED_DEPTH@"><![CDATA[
$option('--method', $expected.method) $option('--map', $expected.map)
$expected.unique_reads $option('--mappable-per-bin', $expected.mappable_per_bin)
]]></token>

    <xml name="expected_copies">
        <section name="copies" title="Sex and ploidy">
            <expand macro="text" argument="--sex" label="Sex chromosomes to expect" help="Such as XX, XY, XXY or ZW. By default they are inferred." pattern="[A-Za-z0]*" message="Give letters such as XX, XY or X0"/>
            <repeat name="stated" title="Ploidy" help="By default, two copies.">
                <expand macro="required_text" argument="--ploidy" label="Copies of the genome or of one contig" help="Such as 4, or chr21=3. chrM=0 leaves that contig out."/>
            </repeat>
            <conditional name="pseudoautosomal">
                <param name="build" type="select" label="Pseudoautosomal regions">
                    <option value="recognised" selected="true">Recognise them from X</option>
                    <option value="GRCh37">GRCh37</option>
                    <option value="GRCh38">GRCh38</option>
                    <option value="T2T">T2T</option>
                    <option value="bed">From a BED file</option>
                </param>
                <when value="recognised"/>
                <when value="GRCh37"/>
                <when value="GRCh38"/>
                <when value="T2T"/>
                <when value="bed">
                    <param argument="--par" type="data" format="bed" label="Regions"/>
                </when>
            </conditional>
            <expand macro="text" argument="--sex-chromosomes" label="Contigs of the sex chromosomes" help="With a comma between, if they are not named X and Y or Z and W. A comma alone means none."/>
        </section>
    </xml>
    <token name="@EXPECTED_COPIES@"><![CDATA[
$option('--sex', $copies.sex) $option('--sex-chromosomes', $copies.sex_chromosomes)
#for $one in $copies.stated
    $option('--ploidy', $one.ploidy)
#end for
#if $copies.pseudoautosomal.build == 'bed'
    $option('--par', $copies.pseudoautosomal.par)
#elif $copies.pseudoautosomal.build != 'recognised'
    --par '$copies.pseudoautosomal.build'
#end if
]]></token>
</macros>

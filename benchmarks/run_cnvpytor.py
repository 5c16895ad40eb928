"""CNVpytor's four steps at 100-bp bins, on a genome that it has no resource files for. It needs CNVpytor's Python.

python run_cnvpytor.py REF.fa.gz SAMPLE.bam > calls.tsv
"""

import sys

import cnvpytor
import pysam

BINS = [100]


def main() -> None:
    fasta, bam = sys.argv[1:]
    with pysam.FastaFile(fasta) as reference:
        contigs = {name: (length, "A") for name, length in zip(reference.references, reference.lengths, strict=True)}
    cnvpytor.Root("gc.pytor", create=True, max_cores=1).gc(fasta, make_gc_genome_file=True)
    own = {"name": "own", "species": "human", "chromosomes": contigs, "gc_file": "gc.pytor"}
    cnvpytor.Genome.reference_genomes = {"own": own}
    sample = cnvpytor.Root("sample.pytor", create=True, max_cores=1)
    sample.rd([bam])
    sample.calculate_histograms(BINS)
    sample.partition(BINS)
    sample.call(BINS, print_calls=True)


if __name__ == "__main__":
    main()

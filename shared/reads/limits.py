"""The most that the scan takes. Each lies far above real data, and keeps a faulty file from using up the machine."""

LARGEST_RECORD = 64 << 20
LONGEST_READ = 1 << 28  # With its hard clips. Sums of a few such lengths still fit 32 bits.
LARGEST_HEADER = 512 << 20
MOST_CONTIGS = 5_000_000
LONGEST_CONTIG = 2**31 - 1
MOST_READ_GROUPS = 100_000
MOST_LIBRARIES = 200
MOST_BINS = 1_000_000_000
MOST_BYTES_OF_SUMS = 8 << 30  # For the bins of one contig.

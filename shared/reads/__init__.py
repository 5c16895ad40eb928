"""The single pass over the reads: counts, library statistics and evidence."""

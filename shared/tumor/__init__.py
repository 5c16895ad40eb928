"""Tumours: allele fractions, purity and ploidy."""

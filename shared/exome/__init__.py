"""Exomes and gene panels: a batch of samples, each normalised by the others."""

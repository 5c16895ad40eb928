"""Simulated genomes with known CNVs, and their reads."""

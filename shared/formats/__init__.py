"""Readers and writers. Coordinates are 0-based and half-open on this side of them."""

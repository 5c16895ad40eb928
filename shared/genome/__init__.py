"""The reference sequence and the copies expected of it."""

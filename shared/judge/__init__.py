"""CNV-JACG: features of calls, and the forests that judge them."""

"""The report's settings, apart from the code so that `--help` need not load it."""

PICTURES = 24
EXOME_PICTURES = 500

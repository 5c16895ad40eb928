"""Whole analyses: the tools' library functions, chained in one process."""

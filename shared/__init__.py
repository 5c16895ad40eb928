"""The cnvlet library. It parses no command line and prints nothing."""

__version__ = "0.1.0"

"""The executables: each parses its options, reads, calls the library and writes."""

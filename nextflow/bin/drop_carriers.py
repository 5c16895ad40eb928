#!/usr/bin/env python3
"""drop_carriers.py SITES: print merged sites as bare proposals, so that each sample is judged on its own reads."""

import sys
from dataclasses import replace

from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls_table import write_calls

if __name__ == "__main__":
    sites = read_calls(sys.argv[1])
    proposals = [replace(site, extra={}, paralog_set=None) for site in sites.calls]
    write_calls(replace(sites, calls=proposals), sys.stdout.buffer)

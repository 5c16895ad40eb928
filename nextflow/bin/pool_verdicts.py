#!/usr/bin/env python3
"""pool_verdicts.py CALLS...: print a site for each judged proposal, with the samples in which it passed.

merge-calls --sites would either lose the proposals that failed everywhere, or count failures as carriers.
"""

import sys

from cnvlet.shared.cohort.genotype import as_sites
from cnvlet.shared.formats.call_files import read_calls
from cnvlet.shared.formats.calls_table import write_calls

if __name__ == "__main__":
    contigs = read_calls(sys.argv[1]).header.contigs
    verdicts = [call for path in sys.argv[1:] for call in read_calls(path).calls]
    write_calls(as_sites(verdicts, contigs), sys.stdout.buffer)

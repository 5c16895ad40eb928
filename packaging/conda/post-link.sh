#!/bin/bash
# Compiled loops suit only the installed numba and Python, so they are made here and not when the package is built.
"$PREFIX/bin/python" -m cnvlet.tools.precompile >/dev/null 2>>"$PREFIX/.messages.txt" ||
    echo "cnvlet works, but jobs will compile its loops. Run: python -m cnvlet.tools.precompile" >>"$PREFIX/.messages.txt"

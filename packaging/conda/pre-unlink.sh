#!/bin/bash
# conda does not know of the files that post-link.sh made.
rm -rf "$PREFIX"/lib/python3.*/site-packages/cnvlet/shared/__pycache__/kernels

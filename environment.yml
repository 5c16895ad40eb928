# From a clone: conda env create -f environment.yml. See docs/install.md.
name: cnvlet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  # For pyBigWig, which is compiled as it is installed.
  - c-compiler
  - zlib
  - pip
  # The kernels call the C libraries inside deflate and pysam, and are tested with PyPI's wheels.
  - pip:
      - .

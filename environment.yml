# From a clone: conda env create -f environment.yml. See docs/install.md.
name: cnvlet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jinja2>=3.1
  - joblib>=1.4
  - numba>=0.61
  - numpy>=2.0
  - polars>=1.30
  - scikit-learn>=1.5
  - scipy>=1.15
  - tqdm>=4.66
  - xopen>=2.0
  - pip
  # The kernels call the C libraries inside deflate and pysam, and are tested with these wheels.
  - pip:
      - deflate>=0.8
      - pybedtools>=0.12
      - pybigwig>=0.3.23
      - pysam>=0.24
      - .

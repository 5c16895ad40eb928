{% set found = load_file_regex(
    load_file="../../shared/__init__.py", regex_pattern='__version__ = "(.+)"', from_recipe_dir=True
) %}

package:
  name: cnvlet
  version: "{{ found.group(1) }}"

# For Bioconda, give a release's url and sha256 instead, and its version above.
source:
  path: ../..

build:
  number: 0
  noarch: python
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation --no-cache-dir -vv"
  run_exports:
    - {{ pin_subpackage("cnvlet", max_pin="x.x") }}
  entry_points:
    - bam-counts = cnvlet.tools.bam_counts:main
    - bic-segment = cnvlet.tools.bic_segment:main
    - cnv-regions = cnvlet.tools.cnv_regions:main
    - cnv-report = cnvlet.tools.cnv_report:main
    - cnvlet = cnvlet.tools.recipes:main
    - export-calls = cnvlet.tools.export_calls:main
    - gc-normalize = cnvlet.tools.gc_normalize:main
    - genotype-calls = cnvlet.tools.genotype_calls:main
    - hmm-call = cnvlet.tools.hmm_call:main
    - jacg-features = cnvlet.tools.jacg_features:main
    - merge-calls = cnvlet.tools.merge_calls:main
    - panel-normalize = cnvlet.tools.panel_normalize:main
    - paralog-map = cnvlet.tools.paralog_map:main
    - pem-refine = cnvlet.tools.pem_refine:main
    - purity-fit = cnvlet.tools.purity_fit:main
    - rf-judge = cnvlet.tools.rf_judge:main
    - rf-train = cnvlet.tools.rf_train:main

requirements:
  host:
    - python >=3.14
    - pip
    - setuptools >=84
  run:
    - python >=3.14
    - deflate >=0.9
    - jinja2 >=3.1.6
    - joblib >=1.6
    - numba >=0.68
    - numpy >=2.5
    - polars >=2.2
    - pybedtools >=0.12.1
    - pybigwig >=0.3.31
    - pysam >=0.24.1
    - scikit-learn >=1.10
    - scipy >=1.18
    - tqdm >=4.70
    - xopen >=2.1

test:
  imports:
    - cnvlet.shared.reads.native
  commands:
    - cnvlet --version
    - cnvlet demo | grep "Found 12 of 12 planted CNVs"

about:
  summary: Copy-number variants from short reads and a FASTA
  license: MIT
  license_family: MIT
  license_file: LICENSE

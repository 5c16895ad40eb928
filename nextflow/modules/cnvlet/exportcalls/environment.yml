# cnvlet is in no public channel. `local` is where conda-build puts the package that it makes.
channels:
  - local
  - conda-forge
  - bioconda
dependencies:
  - local::cnvlet=0.1.0

# Sampling and labelling.
channels: [conda-forge]
dependencies:
  - python=3.11
  - filelock>=3.15
  - lazy-loader>=0.4
  - numba>=0.61
  - numpy>=2.0,<3
  - pyarrow>=20,<24
  - python-igraph>=1.0,<2

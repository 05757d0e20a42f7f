# The other clustering methods, with those of the `peers` and `umap` extras.
channels: [conda-forge]
dependencies:
  - python=3.11
  - filelock>=3.15
  - lazy-loader>=0.4
  - numba>=0.61
  - numpy>=2.0,<3
  - pandas>=2.2,<3
  - pyarrow>=20,<24
  - python-igraph>=1.0,<2
  - pytorch-cpu>=2.10,<2.14
  - scikit-learn>=1.6,<2
  - scipy>=1.14,<2
  - umap-learn>=0.5.7
  - pip
  - pip: [evoc>=0.3, fast-hdbscan>=0.3, genieclust>=1.2, torch-geometric>=2.6]

# The exact phase diagram, and the analysis of its example networks.
channels: [conda-forge]
dependencies:
  - python=3.11
  - filelock>=3.15
  - joblib>=1.4
  - lazy-loader>=0.4
  - matplotlib-base>=3.9,<4
  - mlflow=3.10.1
  - numba>=0.61
  - numpy>=2.0,<3
  - pyarrow>=20,<24
  - python-igraph>=1.0,<2
  - scipy>=1.14,<2
  - threadpoolctl>=3.5
  - tqdm>=4.66

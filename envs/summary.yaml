# The comparison of all models, which times them beside the exact solver.
channels: [conda-forge]
dependencies:
  - python=3.11
  - filelock>=3.15
  - lazy-loader>=0.4
  - llvmlite>=0.44
  - matplotlib-base>=3.9,<4
  - mlflow=3.10.1
  - numba>=0.61
  - numpy>=2.0,<3
  - pyarrow>=20,<24
  - pytorch-cpu>=2.10,<2.14
  - safetensors>=0.5
  - scikit-image>=0.24
  - scikit-learn>=1.6,<2
  - scipy>=1.14,<2

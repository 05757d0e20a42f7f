# Training and prediction on a CPU.
channels: [conda-forge]
dependencies:
  - python=3.11
  - filelock>=3.15
  - lazy-loader>=0.4
  - llvmlite>=0.44
  - mlflow=3.10.1
  - numba>=0.61
  - numpy>=2.0,<3
  - pyarrow>=20,<24
  - pytorch-cpu>=2.10,<2.14
  - pytorch-lightning>=2.6,<3
  - safetensors>=0.5
  - scikit-learn>=1.6,<2
  - tqdm>=4.66

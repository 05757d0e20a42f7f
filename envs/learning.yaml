# Training and prediction on a CPU.
channels: [conda-forge]
dependencies:
  - python=3.11
  - filelock>=3.15
  - lazy-loader>=0.4
  - mlflow=3.10.1
  - numpy>=2.0,<3
  - pyarrow>=20,<24
  - pytorch-cpu>=2.10,<2.14
  - pytorch-lightning>=2.6,<3
  - safetensors>=0.5
  - tqdm>=4.66

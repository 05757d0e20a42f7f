# The cut, its figures and its record in MLflow.
channels: [conda-forge]
dependencies:
  - python=3.11
  - charset-normalizer>=3.3
  - filelock>=3.15
  - lazy-loader>=0.4
  - matplotlib-base>=3.9,<4
  - mlflow=3.10.1
  - numba>=0.61
  - numpy>=2.0,<3
  - pyarrow>=20,<24
  - rasterio>=1.4,<2
  - scikit-learn>=1.6,<2
  - scipy>=1.14,<2
  - sqlite>=3.40  # rasterio accepts an older one, whose library then breaks GDAL
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip: [clevercsv>=0.8, python-calamine>=0.12]

# Reading a table, and the stages of clustering up to Q.
channels: [conda-forge]
dependencies:
  - python=3.11
  - charset-normalizer>=3.3
  - filelock>=3.15
  - lazy-loader>=0.4
  - numba>=0.61
  - numpy>=2.0,<3
  - pandas>=2.2,<3
  - pyarrow>=20,<24
  - rasterio>=1.4,<2
  - scikit-learn>=1.6,<2
  - scipy>=1.14,<2
  - sqlite>=3.40  # rasterio accepts an older one, whose library then breaks GDAL
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip: [clevercsv>=0.8, python-calamine>=0.12]

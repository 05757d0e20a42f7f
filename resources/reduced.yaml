# Small data sets, for a first look or for slow targets such as cross-validating the CNN:
#   snakemake results/cnn_n50_cv --configfile resources/reduced.yaml

grids:
  # 10,000 training and 20,000 test samples.
  - {train: {step: 0.02, per_bin: 4}, test: {step: 0.02, per_bin: 8}}
  # 1,250 of each.
  - {nodes: 301, train: {step: 0.04, per_bin: 2}, test: {step: 0.04, per_bin: 2}}
  # 8,000 of each.
  - {layers: 3, train: {step: 0.05, per_bin: 1}, test: {step: 0.05, per_bin: 1}}

models:
  cnn: {epochs: 2}

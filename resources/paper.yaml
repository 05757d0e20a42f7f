# The sizes of the super-diffusion paper, for every N:
#   snakemake results/cnn_n100 --configfile resources/paper.yaml
# docs/scale.md estimates what they cost.

grids:
  # 75,000 training and 200,000 test samples.
  - {layers: 2, train: {step: 0.02, per_bin: 30}, test: {step: 0.01, per_bin: 20}}
  # The paper's totals, 100,000 and 50,000, rounded up to whole bins.
  - {layers: 3, train: {step: 0.05, per_bin: 13}, test: {step: 0.05, per_bin: 7}}

shard_mb: 64

training:
  snapshots: true

models:
  cnn: {epochs: 40}

# snakemake results/cnn_n100 --profile profiles/slurm
executor: slurm
jobs: 100
retries: 2  # each rule asks for more memory and time on a retry
latency-wait: 60
max-threads: 4  # up to a node's cores; a job that asks for more would wait for ever

# Name your account and partitions here if the cluster's defaults do not suit.
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition

# For a cluster without GPUs, delete `set-resources` and raise `max-threads`.
set-resources:
  train: {gpu: 1}  # with `training: {devices: 4}` in the config, ask for 4
  predict: {gpu: 1}

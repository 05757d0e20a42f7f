# Settings of the workflow; docs/workflow.md explains each. Only what a change touches reruns.

# What plain `snakemake` builds: a quick example of each branch.
targets: [results/fcnn_l2_n20, results/network_example, results/fluid_digits]

mlflow:
  # tracking_uri: http://HOST:PORT  # by default MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db
  experiment: fluxplex

# ---- Super-diffusion in random multiplexes: results/{model}_n{N}, results/phase_n{N}

seed: 0        # of the samples, and of training
coupling: .inf # weight w between layers, unless a target says _w2; .inf is the strong-coupling limit
shard_mb: 16   # one job samples or labels this much; it never changes the data

# The bins of the phase diagram: their width, and the samples drawn in each. A target takes the
# last row whose `nodes` and `layers` (or axes) it reaches. The first row is the paper's; the others keep
# larger problems within a laptop's reach (resources/paper.yaml has the paper's sizes for all N).
grids:
  - {nodes: 2,   layers: 2, train: {step: 0.02, per_bin: 30}, test: {step: 0.01, per_bin: 20}}
  - {nodes: 51,  layers: 2, train: {step: 0.02, per_bin: 10}, test: {step: 0.02, per_bin: 16}}
  - {nodes: 101, layers: 2, train: {step: 0.02, per_bin: 6},  test: {step: 0.02, per_bin: 4}}
  - {nodes: 301, layers: 2, train: {step: 0.02, per_bin: 2},  test: {step: 0.02, per_bin: 2}}
  - {nodes: 2,   layers: 3, train: {step: 0.05, per_bin: 13}, test: {step: 0.05, per_bin: 7}}
  - {nodes: 2,   layers: 4, train: {step: 0.1,  per_bin: 8},  test: {step: 0.1,  per_bin: 4}}

# Kinds of multiplex (docs/studies.md). `er` is the default; others are named, as results/gnn_n50_ba.
# A generator a layer; the list repeats if there are more layers. A number fixes a parameter, and a
# range makes it an axis of the diagram. Beside `layers`, a parameter has one value for all of them.
ensembles:
  er:  [{generator: erdos_renyi, p: [0, 1]}]
  ba:  [{generator: barabasi_albert, m: [0.5, 10.5]}]
  ws:  [{generator: watts_strogatz, rewiring: [0, 1], neighbours: 3}]
  sbm: [{generator: stochastic_block, between: [0, 0.5], blocks: 2, within: 0.5}]
  geo: [{generator: geometric, radius: [0, 1]}]
  overlap:  {layers: [{generator: erdos_renyi, p: [0, 1]}], overlap: 0.5}
  similar:  {layers: [{generator: erdos_renyi}], p: [0, 1], overlap: [0, 1]}
  hubs:     {layers: [{generator: barabasi_albert}], m: [0.5, 10.5], degree_correlation: [-1, 1]}
  directed: {layers: [{generator: erdos_renyi, p: [0, 1]}], directed: true}
  coupled:  {layers: [{generator: erdos_renyi}], p: [0, 1], coupling: {log: [0.1, 1000]}}
  all:      {mix: [er, ba, ws, sbm, geo, overlap, similar]}

training:
  validation_share: 0.05 # of the training set, at most 5,000 samples; it picks the epoch to keep
  snapshots: false       # also predict the phase diagram with each epoch's weights
  folds: 10              # of results/{model}_n{N}_cv
  accelerator: auto      # auto, cpu or gpu
  devices: 1             # more than one trains with DDP

# `architecture` is cnn, fcnn, gnn or your own FILE.py; `options` go to its constructor.
models:
  cnn:          {architecture: cnn,  epochs: 1, batch_size: 64,  learning_rate: 0.001}
  fcnn_l2:      {architecture: fcnn, epochs: 3, batch_size: 256, learning_rate: 0.02, l2: 0.00005}
  fcnn_dropout: {architecture: fcnn, epochs: 3, batch_size: 256, learning_rate: 0.01, options: {dropout: 0.5}}
  gnn:          {architecture: gnn,  epochs: 4, batch_size: 64,  learning_rate: 0.015}

# ---- Your own networks: results/network_{name}, and results/networks for all of them

# `files` is one file, or one file a layer. The options of `fluxplex analyze` (docs/networks.md) are
# keys too, such as coupling, directed, copies, topology, rates, null_draws, layers and nodes.
networks:
  example: {files: [resources/example_network.csv]}

# The links to add or remove (docs/advice.md): results/improve_{name}
# improvements:
#   shortcuts: {network: example, add: 3}

# ---- Fluid communities in your own tables: results/fluid_{name}, results/comparison_{name}

# `file` or `files` (tables or rasters), or `example`. The options of `fluxplex cluster`
# (docs/clustering.md) are keys too, such as clusters, label, known, ignore, join_on and window.
tables:
  digits: {example: digits}
  multimodal: {example: multimodal}

# New rows into a table's communities: results/assigned_{name}
# assignments:
#   later: {table: digits, file: new.csv}

comparison:
  repeats: 3     # of each scenario, which give the intervals
  max_rows: 1000 # drawn anew for each repeat
  scenarios: [clean, missing_8, missing_10, missing_15, missing_30, noise_30, noise_100,
              noise_correlated, gross_10, in_range_10, dominant_60]
  sets: {examples: [digits, multimodal]} # results/comparison_examples sums up these tables

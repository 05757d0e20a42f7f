"""Random multiplexes: their plan, generators, batched gaps, shards, labels and phase diagrams."""

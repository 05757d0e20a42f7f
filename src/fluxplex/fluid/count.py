"""How many communities a graph has."""

import numpy as np

from fluxplex.fluid.flow import Flow
from fluxplex.fluid.partition import flows_between, spectral_parts

MAX_COMMUNITIES = 30


def count_communities(flow: Flow, eigenvectors: np.ndarray, seed: int) -> int:
    def modularity(k: int) -> float:
        flows = flows_between(flow.affinity, spectral_parts(eigenvectors, k, seed, 1))
        flows /= flows.sum()
        return flows.trace() - 0.5 * (flows.sum(axis=1) ** 2).sum()

    return max(range(2, max(2, min(MAX_COMMUNITIES, len(flow.nodes) // 5)) + 1), key=modularity)

"""Stage 4 as published: the relaxed normalised cut (eq. 22)."""

from fluxplex.fluid.cut import Cut, check_count, single_level
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.paper.permeability import knee
from fluxplex.fluid.partition import k_means
from fluxplex.fluid.threads import serial_libraries
from fluxplex.spectral.embedding import lowest_eigenpairs

SPECTRUM = 50  # the eigenvalues among which the knee is sought


@serial_libraries()
def cut(flow: Flow, k: int | None, seed: int) -> Cut:
    """k-means on the rows of J, with k at the spectrum's knee unless it is given."""
    check_count(k, len(flow.rows))
    values, vectors = lowest_eigenpairs(flow.affinity, max(SPECTRUM, (k or 0) + 2))
    k = k or knee(values)
    return single_level(k_means(vectors[:, :k], k, seed, starts=10), flow, values)

"""Stage 4 as published: the relaxed normalised cut (eq. 22)."""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from fluxplex.fluid.cut import Cut, check_count, single_level
from fluxplex.fluid.flow import Flow
from fluxplex.fluid.paper.permeability import knee
from fluxplex.spectral.embedding import lowest_eigenpairs
from fluxplex.spectral.threads import serial_libraries

SPECTRUM = 50  # the eigenvalues among which the knee is sought


@serial_libraries()
def cut(flow: Flow, k: int | None, seed: int) -> Cut:
    """k-means on the rows of J, with k at the spectrum's knee unless it is given."""
    from sklearn.cluster import KMeans  # slow to import, and only this method needs it

    check_count(k, len(flow.rows))
    values, vectors = lowest_eigenpairs(flow.affinity, max(SPECTRUM, (k or 0) + 2))
    k = k or knee(values)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):  # of too few points
        labels = KMeans(k, n_init=10, random_state=seed).fit_predict(vectors[:, :k])
    return single_level(np.unique(labels, return_inverse=True)[1], flow, values)

"""Typical multiplexes of a phase diagram."""

import numpy as np

from fluxplex.ensembles.packing import unpack
from fluxplex.ensembles.samples import Samples
from fluxplex.multiplex.analysis import Analysis, analyze
from fluxplex.multiplex.network import Multiplex


def typical_samples(samples: Samples) -> dict[int, Analysis]:
    """For each label that occurs, the row with the median margin over the best layer, analysed.

    Connected layers are preferred, because only they have a transition to show.
    """
    margin = samples.gaps[:, -1] - samples.gaps[:, :-1].max(axis=1)
    connected = samples.gaps.all(axis=1)
    found = {}
    for side in (samples.labels, ~samples.labels):
        rows = np.flatnonzero(side & connected if (side & connected).any() else side)
        if len(rows):
            row = rows[np.argsort(margin[rows])[len(rows) // 2]]
            (layers,) = unpack(samples.take(np.array([row])), samples.n_nodes)
            found[int(row)] = analyze(Multiplex.from_layers(list(layers)))
    return found

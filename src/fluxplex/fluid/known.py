"""A few known labels, spread through the fluid graph.

The paper proposes that labels shape the diffusivity. Here each class pours fluid into Q, and into
two more graphs whose metric the labels have shaped. The three opinions are multiplied.
"""

import numpy as np
from scipy import linalg, sparse, special

from fluxplex.fluid.membership import class_scatter, discriminants, normalised
from fluxplex.fluid.neighbours import links, nearest

LEAK = 0.05  # of the fluid at each step
STEPS = 80
NEIGHBOURS = 12
COMPONENTS = 60


def spread_labels(
    affinity: sparse.csr_array,
    values: np.ndarray,
    communities: np.ndarray,
    sources: np.ndarray,
    examples: tuple[np.ndarray, np.ndarray],
) -> np.ndarray:
    """(nodes, classes): each node's share in each class.

    Args:
        affinity: (nodes, nodes) symmetric.
        values: (nodes, m) scaled features.
        communities: (nodes,) as found without labels.
        sources: (nodes, classes) how many labelled rows of each class lie at each node.
        examples: The labelled rows' (labelled, m) values and (labelled,) classes.
    """
    poured = sources / sources.sum(axis=0)  # as much for each class, however many labels it has
    first = normalised(diffuse(affinity, poured))
    centre = values.mean(axis=0)
    values, known = values - centre, examples[0] - centre
    members = np.eye(sources.shape[1])[examples[1]]
    axes = linalg.svd(values, full_matrices=False)[2][:COMPONENTS].T
    components = values @ axes
    metrics = (
        values * _feature_gains(values, known, members),
        components @ _discriminant_axes(components, normalised(first**2)),
    )
    opinions = [first, *(normalised(diffuse(_knn_graph(x), poured)) for x in metrics)]
    evidence = np.log(np.maximum(opinions, 1e-12)).sum(axis=0)

    # Two more opinions, which also decide where no fluid arrives.
    counts = np.eye(communities.max() + 1)[communities].T @ sources
    evidence += np.log(normalised(counts + 0.3))[communities]
    odds = discriminants(components, *class_scatter(known @ axes, members, 1))
    linear = normalised(affinity @ (affinity @ special.softmax(odds / 4, axis=1)))
    evidence += np.log(np.maximum(linear, 1e-6)) / 2
    shares = special.softmax(evidence / 2, axis=1)

    # Where the labels only name the communities, the cut knows the borders better than they do.
    named = counts > 0.5
    if (named.sum(axis=0) == 1).all() and named.sum(axis=1).max() == 1:
        shares = normalised(shares + 1.01 * named[communities])
    return shares


def diffuse(affinity: sparse.csr_array, sources: np.ndarray) -> np.ndarray:
    """(nodes, columns): the steady state u of ((1 + leak) D − Q) u = sources, by Jacobi steps.

    Unlike a Krylov solver's, these keep the faint traces far from a source positive and in order.
    """
    outflow = (1 + LEAK) * affinity.sum(axis=1)[:, None]
    fluid = sources / outflow
    for _ in range(STEPS):
        fluid = (sources + affinity @ fluid) / outflow
    return fluid


def worth_labelling(
    affinity: sparse.csr_array, shares: np.ndarray, sources: np.ndarray, count: int
) -> np.ndarray:
    """Up to `count` unlabelled nodes, the best first.

    Each lies amid many nodes that are in doubt and that little fluid reaches, and away from those
    picked before it.
    """
    doubt = 1.1 - np.diff(np.partition(shares, -2)[:, -2:])[:, 0]
    labelled = sources.sum(axis=1)
    fluid, free, picked = diffuse(affinity, labelled[:, None])[:, 0], labelled < 0.5, []
    usual = fluid.mean()
    for _ in range(min(count, free.sum())):
        need = affinity @ (affinity @ (doubt / (1 + fluid / usual) ** 2))
        picked.append(best := np.flatnonzero(free)[need[free].argmax()])
        free[best] = False
        fluid += diffuse(affinity, np.eye(len(free), 1, -best))[:, 0]
    return np.array(picked, int)


def _feature_gains(values: np.ndarray, known: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(m,): standardises each feature, and weighs it by Fisher's ratio among the labelled rows."""
    means = members.T @ known / members.sum(axis=0)[:, None]
    between, within = means.var(axis=0), ((known - members @ means) ** 2).mean(axis=0)
    ratio = between / (within + 0.1 * (between + within) + 1e-9)
    return np.sqrt(ratio / (values.var(axis=0) + 1e-9))


def _discriminant_axes(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    """(d, d): whitens the classes, and stretches the directions in which their means differ."""
    means, within = class_scatter(points, members, 0.1)
    ratios, axes = linalg.eigh(np.atleast_2d(np.cov(means.T, bias=True)), within)
    return axes * np.sqrt(abs(ratios) + 0.05)


def _knn_graph(points: np.ndarray) -> sparse.csr_array:
    points = points.astype("f4")
    found, distances = (x[:, 1:] for x in nearest(points, points, NEIGHBOURS + 1))
    reach = distances.mean(axis=1, dtype=float) + 1e-9
    weights = np.exp(-3 * distances / np.sqrt(reach[:, None] * reach[found]))
    graph = links(found, normalised(weights), len(points))
    return (graph + graph.T) / 2

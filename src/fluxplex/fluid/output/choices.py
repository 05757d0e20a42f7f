"""Choosing what the figures show of a table that has more rows and features than fit in them."""

import numpy as np
from scipy import sparse

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.novelty import standardised
from fluxplex.fluid.output.answers import Sample, Tally
from fluxplex.fluid.output.pictures import NAMED_COMMUNITIES, HeatMap, Rows, Spectra, View, Workings

PROFILE_FEATURES = 20


def rows_picture(features: Features, tally: Tally, view: View) -> Rows:
    sample, n, rng = tally.sample, len(features.names), np.random.default_rng(0)
    pair = _telling_pair(sample, features.category)
    # Marks on small whole numbers would hide each other, as for ratings and categories.
    values = np.column_stack([sample.cells[:, pair], sample.labels])[:, :2]
    is_discrete = ~((values % 1 > 0) | (abs(values) > 30)).any(axis=0)
    values += is_discrete * rng.uniform(-0.25, 0.25, values.shape)
    axes = [*(features.names[feature] for feature in pair), "community"][:2]
    has_windows = features.window_of is not None
    noun = "pixel" if features.scene else "window" if has_windows else "row"
    times = sample.rows if features.has_clock or has_windows else None
    return Rows(values, sample.labels, axes, tally.names, noun, n, view if n > 2 else None, times)


def profiles_picture(features: Features, tally: Tally) -> Spectra | HeatMap:
    """A spectrum leaves out a file of far fewer bands, such as heights, which has other units."""
    means, counts = tally.profiles.means, np.bincount(features.modality)
    bands = np.flatnonzero(4 * counts[features.modality] > counts.max())
    if features.are_bands and len(bands) >= 3:
        return Spectra(means[:, bands], [features.names[band] for band in bands], tally.names)
    z, means = tally.profiles.z_scores[:NAMED_COMMUNITIES], means[:NAMED_COMMUNITIES]
    ranks = np.argsort(np.argsort(-abs(z), axis=1), axis=1).min(axis=0)  # each has its turn
    chosen = np.sort(np.lexsort([-abs(z).max(axis=0), ranks])[:PROFILE_FEATURES])
    names = [features.names[feature] for feature in chosen]
    return HeatMap(means[:, chosen].T, z[:, chosen].T, names, tally.names[: len(z)])


def workings_picture(features: Features, tally: Tally, clustering: Clustering) -> Workings:
    n, cut = len(clustering.flow.rows), clustering.cut
    blocks = np.argsort(np.argsort(cut.labels, kind="stable")) * min(n, 120) // n
    mean = sparse.csr_array((1 / np.bincount(blocks)[blocks], (blocks, np.arange(n))))
    pooled = sparse.csr_array(mean @ clustering.flow.affinity @ mean.T).toarray()
    doubted = (tally.missing + tally.distrusted) * len(features.names) / tally.cells
    graph = clustering.n_communities, clustering.stability, cut.eigenvalues, pooled, n
    return Workings(*graph, features.names, clustering.feature_weights, doubted)


def principal_view(sample: Sample) -> View:
    """The leading principal components of the standardised sample."""
    z = standardised(sample.cells)[2]
    axes = np.random.default_rng(0).standard_normal((z.shape[1], 2), "f4")
    for _ in range(20):  # subspace iteration: a full SVD of a wide table would take seconds
        axes = np.linalg.qr(z.T @ (z @ axes))[0]
    return View(z @ axes, sample.labels, "principal component")


def _telling_pair(sample: Sample, category: np.ndarray) -> list[int]:
    """The feature that parts the most pairs of communities, and the best for those it leaves."""
    z = standardised(sample.cells)[2]
    members = (sample.labels == np.unique(sample.labels)[:, None]).astype("f4")
    means = members @ z / members.sum(axis=1, keepdims=True)
    spread = (z - members.T @ means).var(axis=0) + 0.01
    named = means[:NAMED_COMMUNITIES]
    overlap = np.exp(-((named[:, None] - named) ** 2) / (8 * spread))  # Bhattacharyya's
    fitness = z.var(axis=0) * np.where(category >= 0, 1e-3, 1)  # two values make a poor axis
    first = int(np.argmax(fitness * (1.000001 - overlap.mean(axis=(0, 1)))))
    fitness *= 1.01 - (z.T @ z[:, first] / len(z)) ** 2
    gain = fitness * (1e-6 + (overlap[..., [first]] * (1 - overlap)).mean(axis=(0, 1)))
    gain[first] = -1
    return [first, int(gain.argmax())][: z.shape[1]]

"""The picture of the method's workings: the levels, the spectrum, Q and the features' weights."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator
from scipy import sparse

from fluxplex.fluid.methods import Clustering
from fluxplex.report.style import COLOURS, figure
from fluxplex.report.wording import shown

NAMED_FEATURES = 20
CAPTION = (
    "How the communities were found. Stability is how far other ways to cut the graph agree with "
    "a level. A gap in the spectrum after k, and dark blocks in Q, mean that little fluid passes "
    "between communities. Below are each feature's weight, and the share of its cells that are "
    "missing or distrusted."
)


def plot_method(
    clustering: Clustering, names: Sequence[str], doubted: np.ndarray, path: Path
) -> str:
    """`doubted` is each feature's share of missing or distrusted cells. Returns the caption."""
    stability, k = clustering.stability, clustering.n_communities
    with figure(path, 11, 5.6) as canvas:
        mosaic = "LSQ;WWW" if len(stability) > 1 else "SQ;WW"
        panels = canvas.subplot_mosaic(mosaic, height_ratios=[2.2, 1])
        if "L" in panels:
            _by_count(panels["L"], list(stability), list(stability.values()), k)
            panels["L"].set(
                title="Levels", xlabel="communities", ylabel="stability", ylim=(0, 1.05)
            )
        values = clustering.cut.eigenvalues
        _by_count(panels["S"], range(1, len(values) + 1), values, k + 0.5)
        panels["S"].set(title=f"Fluid Laplacian, k = {k}", xlabel="rank", ylabel="eigenvalue")
        _ordered_q(panels["Q"], clustering)
        _features(panels["W"], clustering.feature_weights, doubted, names)
    return CAPTION


def _by_count(
    axes: Axes, counts: Sequence[int], values: Sequence[float] | np.ndarray, chosen: float
) -> None:
    axes.plot(counts, values, ".-")
    axes.axvline(chosen, color=COLOURS[1], linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))


def _ordered_q(axes: Axes, clustering: Clustering) -> None:
    """Q averaged over blocks of landmarks, since it has more of them than the panel has pixels."""
    n = len(clustering.flow.rows)
    blocks = np.argsort(np.argsort(clustering.cut.labels, kind="stable")) * min(n, 120) // n
    mean = sparse.csr_array((1 / np.bincount(blocks)[blocks], (blocks, np.arange(n))))
    pooled = sparse.csr_array(mean @ clustering.flow.affinity @ mean.T).toarray()
    norm = PowerNorm(0.5, 0, np.quantile(pooled[pooled > 0], 0.98))
    axes.imshow(pooled, cmap="Blues", norm=norm, aspect="auto", interpolation="nearest")
    axes.set(title="Q in community order", xlabel=f"{n:,} landmarks", xticks=[], yticks=[])


def _features(axes: Axes, weights: np.ndarray, doubted: np.ndarray, names: Sequence[str]) -> None:
    edges = np.arange(len(names) + 1) - 0.5
    axes.stairs(weights, edges, fill=True, label="weight")
    if doubted.any():
        axes.stairs(doubted, edges, linewidth=1.5, color=COLOURS[4], label="missing or distrusted")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)
    named = range(0, len(names), -(-len(names) // NAMED_FEATURES))
    labels = [shown(names[place])[:20] for place in named]
    axes.set_xticks(named, labels, rotation=30, ha="right", fontsize=8)
    axes.set(title="Features", ylabel="weight", xlim=edges[[0, -1]], ylim=(0, 1), yticks=[0, 1])

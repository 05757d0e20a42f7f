"""The picture of a clustering, and the community map of an image."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, PowerNorm, to_rgb
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from scipy import sparse

from fluxplex.fluid.layout import graph_layout
from fluxplex.fluid.methods import Clustering
from fluxplex.fluid.neighbours import strongest_links
from fluxplex.fluid.rows import sample_rows
from fluxplex.fluid.selection import Selection
from fluxplex.report.style import COLOURS, figure

SHOWN_ROWS = 1000
NAMED_FEATURES = 60
_MARKERS = "o^sDv"


def plot_communities(
    clustering: Clustering, cells: np.ndarray, names: Sequence[str], path: Path
) -> None:
    labels = clustering.labels
    with figure(path, 12, 9) as canvas:
        panels = canvas.subplot_mosaic("VSQ;WWW;TTT", height_ratios=[3.4, 1, 2.4])
        _view(panels["V"], clustering, labels)
        _spectrum(panels["S"], clustering)
        _ordered_q(panels["Q"], clustering)
        panels["W"].sharex(panels["T"])
        panels["W"].stairs(clustering.feature_weights, np.arange(len(names) + 1) - 0.5, fill=True)
        panels["W"].set(title="Feature weights", ylabel="weight", ylim=(0, 1))
        panels["W"].tick_params(labelbottom=False)
        _trust(panels["T"], clustering, cells, labels, names)


def plot_map(image: np.ndarray, path: Path) -> None:
    """`image` holds each pixel's community, or -1."""
    image = image.T if (turned := image.shape[0] > 2 * image.shape[1]) else image
    colours = _colours(image.max() + 1)
    with figure(path, 10, min(10, 1.8 + 9.2 * image.shape[0] / image.shape[1])) as canvas:
        axes = canvas.subplots()
        axes.imshow(np.vstack([colours, [1, 1, 1]])[image], interpolation="nearest")
        across, down = ("row", "column") if turned else ("column", "row")
        axes.set(title="Communities", xlabel=f"pixel {across}", ylabel=f"pixel {down}")
        keys = [Patch(color=colour, label=str(n)) for n, colour in enumerate(colours[:30])]
        canvas.legend(handles=keys, loc="outside lower center", ncols=10)


def _colours(count: int) -> np.ndarray:
    """The safe palette, then the same again in lighter and darker shades."""
    base = np.array([to_rgb(colour) for colour in COLOURS])
    shades = np.vstack([base, 0.4 * base + 0.57, 0.4 * base + 0.15, 0.7 * base + 0.3])
    return shades[np.arange(count) % len(shades)]


def _layout(clustering: Clustering, nodes: np.ndarray) -> tuple[np.ndarray, str]:
    points = clustering.flow.landmarks.points
    if points.shape[1] == 2:
        return points[nodes], "direction"
    return graph_layout(strongest_links(clustering.flow.affinity), points, 2, 0)[nodes], "layout"


def _view(axes: Axes, clustering: Clustering, labels: np.ndarray) -> None:
    nodes = sample_rows(len(clustering.flow.rows), SHOWN_ROWS, 0)
    places, kind = _layout(clustering, nodes)
    shown = labels[clustering.flow.rows[nodes]]
    colours = _colours(clustering.n_communities)
    halo = [withStroke(linewidth=3, foreground="white")]
    for n in np.unique(shown[shown >= 0]):
        own, marker = places[shown == n], _MARKERS[n // len(COLOURS) % len(_MARKERS)]
        axes.scatter(own[:, 0], own[:, 1], s=9, color=colours[n], marker=marker, linewidths=0)
        middle = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()]
        axes.annotate(str(n), middle, ha="center", va="center", weight="bold", path_effects=halo)
    axes.set(title="Communities", xlabel=f"{kind} 1", ylabel=f"{kind} 2", xticks=[], yticks=[])


def _spectrum(axes: Axes, clustering: Clustering) -> None:
    values, k = clustering.cut.eigenvalues, clustering.n_communities
    axes.plot(np.arange(1, len(values) + 1), values, ".-")
    axes.axvline(k + 0.5, color=COLOURS[1], linestyle="--", label=f"k = {k}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(title="Spectrum of the fluid Laplacian", xlabel="rank", ylabel="eigenvalue")
    axes.legend(loc="lower right")


def _ordered_q(axes: Axes, clustering: Clustering) -> None:
    """Q averaged over blocks of nodes, since it has more of them than the panel has pixels."""
    n = len(clustering.flow.rows)
    blocks = np.argsort(np.argsort(clustering.cut.labels, kind="stable")) * min(n, 120) // n
    mean = sparse.csr_array((1 / np.bincount(blocks)[blocks], (blocks, np.arange(n))))
    pooled = sparse.csr_array(mean @ clustering.flow.affinity @ mean.T).toarray()
    norm = PowerNorm(0.5, 0, np.quantile(pooled[pooled > 0], 0.98))
    image = axes.imshow(pooled, cmap="Blues", norm=norm, extent=(0, n, n, 0), aspect="auto")
    axes.figure.colorbar(image, label="mean transition probability")
    axes.set(title="Q in community order", xlabel="node", ylabel="node")


def _trust(
    axes: Axes, clustering: Clustering, cells: np.ndarray, labels: np.ndarray, names: Sequence[str]
) -> None:
    rows = sample_rows(len(cells), 300, 0)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    state = np.where(np.isfinite(cells[rows]), 2 * (clustering.permeability.trust[rows] <= 0.5), 1)
    colours = ["white", "#BBBBBB", COLOURS[1]]
    shades = ListedColormap(colours)
    axes.imshow(state, cmap=shades, vmin=0, vmax=2, aspect="auto", interpolation="nearest")
    doubted = "distrusted" if isinstance(clustering.model.selection, Selection) else "not selected"
    keys = [Patch(color=colours[1], label="missing"), Patch(color=colours[2], label=doubted)]
    axes.legend(handles=keys, loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2)
    communities, starts, sizes = np.unique(labels[rows], return_index=True, return_counts=True)
    wide = sizes >= len(rows) / 20
    axes.set_yticks((starts + sizes / 2)[wide], map(str, communities[wide]))
    axes.hlines(starts[1:] - 0.5, -0.5, len(names) - 0.5, color="black", linewidth=0.4)
    named = range(0, len(names), -(-len(names) // NAMED_FEATURES))
    axes.set_xticks(named, [names[i][:24] for i in named], rotation=90, fontsize=8)
    title = f"Cells of {len(rows)} rows" + ("" if state.any() else f": none missing or {doubted}")
    axes.set(title=title, xlabel="feature", ylabel="community")

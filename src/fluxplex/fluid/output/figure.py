"""Pictures of the data in its communities: the rows, their profiles, and a scene's map."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from fluxplex.fluid.inputs.features import Features
from fluxplex.fluid.output.answers import Sample, Tally
from fluxplex.fluid.output.palette import community_colours
from fluxplex.report.style import COLOURS, figure
from fluxplex.report.wording import shown

NAMED_COMMUNITIES = 30
PROFILE_FEATURES = 24
_MARKERS = "o^sDv"


class View(NamedTuple):
    """Some rows in two dimensions that stand for all features."""

    places: np.ndarray  # (rows, 2)
    labels: np.ndarray
    axis: str


def plot_communities(features: Features, tally: Tally, view: View | None, path: Path) -> str:
    """The two features that part the communities best, `view`, and a log's course. Its caption."""
    sample, names, noun = (
        tally.sample,
        features.names,
        "window" if features.window_of is not None else "row",
    )
    pair = _telling_pair(sample, features.category)
    is_log = features.has_clock or features.window_of is not None
    view = view if len(names) > 2 else None
    mosaic = ("FV" if view else "FF") + ";TT" * is_log
    caption = f"Each mark is a {'pixel' if features.scene else noun}, coloured by its community. "
    with figure(path, 11 if view or is_log else 7.5, 7.4 if is_log else 5.2) as canvas:
        panels = canvas.subplot_mosaic(mosaic, height_ratios=[2, 1] if is_log else None)
        values = _jittered(sample.cells[:, pair], features.category[pair] >= 0)
        if len(pair) == 1:
            lanes = sample.labels + np.random.default_rng(0).uniform(-0.3, 0.3, len(values))
            values = np.column_stack([values, lanes])
            panels["F"].yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        _scatter(panels["F"], values, sample.labels)
        across, up, *_ = [*(_short(names[feature], 50) for feature in pair), "community"]
        title = "The features that part them best" if len(names) > 2 else "Communities"
        panels["F"].set(title=title, xlabel=across, ylabel=up)
        caption += f"The first panel shows {across!r} and {up!r}, as repaired, in their own units."
        if view:
            _scatter(panels["V"], view.places, view.labels, tally.names)
            panels["V"].set(title=f"All {len(names):,} features at once", xticks=[], yticks=[])
            panels["V"].set(xlabel=f"{view.axis} 1", ylabel=f"{view.axis} 2")
            caption += " In the second, marks that lie close are alike in all features together."
        if is_log:
            _scatter(panels["T"], np.column_stack([sample.rows, values[:, 0]]), sample.labels)
            panels["T"].set(title="Over time", xlabel=noun, ylabel=_short(names[pair[0]]))
            caption += " The lowest follows the log in time."
        _legend(canvas, tally.names)
    return caption


def plot_profiles(features: Features, tally: Tally, path: Path) -> str:
    """Mean spectra for a scene's bands, and otherwise a heat map. Returns its caption."""
    means, z = tally.profiles.means, tally.profiles.z_scores
    if len(bands := _spectrum_bands(features)) >= 3:
        with figure(path, 10, 5) as canvas:
            axes = canvas.subplots()
            for own, colour in zip(means[:, bands], community_colours(len(means)), strict=True):
                axes.plot(own, color=colour, marker="o" * (len(bands) <= 20) or None)
            ticks = range(0, len(bands), -(-len(bands) // 10))
            axes.set_xticks(ticks, [_short(features.names[bands[x]], 16) for x in ticks])
            axes.set(title="Mean spectra", xlabel="band", ylabel="mean, in the bands' units")
            axes.tick_params("x", labelsize=8)
            _legend(canvas, tally.names)
        return "Each line is a community's mean spectrum, in the bands' own units."

    z, means = z[:NAMED_COMMUNITIES], means[:NAMED_COMMUNITIES]
    ranks = np.argsort(np.argsort(-abs(z), axis=1), axis=1).min(axis=0)  # each has its turn
    chosen = np.sort(np.lexsort([-abs(z).max(axis=0), ranks])[:PROFILE_FEATURES])
    z, means = z[:, chosen].T, means[:, chosen].T
    with figure(path, max(6.5, 4 + 0.3 * z.shape[1] + 1.5), 1.9 + 0.26 * len(z)) as canvas:
        axes = canvas.subplots()
        colours = np.ma.masked_array(z, np.isnan(means))
        image = axes.imshow(
            colours, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest"
        )
        is_written = z.size <= 100 and z.shape[1] <= 8
        for (row, column), mean in np.ndenumerate(means if is_written else []):
            colour, text = "white" if abs(z[row, column]) > 1.5 else "black", f"{mean:.4g}"
            axes.text(
                column,
                row,
                text * (text != "nan"),
                color=colour,
                ha="center",
                va="center",
                fontsize=8,
                in_layout=False,
            )
        axes.set_yticks(range(len(z)), [_short(features.names[x]) for x in chosen], fontsize=9)
        names = [_short(name, 16) for name in tally.names[: z.shape[1]]]
        is_long = sum(map(len, names)) > 30 + z.shape[1]
        axes.set_xticks(
            range(len(names)), names, **({"rotation": 40, "ha": "right"} if is_long else {})
        )
        axes.set(title="Profiles", xlabel="community")
        canvas.colorbar(image, label="sd from the mean", extend="both")
    some = f"the {len(z)} most telling features" if len(z) < len(features.names) else "each feature"
    return (
        f"Each community's mean of {some}: red is above the mean of all rows, and blue below it."
        + " The numbers are the means, in the features' own units." * is_written
    )


def plot_map(
    overview: np.ndarray, step: int, bands: Sequence[str], names: Sequence[str], path: Path
) -> str:
    """From the overview of `MapFiles`, with the names of its three bands. Returns its caption."""
    turned = overview.shape[1] > 2 * overview.shape[2]
    labels, confidence, *rgb = overview.swapaxes(1, 2) if turned else overview
    height, width = labels.shape
    is_wide = width > 2 * height
    size = (10, min(10, 2.2 + 27 * height / width)) if is_wide else (13, 1.9 + 3.8 * height / width)
    with figure(path, *size) as canvas:
        panels = canvas.subplots(*((3, 1) if is_wide else (1, 3)), sharex=True, sharey=True)
        drawing = {"interpolation": "nearest", "extent": (0, width * step, height * step, 0)}
        panels[0].imshow(np.dstack([_stretched(band) for band in rgb]), **drawing)
        colours = np.vstack([community_colours(len(names)), [1, 1, 1]])
        panels[1].imshow(colours[np.nan_to_num(labels, nan=-1).astype(int)], **drawing)
        image = panels[2].imshow(confidence, vmin=0, vmax=1, **drawing)
        canvas.colorbar(image, ax=panels[2], shrink=0.8)
        across, down = ("row", "column") if turned else ("column", "row")
        for axes, title in zip(panels, ("Scene", "Communities", "Confidence"), strict=True):
            axes.set(title=title, xlabel=f"pixel {across}", ylabel=f"pixel {down}")
            axes.label_outer()
        _legend(canvas, names)
    return (
        f"The scene with {', '.join(bands)} as red, green and blue; each pixel's community; and "
        "how sure that is, from 0 to 1. White pixels have no data."
    )


def principal_view(sample: Sample) -> View:
    """The leading principal components of the standardised sample."""
    cells = np.ma.masked_invalid(sample.cells)
    z = ((cells - cells.mean(axis=0)) / cells.std(axis=0)).filled(0)
    axes = np.random.default_rng(0).normal(size=(z.shape[1], 2))
    for _ in range(20):  # subspace iteration: a full SVD of a wide table would take seconds
        axes = np.linalg.qr(z.T @ (z @ axes))[0]
    return View(z @ axes, sample.labels, "principal component")


def _telling_pair(sample: Sample, category: np.ndarray) -> list[int]:
    """The feature whose variance the communities explain best, and the best one unlike it."""
    cells = np.ma.masked_invalid(sample.cells)
    z = ((cells - cells.mean(axis=0)) / cells.std(axis=0)).filled(0)
    members = sample.labels == np.unique(sample.labels)[:, None]
    explained = ((members @ z) ** 2).T @ (1 / members.sum(axis=1)) / len(z) + 1e-6 * z.var(axis=0)
    explained *= np.where(category >= 0, 1e-3, 1)  # two values make a poor axis
    first = int(explained.argmax())
    explained *= 1.01 - (z.T @ z[:, first] / len(z)) ** 2
    explained[first] = -1
    return [first, int(explained.argmax())][: z.shape[1]]


def _spectrum_bands(features: Features) -> np.ndarray:
    """The bands of the file that has most, or all if no file has three: then each is a band."""
    if not features.are_bands:
        return np.empty(0, int)
    counts = np.bincount(features.modality)
    return np.flatnonzero((features.modality == counts.argmax()) | (counts.max() < 3))


def _scatter(axes: Axes, places: np.ndarray, labels: np.ndarray, names: Sequence[str] = ()) -> None:
    colours = community_colours(labels.max() + 1)
    size, halo = 3 if len(places) > 400 else 5, [withStroke(linewidth=3, foreground="white")]
    for label in np.unique(labels[labels >= 0]):
        own = places[labels == label]
        axes.plot(*own.T, _marker(label), color=colours[label], markersize=size, markeredgewidth=0)
        if 3 < len(names) <= NAMED_COMMUNITIES:
            middle = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()]
            style = {"weight": "bold", "path_effects": halo, "in_layout": False}
            axes.text(*middle, _short(names[label], 12), ha="center", va="center", **style)


def _legend(canvas: Figure, names: Sequence[str]) -> None:
    named = [_short(name) for name in names[:NAMED_COMMUNITIES]]
    keys = [
        Line2D([], [], color=colour, marker=_marker(label), linestyle="")
        for label, colour in enumerate(community_colours(len(named)))
    ]
    columns = max(1, int(canvas.get_figwidth() / (0.6 + 0.09 * max(map(len, named)))))
    canvas.legend(
        keys, named, loc="outside lower center", ncols=columns, handletextpad=0, columnspacing=1
    )


def _marker(label: int) -> str:
    return _MARKERS[label // len(COLOURS) % len(_MARKERS)]


def _jittered(values: np.ndarray, is_category: np.ndarray) -> np.ndarray:
    return values + is_category * np.random.default_rng(0).uniform(-0.2, 0.2, values.shape)


def _stretched(band: np.ndarray) -> np.ndarray:
    """From the 2nd to the 98th percentile as 0 to 1, and 1 where there is no data."""
    low, high = (
        np.percentile(band[np.isfinite(band)], [2, 98]) if np.isfinite(band).any() else (0, 1)
    )
    return np.nan_to_num((band - low) / (high - low or 1), nan=1).clip(0, 1)


def _short(name: str, most: int = 28) -> str:
    name = shown(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"

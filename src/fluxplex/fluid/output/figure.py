"""A clustering's figures: the rows, their profiles, a scene's map and the method's workings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from fluxplex.fluid.output.palette import community_colours
from fluxplex.fluid.output.pictures import (
    NAMED_COMMUNITIES,
    HeatMap,
    Map,
    Picture,
    Rows,
    Spectra,
    Workings,
)
from fluxplex.report.style import COLOURS, figure
from fluxplex.report.wording import shown

DPI = 140
NAMED_FEATURES = 16
_MARKERS = "o^sDv"


def draw(picture: Picture, path: Path) -> None:
    plots = {Rows: _rows, Spectra: _spectra, HeatMap: _heat_map, Map: _map, Workings: _workings}
    with figure(path, 11, 5.2) as canvas:
        rcParams["savefig.dpi"] = DPI
        plots[type(picture)](canvas, picture)  # type: ignore[operator]
        # Laid out once here, so that saving need not draw the figure twice.
        canvas.get_layout_engine().execute(canvas)  # type: ignore[union-attr]
        canvas.set_layout_engine(None)


def _rows(canvas: Figure, rows: Rows) -> None:
    is_log = rows.times is not None
    canvas.set_size_inches(11 if rows.view or is_log else 7.5, 7.4 if is_log else 5.2)
    mosaic = ("FV" if rows.view else "FF") + ";TT" * is_log
    panels = canvas.subplot_mosaic(mosaic, height_ratios=[2, 1] if is_log else None)
    across, up = (_short(name, 50) for name in rows.axes)
    _scatter(panels["F"], rows.values, rows.labels)
    title = "The features that part them best" if rows.n_features > 2 else "Communities"
    panels["F"].set(title=title, xlabel=across, ylabel=up)
    if rows.n_features == 1:
        panels["F"].yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if view := rows.view:
        _scatter(panels["V"], view.places, view.labels, rows.names)
        panels["V"].set(title=f"All {rows.n_features:,} features at once", xticks=[], yticks=[])
        panels["V"].set(xlabel=f"{view.axis} 1", ylabel=f"{view.axis} 2")
    if rows.times is not None:
        _scatter(panels["T"], np.column_stack([rows.times, rows.values[:, 0]]), rows.labels)
        panels["T"].set(title="Over time", xlabel=rows.noun, ylabel=_short(across))
    _legend(canvas, rows.names)


def _spectra(canvas: Figure, spectra: Spectra) -> None:
    axes, n = canvas.subplots(), len(spectra.bands)
    for own, colour in zip(spectra.means, community_colours(len(spectra.names)), strict=True):
        axes.plot(own, color=colour, marker="o" if n <= 20 else None)
    ticks = range(0, n, -(-n // 9))
    axes.set_xticks(ticks, [_short(spectra.bands[band], 16) for band in ticks], fontsize=8)
    axes.set(title="Mean spectra", xlabel="band", ylabel="mean, in the bands' units")
    _legend(canvas, spectra.names)


def _heat_map(canvas: Figure, profiles: HeatMap) -> None:
    z = np.ma.masked_array(profiles.z_scores, np.isnan(profiles.means))
    canvas.set_size_inches(5.8 + 0.3 * z.shape[1], 1.9 + 0.26 * len(z))
    axes = canvas.subplots()
    image = axes.imshow(z, "RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest")
    style: Any = {"ha": "center", "va": "center", "fontsize": 8, "in_layout": False}
    for row, column in np.argwhere(~z.mask & profiles.is_written):
        mean, colour = profiles.means[row, column], "white" if abs(z[row, column]) > 1.5 else "k"
        text = f"{mean:.0f}" if 1e4 <= abs(mean) < 1e7 else f"{mean:.4g}"
        axes.text(column, row, text, color=colour, **style)
    axes.set_yticks(range(len(z)), map(_short, profiles.features), fontsize=9)
    names = [_short(name, 16) for name in profiles.names]
    slanted: Any = {"rotation": 40, "ha": "right"} if sum(map(len, names)) > 30 + len(names) else {}
    axes.set_xticks(range(len(names)), names, **slanted)
    axes.set(title="Profiles", xlabel="community")
    canvas.colorbar(image, label="sd from the mean", ticks=[-2, 0, 2])


def _map(canvas: Figure, scene: Map) -> None:
    turned = scene.overview.shape[1] > 2 * scene.overview.shape[2]
    labels, confidence, *rgb = scene.overview.swapaxes(1, 2) if turned else scene.overview
    height, width = labels.shape
    is_wide, ratio = width > 2 * height, height / width
    canvas.set_size_inches((11, min(11, 2.2 + 27 * ratio)) if is_wide else (15, 1.5 + 4.4 * ratio))
    panels = canvas.subplots(*((3, 1) if is_wide else (1, 3)), sharex=True, sharey=True)
    style = {"interpolation": "nearest", "extent": (0, width * scene.step, height * scene.step, 0)}
    panels[0].imshow(np.dstack([_stretched(band) for band in rgb]), **style)
    colours = np.vstack([community_colours(len(scene.names)), [1, 1, 1]])
    panels[1].imshow(colours[np.nan_to_num(labels, nan=-1).astype(int)], **style)
    shades = colormaps["viridis"].with_extremes(under="red")
    image = panels[2].imshow(confidence, shades, vmin=0, vmax=1, **style)
    canvas.colorbar(image, ax=panels[2], shrink=0.7, ticks=[0, 0.5, 1])
    across, down = ("row", "column") if turned else ("column", "row")
    for axes, title in zip(
        panels, ("Scene", "Communities", "Confidence; red if novel"), strict=True
    ):
        axes.set(title=title, xlabel=f"pixel {across}", ylabel=f"pixel {down}")
        axes.label_outer()
    _legend(canvas, scene.names)


def _workings(canvas: Figure, fit: Workings) -> None:
    mosaic = "LSQ;WWW" if len(fit.stability) > 1 else "SQ;WW"
    panels = canvas.subplot_mosaic(mosaic, height_ratios=[2.2, 1])
    if "L" in panels:
        _by_count(panels["L"], np.transpose(list(fit.stability.items())), fit.k)
        panels["L"].set(title="Levels", xlabel="communities", ylabel="stability", ylim=(0, 1.05))
    ranks = np.arange(1, len(fit.eigenvalues) + 1)
    _by_count(panels["S"], np.array([ranks, fit.eigenvalues]), fit.k + 0.5)
    panels["S"].set(title=f"Fluid Laplacian, k = {fit.k}", xlabel="rank", ylabel="eigenvalue")
    norm = PowerNorm(0.5, 0, np.quantile(fit.pooled[fit.pooled > 0], 0.98))
    panels["Q"].imshow(fit.pooled, "Blues", norm, aspect="auto", interpolation="nearest")
    panels["Q"].set(title="Q in community order", xticks=[], yticks=[])
    panels["Q"].set_xlabel(f"{fit.n_landmarks:,} landmarks")

    axes, n = panels["W"], len(fit.features)
    axes.stairs(fit.weights, edges := np.arange(n + 1) - 0.5, fill=True, label="weight")
    if fit.doubted.max() > 0.005:
        axes.stairs(fit.doubted, edges, lw=1.5, color=COLOURS[4], label="missing or distrusted")
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)
    named = range(0, n, -(-n // NAMED_FEATURES))
    labels = [_short(fit.features[place], 20) for place in named]
    axes.set_xticks(named, labels, rotation=30, ha="right", fontsize=8)
    axes.set(title="Features", ylabel="weight", xlim=edges[[0, -1]], ylim=(0, 1), yticks=[0, 1])


def _by_count(axes: Axes, curve: np.ndarray, chosen: float) -> None:
    axes.plot(*curve, ".-")
    axes.axvline(chosen, color=COLOURS[1], linestyle="--")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(3))


def _scatter(axes: Axes, places: np.ndarray, labels: np.ndarray, names: Sequence[str] = ()) -> None:
    colours = community_colours(labels.max() + 1)
    size, halo = 3 if len(places) > 400 else 5, [withStroke(linewidth=3, foreground="white")]
    for label in np.unique(labels[labels >= 0]):
        own = places[labels == label]
        axes.plot(*own.T, _marker(label), color=colours[label], markersize=size, markeredgewidth=0)
        if 3 < len(names) <= NAMED_COMMUNITIES:
            x, y = own[np.linalg.norm(own - np.median(own, axis=0), axis=1).argmin()]
            style: Any = {"weight": "bold", "path_effects": halo, "in_layout": False}
            axes.text(x, y, _short(names[label], 12), ha="center", va="center", **style)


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


def _stretched(band: np.ndarray) -> np.ndarray:
    """From the 2nd to the 98th percentile as 0 to 1, and 1 where there is no data."""
    low, high = (
        np.percentile(band[np.isfinite(band)], [2, 98]) if np.isfinite(band).any() else (0, 1)
    )
    return np.nan_to_num((band - low) / (high - low or 1), nan=1).clip(0, 1)


def _short(name: str, most: int = 28) -> str:
    name = shown(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"

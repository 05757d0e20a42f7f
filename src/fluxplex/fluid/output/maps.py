"""A scene's answers as GeoTIFFs on its own grid, written strip by strip."""

import tempfile
import warnings
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.windows import Window

from fluxplex.fluid.inputs.features import Features, Scene
from fluxplex.fluid.output.answers import NOVEL, Answers, Tally
from fluxplex.fluid.output.palette import community_colours
from fluxplex.fluid.output.pictures import Map
from fluxplex.fluid.repairs import patched

REPAIRED_CELLS = 250_000_000  # a larger scene gets only the list of its changes
OVERVIEW_SIDE = 1200  # pixels
_STRIP_CELLS = 4_000_000


class MapFiles:
    """map.tif, map.npy, confidence.tif, levels.tif and repaired.tif, and a picture of them."""

    def __init__(self, folder: Path, first: Features, tally: Tally, exits: ExitStack) -> None:
        assert first.scene
        self.scene, self.exits, n = first.scene, exits, len(first.names)
        height, width = self.scene.shape
        exits.enter_context(rasterio.Env(GDAL_CACHEMAX=32 << 20, GDAL_PAM_ENABLED="NO"))
        # GDAL takes only names in UTF-8, which the user's folder need not have.
        self.folder = Path(exits.enter_context(tempfile.TemporaryDirectory()), "result")
        self.folder.symlink_to(folder.absolute())

        self.codes = _map_codes(tally)
        self.map = self._open("map.tif", ["community"], self.codes.dtype, self.codes[-1])
        colours = np.rint(255 * community_colours(len(tally.names))).astype(int).tolist()
        table = {int(code): (*rgb, 255) for code, rgb in zip(self.codes, colours, strict=False)}
        self.map.write_colormap(1, table | {int(self.codes[-1]): (0, 0, 0, 0)})
        if tally.classes:
            self.map.update_tags(
                1, **{f"class_{x}": name for x, name in zip(self.codes, tally.names, strict=False)}
            )
        self.confidence = self._open("confidence.tif", ["confidence", "novelty"], "float32", np.nan)
        self.levels = self._open("levels.tif", [f"k{k}" for k in tally.level_counts], "int16", -1)
        self.repaired = None
        if height * width * n <= REPAIRED_CELLS:
            self.repaired = self._open("repaired.tif", first.names, first.cells.dtype, np.nan, None)

        self.array = exits.enter_context((folder / "map.npy").open("wb"))
        self.array_codes = np.append(self.codes[:-1], -1).astype("<i2")
        header = {"descr": "<i2", "fortran_order": False, "shape": (int(height), int(width))}
        np.lib.format.write_array_header_1_0(self.array, header)

        self.step = -(-max(height, width) // OVERVIEW_SIDE)
        self.shown_bands = np.rint(np.array([0.7, 0.4, 0.15]) * (n - 1)).astype(int)
        self.shown_bands = np.arange(3) % n if n <= 3 else self.shown_bands
        overview = np.full((5, -(-height // self.step), -(-width // self.step)), np.nan, "f4")
        bands = [first.names[band] for band in self.shown_bands]
        self.picture = Map(overview, self.step, bands, tally.names)

    def add(self, features: Features, answers: Answers) -> None:
        scene = features.scene
        assert scene
        width = scene.shape[1]
        step = max(1, _STRIP_CELLS // (width * (len(features.names) + len(answers.levels.T))))
        for first in range(*scene.lines, step):
            lines = (first, min(first + step, scene.lines[1]))
            start, stop = scene.pixels.searchsorted(np.multiply(lines, width))
            strip = replace(scene, pixels=scene.pixels[start:stop], lines=lines)
            labels, confidence, novelty, levels = (part[start:stop] for part in answers[:4])
            scores = np.where(labels >= 0, [confidence, novelty], np.nan).round(3)
            cells = patched(features.cells, answers.changes, start, stop)
            _write(self.map, strip, self.codes[None, labels])
            _write(self.confidence, strip, scores)
            _write(self.levels, strip, levels.T)
            if self.repaired:
                _write(self.repaired, strip, cells.T)
            self.array.write(strip.image(self.array_codes[labels], -1).tobytes())
            sure = np.where(scores[1] > NOVEL, -1, scores[0])
            shown = [np.where(labels >= 0, labels, np.nan), sure, *cells.T[self.shown_bands]]
            top = -(-first // self.step)
            for whole, values in zip(self.picture.overview, shown, strict=True):
                part = strip.image(values, np.nan)[-first % self.step :: self.step, :: self.step]
                whole[top : top + len(part)] = part

    def _open(
        self, name: str, bands: Sequence[str], dtype: Any, empty: float, compress: Any = "deflate"
    ) -> Any:
        height, width = self.scene.shape
        transform = self.scene.transform and rasterio.Affine(*self.scene.transform[:6])
        options = {"compress": compress, "zlevel": 1} if compress else {}
        with warnings.catch_warnings(action="ignore"):  # that an array has no georeference
            raster = rasterio.open(
                self.folder / name,
                "w",
                "GTiff",
                width,
                height,
                len(bands),
                self.scene.crs,
                transform,
                dtype,
                float(empty),
                interleave="band",
                bigtiff="if_safer",
                **options,
            )
        raster.descriptions = [x.encode(errors="replace").decode() for x in bands]
        return self.exits.enter_context(raster)


def _map_codes(tally: Tally) -> np.ndarray:
    """(k + 1,) each label's value in the map, and last that for no data.

    Known classes that are numbers keep them.
    """
    own = tally.classes and all(type(x) is int and 0 <= x < 2**15 for x in tally.classes)
    codes = list(tally.classes or ()) if own else list(range(len(tally.names)))
    dtype = np.uint8 if max(codes) < 255 else np.uint16
    return np.array([*codes, np.iinfo(dtype).max], dtype)


def _write(raster: Any, strip: Scene, bands: np.ndarray) -> None:
    """`bands` is (bands, rows of the strip)."""
    (first, stop), width = strip.lines, strip.shape[1]
    if len(strip.pixels) < (stop - first) * width:
        bands = np.array([strip.image(band, raster.nodata) for band in bands])
    raster.write(bands.reshape(len(bands), -1, width), window=Window(0, first, width, stop - first))

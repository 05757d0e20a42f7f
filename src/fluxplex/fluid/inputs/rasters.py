"""GeoTIFF, ENVI and GDAL's other formats, read from this machine's disk and from nowhere else."""

import os
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote_from_bytes

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import RasterioError

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.bands import Bands
from fluxplex.fluid.inputs.files import files_read, is_virtual, sources_of
from fluxplex.tables.kinds import head_of, kind_of

# Drivers for services and catalogues: a small local file would send them to a server.
_REMOTE = {
    *("HTTP", "WMS", "WMTS", "WCS", "OGCAPI", "DAAS", "EEDA", "EEDAI", "PLMOSAIC", "NGW"),
    *("STACIT", "STACTA", "GTI", "KMLSUPEROVERLAY", "PostGISRaster", "MEM", "DERIVED"),
}
# Any other format may name a second file by its address. No such name is allowed, and curl
# gives up on a proxy of this scheme before it opens a connection.
_SETTINGS = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "CPL_VSIL_CURL_ALLOWED_EXTENSIONS": ".none",
    "GDAL_HTTP_PROXY": "offline://",
    "GDAL_HTTPS_PROXY": "offline://",
    "GDAL_VRT_ENABLE_PYTHON": "NO",
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": "NO",  # would leave a file beside the user's
    "GDAL_CACHEMAX": 64 << 20,  # by default a twentieth of the machine's memory
    "RAW_CHECK_FILE_SIZE": "YES",
}
_HELD_BYTES = range(1 << 21, 1 << 30)  # less than that stays in GDAL's own cache


def open_raster(path: Path, stack: ExitStack) -> list[Bands]:
    """The file's bands, or for NetCDF and HDF5 those of each variable on its largest grid."""
    variables = open_datasets(path, stack)
    shape = max((variable.shape for variable in variables.values()), key=np.prod)
    found = []
    for title, variable in variables.items():
        if variable.shape == shape:
            _check_whole(path, variable)
            found.append(bands := _bands(path, variable))
            if len(variables) > 1:
                numbered = [f"{title} {band}" for band in range(1, bands.count + 1)]
                bands.names = numbered if bands.count > 1 else [title]
    if len(found) < len(variables):
        found[0].notes.append(f"left out {len(variables) - len(found)} variable(s) on other grids")
    return found


def open_datasets(path: Path, stack: ExitStack) -> dict[str, Any]:
    """The file as a rasterio dataset, or each of its variables as one, by name."""
    for file in filter(is_virtual, files_read(path)):
        for source in sources_of(file):
            _open(source, _gdal_name(source, stack), ExitStack()).close()
    dataset = _open(path, _gdal_name(path, stack), stack)
    if dataset.count:
        return {path.stem: dataset}
    with offline(path):
        names = dataset.subdatasets
    if not names:
        raise InputError(f"{path}: holds no bands")
    return {name.rpartition(":")[2].strip("/"): _open(path, name, stack) for name in names}


def crs_name(wkt: str | None) -> str:
    """``EPSG:32633``, or else the name that the WKT gives."""
    if not wkt:
        return "none"
    with rasterio.Env():
        code = rasterio.crs.CRS.from_wkt(wkt).to_authority()
    return ":".join(code) if code else wkt.split('"')[1]


@contextmanager
def offline(path: Path) -> Iterator[rasterio.Env]:
    """The setting for every call into GDAL. Its failures become an `InputError`."""
    with warnings.catch_warnings(action="ignore"), rasterio.Env(**_SETTINGS) as environment:
        try:
            yield environment
        except (RasterioError, CPLE_BaseError, UnicodeError) as error:
            cause = str(error.__cause__ or error)
            if path.suffix.lower() == ".gz":
                cause = "it is compressed with gzip; unpack it first"
            elif "not recognized as" in cause:
                cause = f"it is {kind_of(head_of(path)) or 'a file'} in no format that GDAL knows"
            raise InputError(f"{path}: cannot be read as a raster: {cause[:200]}") from None


def _open(path: Path, name: str, stack: ExitStack) -> Any:
    with offline(path) as environment:
        drivers = [driver for driver in environment.drivers() if driver not in _REMOTE]
        dataset = rasterio.io.DatasetReader(name, driver=drivers)
    stack.callback(dataset.close)
    return dataset


def _gdal_name(path: Path, stack: ExitStack) -> str:
    """GDAL takes names in UTF-8, so a file with another reaches it through a folder of links."""
    path = path.absolute()
    try:
        return os.fsencode(path).decode()
    except UnicodeError:
        links = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    for file in {path, *files_read(path)}:
        if file.parent == path.parent:
            (links / _plain(file.name)).symlink_to(file)
    return str(links / _plain(path.name))


def _plain(name: str) -> str:
    return quote_from_bytes(os.fsencode(name), safe=" +,=()[]")


def _check_whole(path: Path, dataset: Any) -> None:
    """GDAL would fill the end of a raw file that was cut short with zeros."""
    if dataset.driver not in ("ENVI", "EHdr") or "NBITS" in dataset.tags(1, "IMAGE_STRUCTURE"):
        return
    if dataset.tags(ns="ENVI").get("file_compression") == "1":
        return
    size = dataset.count * dataset.height * dataset.width * np.dtype(dataset.dtypes[0]).itemsize
    if (found := path.stat().st_size) < size:
        raise InputError(f"{path}: has {found:,} bytes, but its header describes {size:,}")


class _Lines:
    """Reads lines. It holds one row of tiles, which would else be unpacked for every strip."""

    def __init__(self, dataset: Any) -> None:
        self.dataset, self.dtype = dataset, np.result_type(*dataset.dtypes)
        height = dataset.block_shapes[0][0]
        size = height * dataset.width * dataset.count * self.dtype.itemsize
        self.height = height if size in _HELD_BYTES else 0
        self.held: dict[object, np.ndarray] = {}

    def read(self, bands: tuple[int, ...], start: int, stop: int, dtype: np.dtype) -> np.ndarray:
        if not self.height:
            return self._unpacked(bands, start, stop, dtype)
        pieces = []
        for top in range(start - start % self.height, stop, self.height):
            if (bands, top) not in self.held:
                self.held.clear()
                bottom = min(top + self.height, self.dataset.height)
                self.held[bands, top] = self._unpacked(bands, top, bottom, self.dtype)
            pieces.append(self.held[bands, top][:, max(0, start - top) : stop - top].astype(dtype))
        return np.concatenate(pieces, axis=1)

    def _unpacked(
        self, bands: tuple[int, ...], start: int, stop: int, dtype: np.dtype
    ) -> np.ndarray:
        window = (start, stop), (0, self.dataset.width)
        values = np.empty((len(bands), stop - start, self.dataset.width), dtype)
        if len(set(self.dataset.dtypes)) == 1:
            return self.dataset.read(list(bands), window=window, out=values)
        for band, index in zip(values, bands, strict=True):
            self.dataset.read(index, window=window, out=band)
        return values


def _bands(path: Path, dataset: Any) -> Bands:
    """An alpha band is a mask, not a feature."""
    if any("complex" in kind for kind in dataset.dtypes):
        raise InputError(f"{path}: holds complex numbers; give their amplitude instead")
    with offline(path):
        masks = dataset.mask_flag_enums
        has_alpha = any(MaskFlags.alpha in flags for flags in masks)
        roles = zip(dataset.indexes, dataset.colorinterp, strict=True)
        indexes = [i for i, role in roles if not (has_alpha and role == ColorInterp.alpha)]
        names = [(dataset.descriptions[i - 1] or "").strip() for i in indexes]
        transform = None if dataset.transform.is_identity else tuple(dataset.transform)[:6]
        crs = dataset.crs.to_wkt() if dataset.crs else None
        is_warped = transform is None and bool(dataset.gcps[0] or dataset.rpcs)
        nodata, scales, offsets = dataset.nodatavals, dataset.scales, dataset.offsets
    dtype, lines = np.result_type("f4", *dataset.dtypes), _Lines(dataset)

    def read(bands: Sequence[int], start: int, stop: int) -> np.ndarray:
        window, wanted = ((start, stop), (0, dataset.width)), [indexes[band] for band in bands]
        with offline(path):
            values = lines.read(tuple(wanted), start, stop, dtype)
            for band, index in zip(values, wanted, strict=True):
                if nodata[index - 1] is not None:
                    band[band == dtype.type(nodata[index - 1])] = np.nan
                if not {MaskFlags.all_valid, MaskFlags.nodata} & set(masks[index - 1]):
                    band[dataset.read_masks(index, window=window) == 0] = np.nan
                if (scales[index - 1], offsets[index - 1]) != (1, 0):
                    band[:] = band * scales[index - 1] + offsets[index - 1]
        return values

    notes = [f"{path.name} is placed by control points, which the map will lack"] * is_warped
    if set(scales) != {1} or set(offsets) != {0}:
        notes.append(f"applied the scale and offset that {path.name} declares")
    own = names if all(names) and len(set(names)) == len(names) else None
    return Bands(path, len(indexes), dataset.shape, dtype, read, own, transform, crs, notes)

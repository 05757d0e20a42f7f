"""Which files are rasters, and which others reading them opens. It loads nothing numerical."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from fluxplex.errors import InputError
from fluxplex.fluid.inputs.options import DEFAULTS, Options
from fluxplex.tables.kinds import TABLE_SUFFIXES, head_of, is_binary, kind_of
from fluxplex.tables.text import parts_of, reading, suffix_of

Files = str | Path | Sequence[str | Path]

ARRAY_SUFFIXES = (".npy", ".mat")
_RASTER_SUFFIXES = (".tif", ".tiff", ".vrt", ".jp2", ".png", ".jpg", ".jpeg", ".ers", ".grd")
_RASTER_KINDS = (None, "an image", "an HDF5 file", "a NetCDF file", "an SQLite database")
_TEXT_GRID = re.compile(rb"(?i)\s*(ncols|north:)\s+\S+\s+(nrows|south:)|\s*<VRTDataset")
# Headers, masks, georeferences and the cells themselves, where a format keeps them apart.
_SIDE_SUFFIXES = (
    *(".hdr", ".aux.xml", ".msk", ".prj", ".wld", ".tfw", ".tifw", ".pgw", ".jgw", ".j2w"),
    *(".rdc", ".sgrd", ".gri", ".ige"),
)
_ENVI_SUFFIXES = ("", ".img", ".dat", ".raw", ".bsq", ".bil", ".bip", ".bin", ".envi", ".flt")


def listed(files: Files) -> list[Path]:
    """The files to read. An ENVI header stands for its data, and each file counts once."""
    paths = [Path(files)] if isinstance(files, str | os.PathLike) else list(map(Path, files))
    if not paths:
        raise InputError("no file was given")
    return list(dict.fromkeys(map(_data_of, paths)))


def files_read(files: Files, options: Options = DEFAULTS) -> list[Path]:
    """Every file that reading opens: side files, partitions and rasters of classes included."""
    paths = listed(files)
    paths += [path for name in options.class_sources if (path := class_file(name))]
    return list(dict.fromkeys(file for path in paths for file in _members(path)))


def class_file(name: str) -> Path | None:
    """The raster or array that `label` or `known` names, unless it names a column."""
    path = Path(name)
    if not os.path.isfile(path):  # noqa: PTH113 (a column's name may be too long for a path)
        return None
    path = _data_of(path)
    return path if is_array(path) or is_raster(path) else None


def is_array(path: Path) -> bool:
    return path.suffix.lower() in ARRAY_SUFFIXES


def is_raster(path: Path) -> bool:
    """Whether a file is for GDAL: by its extension, its header, or as a binary of no other kind."""
    if path.is_dir():
        return any((path / name).exists() for name in ("hdr.adf", ".zarray", ".zgroup"))
    if suffix_of(path) in TABLE_SUFFIXES or is_array(path) or not path.is_file():
        return False
    if suffix_of(path) in _RASTER_SUFFIXES:
        return True
    head = head_of(path)
    headers = _beside(path, [".hdr"]) if path.suffix.lower() in _ENVI_SUFFIXES else []
    if any(re.match(rb"(?i)\s*(ENVI|BYTEORDER|NCOLS|NROWS)", head_of(file)) for file in headers):
        return True
    return bool(_TEXT_GRID.match(head)) or (is_binary(head) and kind_of(head) in _RASTER_KINDS)


def is_virtual(path: Path) -> bool:
    """Whether GDAL would take the file for a VRT, whatever it is called."""
    return path.is_file() and b"<VRTDataset" in head_of(path)


def sources_of(path: Path) -> list[Path]:
    """The files that a VRT draws on. One that could lead GDAL anywhere else is refused."""
    with reading(path, ElementTree.ParseError):
        root = ElementTree.fromstring(path.read_bytes())
    if any(key.lower() == "subclass" for key in root.attrib):
        raise InputError(f"{path}: is no plain VRT; write it out with gdal_translate")
    sources = []
    for element in root.iter():
        keys = {key.lower(): value for key, value in element.attrib.items()}
        if element.tag.lower() in ("sourcefilename", "sourcedataset"):
            name = os.fsdecode((element.text or "").strip().encode())
            source = path.parent / name if keys.get("relativetovrt") == "1" else Path(name)
            if re.search(r"^/vsi|^\w\w+:|://|<", name) or not source.is_file():
                raise InputError(f"{path}: its source {name[:80]!r} is no file on this machine")
            sources.append(source)
    return sources


def _members(path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    if not is_raster(path):
        return parts_of(path) or [path]
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file())
    if path.resolve() in above:
        raise InputError(f"{path}: is among its own sources")
    sources = sources_of(path) if is_virtual(path) else []
    nested = [file for source in sources for file in _members(source, (*above, path.resolve()))]
    return [path, *_beside(path, [*_SIDE_SUFFIXES, *[""] * (suffix_of(path) == ".ers")]), *nested]


def _beside(path: Path, suffixes: Sequence[str]) -> list[Path]:
    """Files such as ``scene.hdr`` or ``scene.img.hdr``, beside ``scene.img``."""
    endings = [form for suffix in suffixes for form in (suffix, suffix.upper())]
    names = dict.fromkeys(stem + end for end in endings for stem in (path.stem, path.name))
    return [file for name in names if name != path.name and (file := path.parent / name).is_file()]


def _data_of(path: Path) -> Path:
    if path.suffix.lower() != ".hdr" or not path.is_file():
        return path
    if found := _beside(path, _ENVI_SUFFIXES):
        return found[0]
    raise InputError(f"{path}: is a header, and no data file such as {path.stem}.img is beside it")

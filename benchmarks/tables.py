"""Reading tables and scenes into features, beside what a user would write with pandas."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import rasterio

from benchmarks.harness import Row, best_time, run_command
from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.read import read_features

Maker = Callable[[Path, int], list[Path]]


def rows(scratch: Path) -> Iterator[Row]:
    for suffix, count, peer in (
        ("csv", 60_000, pd.read_csv),
        ("parquet", 60_000, pd.read_parquet),
        ("xlsx", 1_000, partial(pd.read_excel, engine="calamine")),
    ):
        make, by_peer = partial(bands, suffix), partial(as_numbers, peer)
        yield from pair(scratch, "read a table", f"{suffix}, {{:,}} x 150", count, make, by_peer)
    for feature, case, count, make, by_peer, options in (
        ("no-data codes", "csv, {:,} x 12", 500_000, log, with_codes, {}),
        ("windows of 100", "csv, {:,} x 12", 500_000, log, windows, {"window": 100}),
        ("categories", "csv, {:,} x 12", 500_000, survey, dummies, {"categories": True}),
        ("join", "2 csv, {:,} x 12", 300_000, two_tables, merged, {"join_on": "id"}),
    ):
        yield from pair(scratch, feature, case, count, make, by_peer, **options)
    case = "GeoTIFF, {:,} pixels x 7"
    yield from pair(scratch, "read a scene", case, 1_000_000, scene, masked, "rasterio")
    small, large = (scene(scratch / f"{count}", count) for count in (2_000_000, 20_000_000))
    (base, _), (seconds, peak) = (in_a_process(files, {}) for files in (small, large))
    feature = "sample a scene, with start-up"
    yield Row(feature, "library", case.format(20_000_000), seconds, "", None, peak, seconds / base)


def pair(
    scratch: Path,
    feature: str,
    case: str,
    count: int,
    make: Maker,
    by_peer: Callable[..., np.ndarray],
    peer: str = "pandas",
    **options: object,
) -> Iterator[Row]:
    """A row at a tenth of `count` and one at `count`. Both sides must give the same shape."""
    base = None
    for size in (count // 10, count):
        files = make(scratch / f"{feature} {size}", size)
        ours, theirs = partial(read_features, files, Options(**options)), partial(by_peer, *files)
        assert ours().cells.shape == theirs().shape
        seconds, peer_seconds = best_time(ours), best_time(theirs)
        large = (in_a_process(files, options)[1], seconds / base) if base else ()
        yield Row(feature, "library", case.format(size), seconds, peer, peer_seconds, *large)
        base = seconds


def in_a_process(files: list[Path], options: dict[str, object]) -> tuple[float, float]:
    call = f"read_features({list(map(str, files))}, Options(**{options}))"
    return run_command("python", "-c", f"from {read_features.__module__} import *; {call}")


def saved(stem: Path, columns: dict[str, np.ndarray], suffix: str = "csv") -> Path:
    table, file = pa.table(columns), stem.with_suffix(f".{suffix}")
    if suffix == "xlsx":
        table.to_pandas().to_excel(file, index=False)
    else:
        (pyarrow.csv.write_csv if suffix == "csv" else pyarrow.parquet.write_table)(table, file)
    return file


def readings(count: int, width: int, prefix: str = "sensor") -> dict[str, np.ndarray]:
    values = np.random.default_rng(7).normal(50, 9, (width, count)).round(2)
    return {f"{prefix} {place}": column for place, column in enumerate(values)}


def bands(suffix: str, stem: Path, count: int) -> list[Path]:
    values = np.random.default_rng(7).random((150, count), "f4")
    return [saved(stem, {f"band {i}": column for i, column in enumerate(values)}, suffix)]


def log(stem: Path, count: int) -> list[Path]:
    columns = readings(count, 12)
    for place, column in enumerate(columns.values()):
        column[place::40] = -9999
    return [saved(stem, columns)]


def survey(stem: Path, count: int) -> list[Path]:
    answers = np.random.default_rng(7).choice(["never", "seldom", "often", "always"], (8, count))
    return [saved(stem, readings(count, 4) | {f"q{i}": column for i, column in enumerate(answers)})]


def two_tables(stem: Path, count: int) -> list[Path]:
    rng = np.random.default_rng(7)
    return [
        saved(Path(f"{stem} {side}"), {"id": rng.permutation(count)} | readings(count, 6, side))
        for side in ("optical", "radar")
    ]


def scene(stem: Path, count: int) -> list[Path]:
    cube = np.random.default_rng(7).integers(1, 4000, (7, count // 1000, 1000), "u2")
    cube[:, :, :50] = 0
    size = {"count": 7, "height": count // 1000, "width": 1000, "dtype": "uint16", "nodata": 0}
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 4e6)}
    with rasterio.open(file := stem.with_suffix(".tif"), "w", **size, **place) as raster:
        raster.write(cube)
    return [file]


def as_numbers(read: Callable[[Path], pd.DataFrame], file: Path) -> np.ndarray:
    return read(file).to_numpy()


def with_codes(file: Path) -> np.ndarray:
    """pandas is told the code."""
    return pd.read_csv(file, na_values=[-9999]).to_numpy()


def windows(file: Path) -> np.ndarray:
    frame = pd.read_csv(file, na_values=[-9999])
    return frame.groupby(np.arange(len(frame)) // 100).agg(["mean", "std"]).to_numpy()


def dummies(file: Path) -> np.ndarray:
    return pd.get_dummies(pd.read_csv(file), dtype=float).to_numpy()


def merged(first: Path, second: Path) -> np.ndarray:
    frame = pd.read_csv(first).merge(pd.read_csv(second), "outer", "id")
    return frame.drop(columns="id").to_numpy()


def masked(file: Path) -> np.ndarray:
    with rasterio.open(file) as raster:
        cells = raster.read(masked=True, out_dtype="f4").filled(np.nan).reshape(raster.count, -1).T
    return cells[np.isfinite(cells).any(axis=1)]

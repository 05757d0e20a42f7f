"""The labelled tables in FLUXPLEX_REFERENCE_DATA, as cells and classes; -1 is unknown."""

import numpy as np
import pandas as pd

from benchmarks.harness import reference_data

Labelled = tuple[np.ndarray, np.ndarray]


def labelled(frame: pd.DataFrame, label: str = "label") -> Labelled:
    return frame.drop(columns=label).to_numpy(float), pd.factorize(frame[label], sort=True)[0]


def tables() -> dict[str, Labelled]:
    files = sorted(reference_data().glob("tables/*.parquet"))
    return {file.stem: labelled(pd.read_parquet(file)) for file in files}


def shapes() -> dict[str, Labelled]:
    found = {}
    for file in sorted(reference_data().glob("shapes/*.data.gz")):
        name = file.name.partition(".")[0]
        found[name] = np.loadtxt(file), np.loadtxt(file.with_name(f"{name}.labels.gz"), int) - 1
    return found


def field() -> dict[str, tuple[np.ndarray, np.ndarray, bool]]:
    """With whether each has a clock."""
    import rasterio

    folder = reference_data() / "field"
    penguins = pd.read_csv(folder / "penguins.csv").drop(columns=["island", "year"])
    penguins["sex"] = penguins["sex"].map({"female": 0, "male": 1})
    facies = pd.read_csv(folder / "facies_vectors.csv")
    occupancy = pd.read_csv(folder / "occupancy_first.txt").drop(columns="date")
    layers = []
    for file in sorted(folder.glob("landsat/*.tif")):  # the labels sort first
        with rasterio.open(file) as raster:
            layers.append(raster.read(1, masked=True).astype("f4").filled(np.nan).ravel())
    scene = np.column_stack(layers)[np.isfinite(layers[1:]).any(axis=0)]
    covers = np.nan_to_num(scene[:, 0]).astype(int) - 1
    return {
        "penguins with sex": (*labelled(penguins, "species"), False),
        "facies": (*labelled(facies.drop(columns=facies.columns[1:4]), "Facies"), True),
        "occupancy": (*labelled(occupancy, "Occupancy"), True),
        "Landsat, labelled pixels": (scene[covers >= 0, 1:], covers[covers >= 0], False),
        "Landsat, whole scene": (scene[:, 1:], covers, False),
    }

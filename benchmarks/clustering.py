"""Fluid clustering: a small table, 100,000 rows beside its peers, and the paper's whole scene.

`python -m benchmarks clustering` leaves out the scene and UMAP, which take minutes; set
FLUXPLEX_FULL_SCALE=1 to have them.
"""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.preprocessing import scale

from benchmarks.harness import reference_data
from fluxplex import FluidClustering
from fluxplex.fluid.comparison.peers import umap_layout

SCENE = (349, 1905, 151)
FEATURE = "clustering"


def blended(n_rows: int, missing: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Rows between two of one class, with noise: Houston's pixels, or else generated spectra."""
    rng = np.random.default_rng(0)
    if folder := reference_data():
        table = pd.read_parquet(folder / "tables/houston.parquet").sort_values("label")
        cells, classes = table.to_numpy("f4")[:, : SCENE[2]], table["label"].to_numpy()
    else:
        classes = np.repeat(np.arange(15), 200)
        states = 2 * rng.normal(size=(15, 10))[classes] + rng.normal(size=(3000, 10))
        cells = (states @ rng.normal(size=(10, SCENE[2]))).astype("f4")
    first = rng.integers(len(cells), size=n_rows)
    second = rng.integers(*(np.searchsorted(classes, classes[first], s) for s in ("left", "right")))
    rows = cells[first] + rng.random((n_rows, 1), "f4") * (cells[second] - cells[first])
    rows += 0.05 * cells.std(axis=0) * rng.standard_normal(rows.shape, "f4")
    rows[rng.random(rows.shape, "f4") < missing] = np.nan
    return rows, classes[first]


def fluid(cells: np.ndarray, k: int) -> np.ndarray:
    return FluidClustering(k).fit_predict(cells)


def spectral(cells: np.ndarray, k: int) -> np.ndarray:
    model = SpectralClustering(k, affinity="nearest_neighbors", random_state=0, n_jobs=-1)
    return model.fit_predict(scale(cells))


def umap_k_means(cells: np.ndarray, k: int) -> np.ndarray:
    return KMeans(k, random_state=0).fit_predict(
        umap_layout(scale(cells), None)
    )  # no seed: parallel

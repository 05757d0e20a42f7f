"""Reading and analysing one network, and reading one table."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh

from benchmarks.harness import ROOT, Row, best_time, reference_data, run_command
from fluxplex import Multiplex, analyze, read_multiplex
from fluxplex.io.table import read_table
from fluxplex.spectral.connectivity import fiedler

EXAMPLE = ROOT / "resources/example_network.csv"
COUPLING = 1.0


def rows(scratch: Path) -> Iterator[Row]:
    yield from start_up(scratch)
    for kind, make_layer in (("random", random_layer), ("lattice", lattice_layer)):
        yield large_network(scratch, kind, make_layer)
    if folder := reference_data():
        yield from public_networks(folder / "networks")
    for kind in ("random", "lattice"):
        multiplex = read_multiplex(scratch / f"{kind}_100000.csv")
        yield one_gap(f"{kind}, 100,000 x 3", multiplex, shift_invert=kind == "lattice")
    yield edge_list(scratch / "random_100000.csv")
    yield table(scratch)


def start_up(scratch: Path) -> Iterator[Row]:
    def best(*command: object) -> tuple[float, float]:
        return min(run_command(*command) for _ in range(5))

    seconds, peak = best("fluxplex", "analyze", EXAMPLE)
    imports, _ = best(Path(sys.executable).name, "-c", "import numpy, scipy, pyarrow, igraph")
    peer = "importing numpy, scipy, pyarrow, igraph"
    yield Row("analyze", "CLI", "20 nodes x 2", seconds, peer, imports, peak)
    seconds, peak = best("fluxplex", "analyze", EXAMPLE, "--plot", scratch / "example.png")
    yield Row("analyze --plot", "CLI", "20 nodes x 2", seconds, peak_mb=peak)
    command = "snakemake", "-s", ROOT / "Snakefile", "--cores", 1, "results/network_example"
    run_command(*command, cwd=scratch)  # creates the MLflow database
    seconds, peak = run_command(*command, "--force", cwd=scratch)
    yield Row("results/network_example", "workflow", "20 nodes x 2", seconds, peak_mb=peak)


def public_networks(folder: Path) -> Iterator[Row]:
    """The whole analysis, beside a peer that is handed the matrix and finds one eigenvalue."""
    london = read_multiplex(folder / "london/london_transport_multiplex.edges")
    matrix = supra_laplacian(london).toarray()
    seconds = best_time(lambda: analyze(london, COUPLING), 7)
    peer = best_time(lambda: np.linalg.eigvalsh(matrix), 7)
    yield Row("analyze, w = 1", "library", "London, 369 x 3", seconds, "dense eigvalsh", peer)

    file, columns = folder / "arxiv/arxiv_netscience_multiplex.edges", "layer,source,target"
    arxiv = read_multiplex(file, columns=columns, nodes="largest")
    yield one_gap("arXiv, 7,848 x 8", arxiv, shift_invert=True)
    options = "--columns", columns, "--nodes", "largest", "--coupling", COUPLING
    seconds, _ = run_command("fluxplex", "analyze", file, *options)
    yield Row("analyze, w = 1", "CLI", "arXiv, 7,848 x 8", seconds)


def large_network(scratch: Path, kind: str, make_layer: Callable[..., np.ndarray]) -> Row:
    timings = []
    for nodes in (10_000, 100_000):
        rng, file = np.random.default_rng(7), scratch / f"{kind}_{nodes}.csv"
        edges = [np.insert(make_layer(nodes, rng), 0, layer, axis=1) for layer in range(3)]
        names = ["layer", "source", "target"]
        pyarrow.csv.write_csv(pa.table(list(np.concatenate(edges).T), names), file)
        timings.append(run_command("fluxplex", "analyze", file, "--coupling", COUPLING))
    (small, _), (seconds, peak) = timings
    case = f"{kind}, 100,000 x 3"
    return Row("analyze, w = 1", "CLI", case, seconds, peak_mb=peak, growth=seconds / small)


def random_layer(nodes: int, rng: np.random.Generator) -> np.ndarray:
    """Mean degree 10: random pairs, and a random cycle that keeps the layer connected."""
    cycle = rng.permutation(nodes)
    pairs = rng.integers(nodes, size=(4 * nodes, 2))
    return np.vstack([np.column_stack([cycle, np.roll(cycle, 1)]), pairs])


def lattice_layer(nodes: int, rng: np.random.Generator) -> np.ndarray:
    """A square grid with a diagonal in a random half of its cells."""
    width, node = round(nodes**0.5), np.arange(nodes)
    inner = node[node % width < width - 1]
    starts = {1: inner, width: node, width + 1: inner[rng.random(len(inner)) < 0.5]}
    edges = np.vstack([np.column_stack([start, start + step]) for step, start in starts.items()])
    return edges[edges[:, 1] < nodes]


def supra_laplacian(multiplex: Multiplex) -> sparse.csc_array:
    count = len(multiplex.layers)
    within = sparse.block_diag([laplacian(layer) for layer in multiplex.layers.values()])
    between = sparse.kron(count * np.eye(count) - 1, sparse.eye_array(len(multiplex.nodes)))
    return (within + COUPLING * between).tocsc()


def one_gap(case: str, multiplex: Multiplex, shift_invert: bool) -> Row:
    """One λ2, beside the mode of SciPy's eigsh that suits the graph. The two must agree."""
    layers, matrix, gaps = list(multiplex.layers.values()), supra_laplacian(multiplex), []
    mode = {"sigma": -1e-6} if shift_invert else {"which": "SA"}
    repeats = 3 if matrix.shape[0] < 100_000 else 1
    fiedler(layers[:1])  # loads the compiled kernels, if this graph needs them
    seconds = best_time(lambda: gaps.append(fiedler(layers, COUPLING)[0]), repeats)
    peer = best_time(lambda: gaps.append(eigsh(matrix, 2, tol=1e-7, **mode)[0].max()), repeats)
    np.testing.assert_allclose(gaps, gaps[0], rtol=1e-6)
    name = "eigsh, shift-invert" if shift_invert else "eigsh, Lanczos"
    return Row("one λ2, w = 1", "library", case, seconds, name, peer)


def edge_list(file: Path) -> Row:
    seconds, peer = best_time(lambda: read_multiplex(file)), best_time(lambda: by_pandas(file))
    return Row("read_multiplex", "library", "1.5M edges", seconds, "pandas and SciPy", peer)


def by_pandas(file: Path) -> list[sparse.csr_array]:
    """What a user would write, keeping ids as text but checking nothing."""
    frame = pd.read_csv(file, dtype=str, keep_default_na=False)
    codes, names = pd.factorize(pd.concat([frame["source"], frame["target"]]))
    ends, shape = codes.reshape(2, -1), (len(names), len(names))
    groups = frame.groupby("layer").indices.values()
    arcs = [sparse.csr_array((np.ones(len(rows)), ends[:, rows]), shape) for rows in groups]
    return [layer.maximum(layer.T) for layer in arcs]


def table(scratch: Path) -> Row:
    def read() -> list[np.ndarray]:
        cells = read_table(file)
        return [cells.numbers(name).values for name in cells.columns]

    file, values = scratch / "table.csv", np.random.default_rng(7).random((150, 60_000), "f4")
    pyarrow.csv.write_csv(pa.table(list(values), [f"band {i}" for i in range(150)]), file)
    peer = best_time(lambda: pd.read_csv(file))
    return Row("read a table", "library", "CSV, 60,000 x 150", best_time(read), "pandas", peer)

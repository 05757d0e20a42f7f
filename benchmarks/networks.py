"""Reading, analysing and drawing one network, and reading one table."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh

from benchmarks.harness import ROOT, Row, best_time, reference_data, run_command
from fluxplex import Multiplex, analyze, read_multiplex
from fluxplex.fluid.inputs.read import read_features
from fluxplex.multiplex.output.figure import plot_analysis
from fluxplex.spectral.modes import fiedler

EXAMPLE = ROOT / "resources/example_network.csv"
COUPLING = 1.0
SIZES = 10_000, 100_000


def rows(scratch: Path) -> Iterator[Row]:
    yield from start_up(scratch)
    for kind, make_layer in (("random", random_layer), ("lattice", lattice_layer)):
        files = [write_network(scratch / f"{kind}_{n}.csv", make_layer, n) for n in SIZES]
        case = f"{kind}, 100,000 x 3"
        commands = [("fluxplex", "analyze", file, "--coupling", COUPLING) for file in files]
        (small, _), (seconds, peak) = (run_command(*command) for command in commands)
        yield Row("analyze, w = 1", "CLI", case, seconds, peak_mb=peak, growth=seconds / small)
        if kind == "random":
            yield one_gap(case, multiplex := read_multiplex(files[1]), shift_invert=False)
            yield edge_list(*files)
            yield picture(case, multiplex, scratch)
        else:  # at the larger size, SciPy alone would take a tenth of this benchmark's time
            yield one_gap("lattice, 10,000 x 3", read_multiplex(files[0]), shift_invert=True)
            (small, _), (seconds, peak) = (through_workflow(file, scratch) for file in files)
            feature = "analyze and draw"
            yield Row(feature, "workflow", case, seconds, peak_mb=peak, growth=seconds / small)
    if folder := reference_data():
        yield from public_networks(folder / "networks")
    yield from tables(scratch)


def start_up(scratch: Path) -> Iterator[Row]:
    def best(*command: object) -> tuple[float, float]:
        return min(run_command(*command) for _ in range(3))

    seconds, peak = best("fluxplex", "analyze", EXAMPLE)
    imports, _ = best("python", "-c", "import numpy, scipy, pyarrow, igraph")
    peer = "importing numpy, scipy, pyarrow, igraph"
    yield Row("analyze", "CLI", "20 nodes x 2", seconds, peer, imports, peak)
    seconds, peak = best("fluxplex", "analyze", EXAMPLE, "--plot", scratch / "example.png")
    yield Row("analyze and draw", "CLI", "20 nodes x 2", seconds, peak_mb=peak)
    through_workflow(EXAMPLE, scratch)  # creates the MLflow database
    seconds, peak = through_workflow(EXAMPLE, scratch)
    yield Row("analyze and draw", "workflow", "20 nodes x 2", seconds, peak_mb=peak)


def through_workflow(file: Path, scratch: Path) -> tuple[float, float]:
    (scratch / "config.yaml").write_text(json.dumps({"networks": {"a": {"files": [str(file)]}}}))
    options = "--snakefile", ROOT / "Snakefile", "--cores", 1, "--force"
    return run_command("snakemake", "results/network_a", *options, cwd=scratch)


def picture(case: str, multiplex: Multiplex, scratch: Path) -> Row:
    analyses = []
    peer = best_time(lambda: analyses.append(analyze(multiplex)), 1)
    seconds = best_time(lambda: plot_analysis(analyses[0], scratch / "picture.png"), 1)
    return Row("draw", "library", case, seconds, "its analysis", peer)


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


def write_network(file: Path, make_layer: Callable[..., np.ndarray], nodes: int) -> Path:
    rng = np.random.default_rng(7)
    edges = [np.insert(make_layer(nodes, rng), 0, layer, axis=1) for layer in range(3)]
    names = ["layer", "source", "target"]
    pyarrow.csv.write_csv(pa.table(list(np.concatenate(edges).T), names), file)
    return file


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


def edge_list(small: Path, file: Path) -> Row:
    seconds, peer = best_time(lambda: read_multiplex(file)), best_time(lambda: by_pandas(file))
    peak = run_command("python", "-c", f"import fluxplex; fluxplex.read_multiplex('{file}')")[1]
    growth = seconds / best_time(lambda: read_multiplex(small))
    beside = "pandas and SciPy", peer
    return Row("read_multiplex", "library", "1.5M edges", seconds, *beside, peak, growth)


def by_pandas(file: Path) -> list[sparse.csr_array]:
    """What a user would write, keeping ids as text but checking nothing."""
    frame = pd.read_csv(file, dtype=str, keep_default_na=False)
    codes, names = pd.factorize(pd.concat([frame["source"], frame["target"]]))
    ends, shape = codes.reshape(2, -1), (len(names), len(names))
    groups = frame.groupby("layer").indices.values()
    arcs = [sparse.csr_array((np.ones(len(rows)), ends[:, rows]), shape) for rows in groups]
    return [layer.maximum(layer.T) for layer in arcs]


def tables(scratch: Path) -> Iterator[Row]:
    values = np.random.default_rng(7).random((150, 60_000), "f4")
    table = pa.table(list(values), [f"band {i}" for i in range(150)])
    for suffix, count, write, by_peer in (
        ("csv", 60_000, pyarrow.csv.write_csv, pd.read_csv),
        ("parquet", 60_000, pyarrow.parquet.write_table, pd.read_parquet),
        ("xlsx", 1_000, write_xlsx, partial(pd.read_excel, engine="calamine")),
    ):
        small, file = scratch / f"small.{suffix}", scratch / f"table.{suffix}"
        write(table[: count // 10], small)
        write(table[:count], file)
        base, seconds = (best_time(partial(read_features, path)) for path in (small, file))
        peer = best_time(lambda: by_peer(file).to_numpy(float))  # noqa: B023
        code = f"from {read_features.__module__} import read_features; read_features('{file}')"
        peak = run_command("python", "-c", code)[1]
        case = f"{suffix}, {count:,} x 150"
        yield Row("read a table", "library", case, seconds, "pandas", peer, peak, seconds / base)


def write_xlsx(table: pa.Table, file: Path) -> None:
    table.to_pandas().to_excel(file, index=False)

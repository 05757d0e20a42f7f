"""Reading, analysing and drawing one network."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import sparse
from scipy.sparse.linalg import eigs, eigsh

from benchmarks.harness import ROOT, Row, best_time, reference_data, run_command
from fluxplex import Multiplex, analyze, read_multiplex
from fluxplex.multiplex.core import common_components
from fluxplex.multiplex.edges import Edges
from fluxplex.spectral.connectivity import Layers, is_directed
from fluxplex.spectral.coupling import Coupling
from fluxplex.spectral.modes import lambda2
from fluxplex.spectral.threads import serial_libraries

EXAMPLE = ROOT / "resources/example_network.csv"
COUPLING = 1.0
SIZES = 10_000, 100_000


def rows(scratch: Path) -> Iterator[Row]:
    yield from start_up(scratch)
    yield from gaps()
    files = [write_network(scratch / f"random_{n}.csv", random_layer, n) for n in SIZES]
    yield edge_list(*files)
    for options in ((), ("--directed",)):
        commands = [("fluxplex", "analyze", x, "--coupling", COUPLING, *options) for x in files]
        (small, _), (seconds, peak) = (run_command(*command) for command in commands)
        case = f"{'directed ' * len(options)}random, 100,000 x 3"
        yield Row("analyze, w = 1", "CLI", case, seconds, peak_mb=peak, growth=seconds / small)
    files = [write_network(scratch / f"lattice_{n}.csv", lattice_layer, n) for n in SIZES]
    (small, _), (seconds, peak) = (through_workflow(file, scratch) for file in files)
    feature, case = "analyze and draw", "lattice, 100,000 x 3"
    yield Row(feature, "workflow", case, seconds, peak_mb=peak, growth=seconds / small)
    yield peak_search()
    yield core()
    if folder := reference_data():
        yield from public_networks(folder / "networks")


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


def peak_search() -> Row:
    """The peak, the onset and the limit, beside what a user would try first."""
    layers = layers_of(random_layer, 100, directed=True)
    seconds = best_time(lambda: analyze(Multiplex.from_layers(layers)).best_lambda2, 2)
    matrices = [
        supra_laplacian([x / w for x in layers]).toarray() for w in np.geomspace(0.01, 100, 40)
    ]
    peer = best_time(lambda: [np.linalg.eigvals(matrix) for matrix in matrices], 1)
    case, name = "directed random, 100 x 3", "dense eigvals at 40 couplings"
    return Row("find the peak", "library", case, seconds, name, peer)


def core() -> Row:
    """Each node hangs on the one before it in one layer, and on a hub in the other."""
    times = []
    for size in SIZES:
        nodes, layers = np.arange(1, size - 1), {}
        for parity in (0, 1):
            hooks = np.where(nodes % 2 == parity, nodes - 1, size - 1)
            ends = np.append(nodes, [0] * (1 - parity)), np.append(hooks, [size - 1] * (1 - parity))
            layers[str(parity)] = Edges(*np.array(ends, int), np.ones(len(ends[0])))
        matrices = Multiplex.from_edges(layers, list(map(str, range(size)))).layers.values()
        times.append(best_time(partial(common_components, list(matrices)), 1))
    return Row("core", "library", "a cascade of 100,000", times[1], growth=times[1] / times[0])


def public_networks(folder: Path) -> Iterator[Row]:
    """The verdict, beside a peer that is handed the matrix and finds one eigenvalue."""
    london = read_multiplex(folder / "london/london_transport_multiplex.edges")
    matrix = supra_laplacian(list(london.layers.values())).toarray()
    seconds = best_time(lambda: analyze(london, COUPLING), 7)
    peer = best_time(lambda: np.linalg.eigvalsh(matrix), 7)
    yield Row("verdict, w = 1", "library", "London, 369 x 3", seconds, "dense eigvalsh", peer)

    file, columns = folder / "arxiv/arxiv_netscience_multiplex.edges", "layer,source,target"
    arxiv = read_multiplex(file, columns=columns, nodes="largest")
    yield one_gap("arXiv, 7,848 x 8", list(arxiv.layers.values()), shift_invert=True)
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


def hub_layer(nodes: int, rng: np.random.Generator) -> np.ndarray:
    """As `random_layer`, with degrees that follow a power law."""
    odds = np.arange(1, nodes + 1) ** -0.7
    edges = random_layer(nodes, rng)
    edges[nodes:] = rng.choice(nodes, (4 * nodes, 2), p=odds / odds.sum())
    edges[nodes:, 1] = rng.permutation(nodes)[edges[nodes:, 1]]
    return edges


def lattice_layer(nodes: int, rng: np.random.Generator) -> np.ndarray:
    """A square grid with a diagonal in a random half of its cells."""
    width, node = round(nodes**0.5), np.arange(nodes)
    inner = node[node % width < width - 1]
    starts = {1: inner, width: node, width + 1: inner[rng.random(len(inner)) < 0.5]}
    edges = np.vstack([np.column_stack([start, start + step]) for step, start in starts.items()])
    return edges[edges[:, 1] < nodes]


def supra_laplacian(layers: Layers) -> sparse.csr_array:
    count = len(layers)
    within = sparse.block_diag([sparse.diags_array(x.sum(axis=1)) - x for x in layers])
    between = sparse.kron(count * np.eye(count) - 1, sparse.eye_array(layers[0].shape[0]))
    return (within + COUPLING * between).tocsr()


def layers_of(make_layer: Callable[..., np.ndarray], nodes: int, directed: bool) -> Layers:
    rng, layers = np.random.default_rng(7), {}
    for name in "abc":
        edges = make_layer(nodes, rng)
        if directed and make_layer is lattice_layer:  # one street in five is one-way
            edges = np.vstack([edges, edges[:, ::-1]])[rng.random(2 * len(edges)) < 0.9]
        layers[name] = Edges(*edges.T, np.ones(len(edges)))
    multiplex = Multiplex.from_edges(layers, list(map(str, range(nodes))), directed=directed)
    return list(multiplex.layers.values())


def one_gap(case: str, layers: Layers, shift_invert: bool) -> Row:
    """One λ2, beside the mode of ARPACK that suits the graph. Both start from the layers.

    The two must agree. At 1,000 rows and above, dense LAPACK is slower than ARPACK.
    """
    solve, name, which = (eigs, "eigs", "SR") if is_directed(layers) else (eigsh, "eigsh", "SA")
    mode, gaps = {"sigma": -1e-6} if shift_invert else {"which": which}, []
    start = np.random.default_rng(0).standard_normal(len(layers) * layers[0].shape[0])
    repeats = 15 if len(start) < 2_000 else 2 if len(start) < 50_000 else 1

    def by_arpack() -> None:
        matrix = supra_laplacian(layers)
        values = solve(matrix, 2, v0=start, tol=1e-7, return_eigenvectors=False, **mode)
        gaps.append(values.real.max())

    seconds = best_time(lambda: gaps.append(lambda2(layers, Coupling(COUPLING))), repeats)
    with serial_libraries():  # as fluxplex runs
        peer = best_time(by_arpack, repeats)
    np.testing.assert_allclose(gaps, gaps[0], rtol=1e-6)
    peer_name = f"{name}, shift-invert" if shift_invert else name
    return Row("one λ2, w = 1", "library", case, seconds, peer_name, peer)


def gaps() -> Iterator[Row]:
    kinds = {"random": random_layer, "hubs": hub_layer, "lattice": lattice_layer}
    for directed, (kind, make_layer), nodes in product((False, True), kinds.items(), (334, 3_334)):
        case = f"{'directed ' * directed}{kind}, {nodes:,} x 3"
        yield one_gap(case, layers_of(make_layer, nodes, directed), kind == "lattice")
    yield one_gap("random, 100,000 x 3", layers_of(random_layer, 100_000, False), False)
    yield one_gap("directed random, 30,000 x 3", layers_of(random_layer, 30_000, True), False)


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

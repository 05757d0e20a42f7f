"""The null test beside igraph and NumPy, and `improve` beside the greedy rule."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import igraph
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import lobpcg

from benchmarks.harness import ROOT, Row, best_time, reference_data, run_command
from benchmarks.networks import random_layer, write_network
from fluxplex import Multiplex, analyze, improve, read_multiplex

LINKS = 20
PUBLIC = {
    "Aarhus, 61 x 5": "aarhus/CS-Aarhus_multiplex.edges",
    "London, 369 x 3": "london/london_transport_multiplex.edges",
}


def rows(scratch: Path) -> Iterator[Row]:
    small = {"river town, 24 x 2": read_multiplex(ROOT / "resources/river_town.csv")}
    for case, file in PUBLIC.items() if (folder := reference_data()) else ():
        small[case] = read_multiplex(folder / "networks" / file, unweighted=True)
    for case, multiplex in small.items():
        yield null_draws(case, multiplex, 999, 100)
    files = [write_network(scratch / f"{n}.csv", random_layer, n) for n in (10_000, 100_000)]
    tenth, large = map(read_multiplex, files)
    row = null_draws("random, 10,000 x 3", tenth, 10, 0)
    thousand = read_multiplex(write_network(scratch / "1000.csv", random_layer, 1000))
    row.growth = row.seconds / null_draws("", thousand, 10, 0).seconds
    row.peak_mb = run_command("fluxplex", "analyze", files[0], "--null-draws", 10)[1]
    yield row

    for case, multiplex in small.items():
        yield added(case, multiplex)
    yield (before := added("random, 10,000 x 3", tenth))
    seconds, peak = run_command(
        "fluxplex", "improve", files[1], "--add", LINKS, "--out", scratch / "out"
    )
    case = f"random, {len(large.nodes):,} x 3"
    yield Row(
        f"improve, {LINKS} links",
        "CLI",
        case,
        seconds,
        peak_mb=peak,
        growth=seconds / before.seconds,
    )


def null_draws(case: str, multiplex: Multiplex, draws: int, peer_draws: int) -> Row:
    """The peer is timed on fewer draws, and scaled up."""
    seconds = best_time(lambda: analyze(multiplex, null_draws=draws).null_test, 2)
    row = Row(f"null test, {draws} draws", "library", case, seconds)
    if peer_draws:
        row.peer = "igraph's rewire, NumPy's eigvalsh"
        row.peer_seconds = (
            best_time(lambda: by_igraph(multiplex, peer_draws), 2) * draws / peer_draws
        )
    return row


def by_igraph(multiplex: Multiplex, draws: int) -> None:
    """Ten swaps an edge, as fluxplex makes. A disconnected layer is spared its eigenvalues."""
    size = len(multiplex.nodes)
    uppers = [sparse.triu(layer) for layer in multiplex.layers.values()]
    graphs = [igraph.Graph(size, np.column_stack([x.row, x.col]).tolist()) for x in uppers]
    for _ in range(draws):
        total = np.zeros((size, size))
        for graph in graphs:
            (graph := graph.copy()).rewire(10 * graph.ecount())
            source, target = np.array(graph.get_edgelist()).T
            matrix = np.diag(np.array(graph.degree(), float))
            matrix[source, target] = matrix[target, source] = -1
            total += matrix
            if graph.is_connected():
                np.linalg.eigvalsh(matrix)
        np.linalg.eigvalsh(total)


def added(case: str, multiplex: Multiplex) -> Row:
    """The greedy rule is one of the search's starts, so it is quicker. What counts is λ2."""
    found = []
    seconds = best_time(lambda: found.append(improve(multiplex, add=LINKS).after), 1)
    peer = best_time(lambda: found.append(by_greedy(multiplex)), 1)
    feature, case = f"improve, {LINKS} links", f"{case}: λ2 {found[0]:.4g}"
    return Row(feature, "library", case, seconds, f"greedy rule: λ2 {found[1]:.4g}", peer)


def by_greedy(multiplex: Multiplex) -> float:
    """Link the unlinked pair that lies furthest apart in the Fiedler vector, again and again."""
    total = sum(multiplex.layers.values())
    for _ in range(LINKS):
        vector = lowest_pair(total)[1]
        ends = np.argsort(vector)[np.r_[:10, -10:0]]
        spread = np.subtract.outer(vector[ends], vector[ends]) ** 2
        i, j = ends[list(divmod((spread * (total[ends][:, ends].toarray() == 0)).argmax(), 20))]
        total = total + sparse.csr_array(([1.0, 1.0], ([i, j], [j, i])), total.shape)
    return lowest_pair(total)[0] / len(multiplex.layers)


def lowest_pair(adjacency: sparse.csr_array) -> tuple[float, np.ndarray]:
    matrix, size = laplacian(adjacency).tocsr(), adjacency.shape[0]
    if size < 1000:
        values, vectors = np.linalg.eigh(matrix.toarray())
        return values[1], vectors[:, 1]
    start, jacobi = (
        np.random.default_rng(0).normal(size=(size, 1)),
        sparse.diags_array(1 / matrix.diagonal()),
    )
    with warnings.catch_warnings(action="ignore"):
        values, vectors = lobpcg(
            matrix, start, M=jacobi, Y=np.ones((size, 1)), largest=False, tol=1e-5, maxiter=2000
        )
    return values[0], vectors[:, 0]

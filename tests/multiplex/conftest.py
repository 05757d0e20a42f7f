import itertools
import json

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from fluxplex.cli import main


class Dense:
    """The definitions, read literally and solved by LAPACK."""

    @staticmethod
    def laplacian(adjacency):
        return np.diag(adjacency.sum(axis=1)) - adjacency

    def supra(self, layers, coupling):
        count, size = len(layers), len(layers[0])
        matrix = coupling * np.kron(count * np.eye(count) - 1, np.eye(size))
        for place, layer in enumerate(layers):
            matrix += np.kron(np.diag(np.eye(count)[place]), self.laplacian(layer))
        return matrix

    def gap(self, layers, coupling=None):
        matrix = self.supra(layers, coupling) if coupling else self.laplacian(np.mean(layers, 0))
        return np.linalg.eigvalsh(matrix)[1]

    def general(self, layers, coupling=None, topology="all", copies="all"):
        """The supra-Laplacian, copy by copy. In the limit, the layers' sum over the copy counts."""
        layers = np.asarray(layers, float)
        present = (layers.sum(axis=1) + layers.sum(axis=2) > 0) | (copies == "all")
        if not coupling:
            kept = present.any(axis=0)
            return self.laplacian(layers.sum(axis=0)[kept][:, kept]) / present.sum(0)[kept, None]
        rows = {tuple(copy): row for row, copy in enumerate(np.argwhere(present))}
        weights = np.zeros((len(rows), len(rows)))
        for layer, i, j in np.argwhere(layers):
            weights[rows[layer, i], rows[layer, j]] = layers[layer, i, j]
        for node, column in enumerate(present.T):
            own = [rows[layer, node] for layer in np.flatnonzero(column)]
            own += own[:1] * (topology == "ring" and len(own) > 2)
            links = itertools.combinations(own, 2) if topology == "all" else itertools.pairwise(own)
            for a, b in links:
                weights[a, b] = weights[b, a] = coupling
        return self.laplacian(weights)

    def rates(self, *question):
        """The real parts of `general`'s spectrum, strongly connected block by block, in order."""
        matrix = self.general(*question)
        count, labels = connected_components(matrix != 0, connection="strong")
        blocks = (matrix[labels == label][:, labels == label] for label in range(count))
        return np.sort(np.concatenate([np.linalg.eigvals(block).real for block in blocks]))


@pytest.fixture(scope="session")
def dense():
    return Dense()


@pytest.fixture
def cli(capsys):
    """Run `fluxplex analyze`: its JSON, its report if `text`, or its message if `refused`."""

    def run(*arguments, text=False, refused=False):
        status = main(["analyze", *map(str, arguments), *([] if text else ["--json"])])
        out, err = capsys.readouterr()
        assert status == (2 if refused else 0), err
        assert not (out if refused else err)
        return err if refused else out if text else json.loads(out)

    return run

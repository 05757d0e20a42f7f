import json

import numpy as np
import pytest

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

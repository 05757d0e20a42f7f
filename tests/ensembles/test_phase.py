import numpy as np
import pytest

from fluxplex.ensembles.grid import Grid
from fluxplex.ensembles.labelling import label_bins
from fluxplex.ensembles.phase import bin_table, typical_samples
from fluxplex.ensembles.phase_report import phase_page
from fluxplex.ensembles.samples import Samples
from fluxplex.ensembles.shards import sample_bins

ER = {"generator": "erdos_renyi", "p": [0.3, 0.9]}
SETTINGS = {"n_nodes": 12, "generators": [ER] * 2, "bins_per_axis": 3, "per_bin": 6}
SETTINGS |= {"seed": 0, "split": "test"}


def study(settings):
    grid = Grid.of(settings)
    packed = sample_bins(settings, bins := range(grid.n_bins))
    labels = label_bins(packed, settings, bins)
    gaps = np.column_stack([labels["layer_lambda2"], labels["lambda2"]])
    return labels, typical_samples(
        Samples(12, [packed], gaps, labels["label"]), labels, grid, settings
    )


def test_a_bin_counts_wins_and_ties_apart():
    gaps = np.array([[1, 2, 3], [2, 2, 2], [0, 0, 1], [4, 1, 3]] + [[0, 0, 0]] * 4, float)
    labels = {"layer_lambda2": gaps[:, :2], "lambda2": gaps[:, 2], "label": np.arange(8) < 3}
    labels |= {"bin": np.arange(8) // 4, "p": np.zeros((8, 1))}
    table = bin_table(labels, SETTINGS | {"generators": [ER], "bins_per_axis": 2, "per_bin": 4})
    expected = {"share": [0.75, 0], "count": [4, 4], "wins": [2, 0], "ties": [1, 0]}
    assert {key: table[key].tolist() for key in expected} == expected
    np.testing.assert_allclose(table["mean_index"], [(0.5 + 0 - 0.25) / 3, np.nan])


@pytest.mark.slow
def test_examples_are_analysed_at_the_coupling_that_labelled_them():
    _, examples = study(SETTINGS | {"coupling": 2.5})
    assert [(x.analysis.coupling, x.analysis.superdiffusive) for x in examples] == [
        (2.5, True),
        (2.5, False),
    ]
    decoupled, coupled = examples[0].vectors.values()
    assert np.ptp(decoupled, axis=1).max() < 1e-6 and np.corrcoef(coupled)[0, 1] > 0.8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"shared": {"overlap": 1}}, ["0.0% are faster", "wins and ties are shown apart"]),
        ({"generators": [ER] * 3}, ["the duplex of that wall's two layers"]),
        (
            {
                "generators": [ER | {"p": 0.5}] * 2,
                "shared": {"coupling": {"log": [0.1, 99]}},
                "directed": True,
            },
            ["2 directed layers", "at each bin's coupling"],
        ),
    ],
    ids=["ties", "three axes", "one axis"],
)
def test_the_page_says_what_its_figures_show(tmp_path, changes, words):
    labels, examples = study(settings := SETTINGS | changes)
    page = phase_page(tmp_path, "x", labels, bin_table(labels, settings), {"": examples}, settings)
    assert set(page.figures) == {path.name for path in tmp_path.glob("*.png")}
    assert all(word in " ".join([page.finding, *page.figures.values()]) for word in words)

"""What the figures choose to show."""

from types import SimpleNamespace

import numpy as np

from fluxplex.fluid.output.choices import _telling_pair


def test_the_second_axis_parts_the_communities_that_the_first_leaves_together():
    labels = np.repeat([0, 1, 2], [150, 150, 40])
    centres = np.array([[0, 0, 0, 0], [0, 9, 4, 0], [0, 0, 0, 4]])
    cells = centres[labels] + np.random.default_rng(0).normal(size=(len(labels), 4))
    assert _telling_pair(SimpleNamespace(cells=cells, labels=labels), np.full(4, -1)) == [1, 3]

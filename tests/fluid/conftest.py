import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def sensors():
    """Three clear classes in twelve redundant features of very different units."""
    rng = np.random.default_rng(1)
    classes = np.repeat([0, 1, 2], [110, 80, 50])
    state = 7 * np.eye(3)[classes] + rng.normal(size=(240, 3))
    cells = state @ rng.normal(size=(3, 12)) + rng.normal(0, 0.3, (240, 12))
    cells = (cells * np.geomspace(0.1, 500, 12)).round(4)
    cells.setflags(write=False)
    return cells, classes


@pytest.fixture(scope="session")
def sensor_table(sensors):
    cells, classes = sensors
    table = (
        pd.DataFrame(cells)
        .add_prefix("s")
        .mask(np.random.default_rng(2).random(cells.shape) < 0.05)
    )
    return table.assign(kind=np.array(["oak", "elm", "fir"])[classes])

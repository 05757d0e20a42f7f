import json

import numpy as np
import pandas as pd
import pytest

from fluxplex.fluid.inputs.options import Options
from fluxplex.fluid.inputs.read import read_blocks, read_features


class Desk:
    """Saves tables, and reads them as `cluster` and `assign` do."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, table, name="t.csv"):
        path, frame = self.folder / name, pd.DataFrame(table)
        (frame.to_parquet if name.endswith("parquet") else frame.to_csv)(path, index=False)
        return path

    def read(self, files, **options):
        """Also checks that the recipe gives the same features from the same files."""
        files = self.save(files) if isinstance(files, dict | pd.DataFrame) else files
        features = read_features(files, Options(**options))
        if not (features.scene and features.scene.is_sample):
            blocks = self.again(
                files, features, label=options.get("label"), bands=options.get("bands")
            )
            np.testing.assert_array_equal(np.concatenate([x.cells for x in blocks]), features.cells)
            for own, first in zip(blocks[0].columns(), features.columns(), strict=True):
                np.testing.assert_array_equal(own, first)
        return features

    def again(self, files, features, **options):
        files = self.save(files, "new.csv") if isinstance(files, dict | pd.DataFrame) else files
        recipe = json.loads(json.dumps(features.recipe, allow_nan=False))
        return list(read_blocks(files, recipe, Options(**options)))


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(0)

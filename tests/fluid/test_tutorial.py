"""The tutorial runs from top to bottom, and finds what it says that it does."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import rasterio
from sklearn.metrics import adjusted_rand_score

from fluxplex.cli import main


@pytest.mark.slow
def test_the_scene_and_the_log(pytestconfig, tmp_path, monkeypatch):
    page = (pytestconfig.rootpath / "docs/tutorial-scene.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"^```(python|sh)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "python":
            exec(code, names)
        else:
            assert all(main(shlex.split(line)[1:]) == 0 for line in code.splitlines())

    cover = names["cover"][:, 4:]
    assert adjusted_rand_score(cover.ravel(), np.load("june/map.npy")[:, 4:].ravel()) > 0.95
    assert np.mean(np.load("surveyed/map.npy")[:, 4:] == 10 * (cover + 1)) > 0.98
    with rasterio.open("july/confidence.tif") as raster:
        novel = raster.read(2) > 0.5
    assert novel[30:45, 70:95].mean() > 0.95 and novel[50:].mean() < 0.03
    for result in ("pump", "second_week"):
        assert json.loads(Path(result, "metrics.json").read_text())["ari"] > 0.95
    assert "high vibration_mm_s sd" in Path("pump/report.txt").read_text()

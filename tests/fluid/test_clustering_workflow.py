import pandas as pd
import pytest

from fluxplex import FluidClustering
from fluxplex.cli import main


@pytest.mark.slow
def test_three_interfaces_agree_and_a_new_k_reruns_only_the_cut(study, sensor_table):
    sensor_table.to_csv(table := study.folder / "my trees;1.csv", index=False)
    study.config["tables"] = {"trees": {"file": table.name, "label": "kind", "clusters": 5}}
    sensor_table.iloc[::-1, ::-1].to_parquet(study.folder / "later.parquet", index=False)
    study.config["assignments"] = {"later": {"table": "trees", "file": "later.parquet"}}
    study.run("results/assigned_later")
    assert main(["cluster", str(table), "--out", str(study.folder / "cli"), "--clusters", "5"]) == 0

    # Five communities in three classes: the extra borders would move with any difference at all.
    labels = FluidClustering(5).fit_predict(sensor_table.drop(columns="kind")).tolist()
    for folder in ("results/fluid_trees", "cli"):
        assert pd.read_csv(study.folder / folder / "communities.csv").community.tolist() == labels
    later = pd.read_csv(study.folder / "results/assigned_later/communities.csv")
    assert later.community.tolist() == labels[::-1]
    (run,) = (run for run in study.runs() if run.info.run_name == "fluid_trees")
    assert run.data.metrics["ari"] == study.json("results/fluid_trees/metrics.json")["ari"]

    study.config["tables"]["trees"]["clusters"] = "auto"
    assert study.stale("results/fluid_trees") == {"cut", "communities"}
    del study.config["tables"]["trees"]["label"]
    assert "needs a `label`" in study.run("results/comparison_trees", fails=True)

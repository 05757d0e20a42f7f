import pandas as pd

from fluxplex import FluidClustering
from fluxplex.cli import main


def test_three_interfaces_agree_and_a_new_k_reruns_only_the_cut(study, sensor_table):
    sensor_table.to_csv(table := study.folder / "my trees;1.csv", index=False)
    study.config["tables"] = {"trees": {"file": table.name, "label": "kind", "clusters": 5}}
    study.run("results/fluid_trees")
    assert main(["cluster", str(table), "--out", str(study.folder / "cli"), "--clusters", "5"]) == 0

    # Five communities in three classes: the extra borders would move with any difference at all.
    labels = FluidClustering(5).fit_predict(sensor_table.drop(columns="kind")).tolist()
    for folder in ("results/fluid_trees", "cli"):
        assert pd.read_csv(study.folder / folder / "communities.csv").community.tolist() == labels
    (run,) = study.runs()
    assert run.data.metrics["ari"] == study.json("results/fluid_trees/metrics.json")["ari"]

    study.config["tables"]["trees"]["clusters"] = "auto"
    assert study.stale("results/fluid_trees") == {"cut"}
    del study.config["tables"]["trees"]["label"]
    assert "needs a `label`" in study.run("results/comparison_trees", fails=True)

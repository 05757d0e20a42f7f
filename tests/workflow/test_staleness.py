"""One real run of the rules for networks, clustering and the comparison, then what would rerun.

test_dag.py does the same for the super-diffusion rules.
"""

import numpy as np
import pytest

from fluxplex.fluid.examples import example_table
from fluxplex.workflow.tracking.entry import DESCRIPTION

NAMES = ["assigned_again", "comparison_iris", "fluid_iris", "improve_one", "network_example"]
TARGETS = [f"results/{name}" for name in NAMES]
COMPARED = {"compare_fluid", "comparison"}
CUT = {"cut", "communities", "assign"}


@pytest.fixture(scope="module")
def built(editable_study):
    study = editable_study
    example_table("iris").to_csv(study.folder / "iris.csv", index=False)
    study.config |= {
        "tables": {"iris": {"file": "iris.csv", "label": "label"}},
        "assignments": {"again": {"table": "iris", "file": "iris.csv"}},
        "improvements": {"one": {"network": "example", "add": 1}},
        "comparison": {"repeats": 1, "max_rows": 60, "scenarios": ["clean"]},
    }
    # The optional peers take a minute to compile, and are tested by themselves.
    optional = "umap", "evoc", "fast_hdbscan", "genieclust", "torch_geometric"
    hide = f"import sys; sys.modules.update(dict.fromkeys({optional}))"
    (study.root / "src/sitecustomize.py").write_text(hide)
    study.run(*TARGETS)
    return study


@pytest.mark.parametrize(
    ("file", "stale"),
    [
        (
            "report/style.py",
            {"analyze_network", "improve_network", "comparison", "communities", "assign"},
        ),
        ("multiplex/output/figure.py", {"analyze_network"}),
        ("comparison/figure.py", {"comparison"}),
        ("comparison/block_model.py", {"compare_peers", "comparison"}),
        ("fluid/cut.py", CUT | COMPARED),
        ("fluid/flow.py", {"flow"} | CUT | COMPARED),
        ("fluid/permeability.py", {"permeability", "flow"} | CUT | COMPARED),
    ],
)
def test_an_edit_reruns_no_earlier_stage(built, file, stale):
    with built.edited(file):
        assert built.stale(*TARGETS) == stale


def test_each_result_is_a_run_with_its_finding_its_data_and_its_true_duration(built):
    runs = {run.info.run_name: run for run in built.runs()}
    assert sorted(runs) == NAMES
    for name, run in runs.items():
        page = built.json(f"results/{name}/finding.json")
        assert run.data.tags[DESCRIPTION][:10] == page["finding"][:10] != ""
        assert set(page["captions"]) == {x.name for x in built.folder.glob(f"results/{name}/*.png")}
        assert run.inputs.dataset_inputs and run.data.tags["kind"]
    network = runs["network_example"].data
    assert (network.tags["verdict"], network.metrics["n_nodes"]) == ("faster", 20)

    peers = built.json("results/tables/iris/peers.json")["records"]["seconds"]
    info = runs["comparison_iris"].info
    assert (info.end_time - info.start_time) / 1000 > sum(peers) / 2


def test_mlflow_predicts_with_a_clustering(built, monkeypatch):
    (run,) = (run for run in built.runs() if run.info.run_name == "fluid_iris")
    from mlflow import pyfunc

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{built.folder}/mlflow.db")
    found = pyfunc.load_model(f"runs:/{run.info.run_id}/model").predict(example_table("iris"))
    table = built.folder / "results/assigned_again/communities.csv"
    assert (found == np.loadtxt(table, delimiter=",", skiprows=1, usecols=0)).all()

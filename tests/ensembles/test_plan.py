"""From the config's `ensembles` and a target's name to a data set, or to a refusal."""

import math
from pathlib import Path

import pytest
import yaml

from fluxplex import InputError
from fluxplex.ensembles.grid import grids_of
from fluxplex.ensembles.plan import Split
from fluxplex.ensembles.wording import axis_label

CONFIG = yaml.safe_load((Path(__file__).parents[2] / "config.yaml").read_text())
ER = "layers: [{generator: erdos_renyi}]"


def plan(name, entry=None):
    mine = {"mine": yaml.safe_load(entry)} if entry else {}
    return Split.of(CONFIG | {"ensembles": CONFIG["ensembles"] | mine}, name, "train")


def axes(split):
    return [axis_label(x, axis) for x in grids_of(split.settings).values() for axis in x.axes]


def test_a_shared_parameter_is_one_axis_for_any_number_of_layers():
    for name in ("n50_similar", "n50_l4_similar"):
        assert axes(plan(name)) == ["All layers: edge probability", "Overlap"]
        assert plan(name).n_samples == plan("n50").n_samples
    curve = plan("n50_mine", f"{{{ER}, p: 0.3, overlap: [0, 1]}}")
    assert (curve.n_bins, curve.n_samples) == (50, plan("n50").n_samples)
    ring = plan("n50_mine", "[{generator: watts_strogatz, sweep: 0.1, neighbours: [1, 9]}]")
    assert axes(ring) == [f"Layer {k}: neighbours on each side" for k in (1, 2)]


def test_a_coupling_changes_the_labels_and_not_the_samples():
    own = f"{{{ER}, p: [0, 1], coupling: 3}}"
    splits = [plan(f"n50_mine{suffix}", own) for suffix in ("", "_w0.5", "_w1e-3", "_winf")]
    assert all(split.settings == splits[0].settings for split in splits)
    assert [x.label_settings.get("coupling", math.inf) for x in splits] == [3, 0.5, 1e-3, math.inf]
    for name in ("n50_w0", "n50_coupled_w2"):
        with pytest.raises(InputError, match="takes a coupling above 0"):
            plan(name)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{p: 1}", "needs `layers`"),
        (f"{{{ER}, p: 0.5}}", "sweeps nothing"),
        (f"{{{ER}, p: [0, 2]}}", "within 0 and 1"),
        (f"{{{ER}, p: [1, 0]}}", "rising range"),
        (f"{{{ER}, p: {{log: [0, 1]}}}}", "with `log` be above 0"),
        (f"{{{ER}, p: [0, 1], coupling: 0}}", "`coupling` cannot be 0"),
        (f"{{{ER}, p: [0, 1], overlay: 1}}", "unknown key 'overlay'; the keys allowed are"),
        (f"{{{ER}, p: [0, 1], overlap: 1, degree_correlation: 1}}", "undoes overlap"),
        ("[{generator: erdos_renyi, p: 0.1, sweep: [0, 1]}]", "each once: p or sweep"),
        ("[{generator: erdos, p: [0, 1]}]", "there are erdos_renyi, "),
        ("{layers: [{generator: geometric, radius: [0, 1]}], directed: true}", "not geometric"),
        ("{mix: [er, all]}", "cannot mix 'all'"),
        ("{mix: [er, directed]}", "cannot mix directed"),
        ("[{generator: 'absent.py:ring', k: [0, 1]}]", "absent.py: no such file"),
        ("[{generator: 'own.py', k: [0, 1]}]", "name the function too"),
        ("[{generator: 'own.py:rings', k: [0, 1]}]", "own.py defines no rings"),
        ("[{generator: 'own.py:ring', q: [0, 1]}]", "each once: k, q"),
        ("[{generator: 'broken.py:ring', k: [0, 1]}]", "broken.py, line 2"),
    ],
)
def test_a_faulty_ensemble_is_refused_without_running_its_code(
    tmp_path, monkeypatch, entry, message
):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text("raise SystemExit\ndef ring(n, rng, k, q=0): ...")
    Path("broken.py").write_text("\ndef ring(n, rng")
    with pytest.raises(InputError, match=message):
        plan("n50_mine", entry)


def test_the_members_of_a_mix_need_as_many_axes():
    with pytest.raises(InputError, match=r"they sweep: er 3, ba 3.*similar 2"):
        plan("n50_l3_all")

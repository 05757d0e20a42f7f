"""The page of a classifier's result, or of its cross-validation."""

from collections.abc import Mapping
from typing import Any

from fluxplex.ensembles.wording import coupling_in_words, data_section, size_in_words
from fluxplex.report.page import Page, Section, Table

BASELINES = (
    "The baselines: majority gives the training set's commoner answer, edge_count is boosted trees "
    "on the layers' edge densities, and min_degree compares minimum degrees in place of λ₂. "
    "Balanced accuracy is the mean of the accuracies on the two classes."
)

_SCORES = {
    "auc": "Area under the ROC curve",
    "tpr": "Super-diffusive samples found (TPR)",
    "tnr": "Other samples found (TNR)",
    "ppv": "Right when it says yes (PPV)",
    "npv": "Right when it says no (NPV)",
    "calibration_error": "Expected calibration error",
    "ssim": "SSIM of the phase diagram",
    "mse": "MSE of the phase diagram",
}


def classifier_page(
    name: str,
    model: str,
    metrics: Mapping[str, Any],
    settings: Mapping[str, Any],
    captions: Mapping[str, str],
) -> Page:
    """`settings` are the result's: the model's, with its `data` and any `test_data`."""
    tested_on, (low, high) = (
        settings.get("test_data", settings["data"]),
        metrics["accuracy_interval"],
    )
    rule, rival = max(metrics["baselines"].items(), key=lambda pair: pair[1])
    standing = "ahead of" if low > rival else "behind" if high < rival else "level with"
    held_out = (
        f"samples held out in {len(metrics['folds'])} folds"
        if "folds" in metrics
        else "test samples"
    )
    finding = (
        f"{model} is right on {metrics['accuracy']:.2%} ({low:.2%} to {high:.2%}) of "
        f"{metrics['n_test']:,} {held_out} of {size_in_words(tested_on)}, labelled "
        f"{coupling_in_words(tested_on)}. That is {standing} the best baseline, {rule}, at "
        f"{rival:.2%}."
    )
    rows = [[model, percent(metrics["accuracy"]), percent(metrics["balanced_accuracy"])]]
    rows += [
        [key, percent(x), percent(metrics["baselines_balanced"][key])]
        for key, x in metrics["baselines"].items()
    ]
    scores = [
        [label, f"{metrics[key]:.4f}"] for key, label in _SCORES.items() if metrics[key] is not None
    ]
    recipe = ("architecture", "options", "epochs", "batch_size", "learning_rate", "l2", "seed")
    sections = [
        Section(
            "Beside the baselines", [Table(rows, "<>>", ["", "Accuracy", "Balanced"]), BASELINES]
        ),
        Section("By ensemble", _by_ensemble(metrics.get("ensembles", {}))),
        Section("By fold", _by_fold(metrics.get("folds", []))),
        Section("Scores", [Table(scores, "<>")]),
        Section(
            "The model",
            [Table([[key, str(settings[key])] for key in recipe if key in settings], "<<")],
        ),
        data_section("Training data", settings["data"]),
        *([data_section("Test data", tested_on)] if "test_data" in settings else []),
    ]
    return Page(
        name,
        finding,
        sections,
        captions,
        {"model": model, "architecture": settings["architecture"]},
    )


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.2%}"


def _by_ensemble(ensembles: Mapping[str, Mapping[str, Any]]) -> list[Table]:
    rules = ("edge_count", "min_degree")
    rows = [
        [name, f"{own['n_test']:,}"]
        + [percent(own[key]) for key in ("positive_share", "accuracy", "balanced_accuracy")]
        + [percent(own["baselines_balanced"][rule]) for rule in rules]
        for name, own in ensembles.items()
    ]
    header = ["", "Samples", "Positive", "Accuracy", "Balanced", *(f"{x}, balanced" for x in rules)]
    return [Table(rows, "<>>>>>>", header)] if rows else []


def _by_fold(folds: list[Mapping[str, Any]]) -> list[Table]:
    rows = [[str(k), percent(fold["accuracy"])] for k, fold in enumerate(folds)]
    return [Table(rows, "<>", ["Fold", "Accuracy"])] if rows else []

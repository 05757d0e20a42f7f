"""Labelled example tables: scikit-learn's bundled ones, and generated ones of several kinds."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn import datasets

from fluxplex.errors import InputError

Labelled = tuple[np.ndarray | pd.DataFrame, np.ndarray]


def example_table(name: str) -> pd.DataFrame:
    """The example's features, and its classes in a last column, `label`."""
    if name not in EXAMPLES:
        raise InputError(f"there is no example {name!r}; choose from {', '.join(EXAMPLES)}")
    features, classes = EXAMPLES[name](np.random.default_rng(0))
    if isinstance(features, np.ndarray):
        features = pd.DataFrame(features).add_prefix("x")
    return features.assign(label=classes)


def multimodal(rng: np.random.Generator) -> Labelled:
    """Six states seen by three sensors in different units, with gaps, spikes and dead channels."""
    classes = rng.choice(6, 900, p=[0.25, 0.2, 0.2, 0.15, 0.12, 0.08])
    state = 2.8 * rng.normal(size=(6, 6))[classes] + rng.normal(size=(900, 6))
    bands = np.exp(-((np.linspace(0, 2, 24) - np.arange(3)[:, None]) ** 2))
    sensors = {
        "spectrum": 1000 + 80 * state[:, :3] @ bands + rng.normal(0, 15, (900, 24)),
        "vibration": np.exp(0.15 * state[:, 2:5] @ rng.normal(size=(3, 10))),
        "climate": 20 + state[:, 4:] @ rng.normal(size=(2, 6)) + rng.normal(0, 0.3, (900, 6)),
        "dead": rng.normal(size=(900, 8)),
    }
    table = pd.concat(
        [pd.DataFrame(x).add_prefix(f"{name}_") for name, x in sensors.items()], axis=1
    )
    table += 8 * table.std().to_numpy() * (rng.random(table.shape) < 0.02)
    return table.mask(rng.random(table.shape) < 0.1), classes


def two_classes(rng: np.random.Generator) -> Labelled:
    """Two overlapping classes, 65 to 35, under three shared nuisance factors."""
    classes = (rng.random(800) < 0.35).astype(int)
    nuisance = rng.normal(size=(800, 3)) @ rng.normal(0, 0.6, (3, 10))
    return 1.5 * np.outer(classes, rng.normal(size=10)) + nuisance + rng.normal(
        size=(800, 10)
    ), classes


def ratings(rng: np.random.Generator) -> Labelled:
    """Three kinds of respondent answer six questions from 1 to 5; most rows repeat another."""
    classes = rng.choice(3, 900, p=[0.5, 0.3, 0.2])
    opinion = np.array([[1, 1, 2, 1, 1, 2], [4, 3, 2, 4, 2, 2], [3, 5, 4, 4, 4, 5]])
    spread = np.array([0.45, 0.7, 0.7])[classes, None]
    return np.clip(np.rint(rng.normal(opinion[classes], spread)), 1, 5), classes


def spreads(rng: np.random.Generator) -> Labelled:
    """Three touching classes in four features, the widest six times as wide as the tightest."""
    classes = rng.integers(3, size=900)
    centres = np.array([[0, 0, 0, 0], [2, 2, 1, 1], [5, 0, 4, -2]])
    return rng.normal(centres[classes], np.array([0.4, 1.0, 2.4])[classes, None]), classes


def stretched(rng: np.random.Generator) -> Labelled:
    """Four long, parallel classes in three features."""
    classes = rng.integers(4, size=800)
    centres = np.array([[0, 0, 0], [1, 4.5, 0], [-1, 0, 4.5], [0, 4.5, 4.5]])
    rotation = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return rng.normal(centres[classes], [5, 1, 1]) @ rotation, classes


def _bundled(load: Callable[..., Labelled]) -> Callable[[np.random.Generator], Labelled]:
    return lambda _: load(return_X_y=True, as_frame=True)


EXAMPLES: dict[str, Callable[[np.random.Generator], Labelled]] = {
    "digits": _bundled(datasets.load_digits),
    "multimodal": multimodal,
    "iris": _bundled(datasets.load_iris),
    "breast_cancer": _bundled(datasets.load_breast_cancer),
    "two_classes": two_classes,
    "ratings": ratings,
    "spreads": spreads,
    "stretched": stretched,
    "rings": lambda _: datasets.make_circles(800, noise=0.07, factor=0.5, random_state=0),
    "moons": lambda _: datasets.make_moons(800, noise=0.09, random_state=0),
}

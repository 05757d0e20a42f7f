"""Random labelled tables of many kinds, on which the merit of a cut is fitted."""

import numpy as np
from scipy.signal import lfilter
from scipy.spatial.distance import pdist

Labelled = tuple[np.ndarray, np.ndarray]


def _classes(rng: np.random.Generator, k: int, rows: int) -> np.ndarray:
    shares = rng.dirichlet(np.full(k, rng.choice([1.5, 5, 50])))
    least = min(12, rows // k)
    return np.repeat(np.arange(k), least + rng.multinomial(rows - least * k, shares))


def _centres(rng: np.random.Generator, k: int, d: int) -> np.ndarray:
    """Spread out, the closest two at a distance of 1."""
    pool = rng.uniform(size=(rng.choice([2, 6]) * k, d))
    chosen = [pool[0]]
    while len(chosen) < k:
        chosen.append(pool[np.linalg.norm(pool[:, None] - chosen, axis=2).min(axis=1).argmax()])
    distances = np.linalg.norm(np.array(chosen)[:, None] - chosen, axis=2)
    return np.array(chosen) / distances[distances > 0].min()


def blobs(rng: np.random.Generator, k: int = 0, rows: int = 0, gap: float = 0) -> Labelled:
    """Round or stretched, of like or unlike spread, with light or heavy tails."""
    k, d = k or rng.choice([2, 2, 3, 3, 4, 5, 6, 8, 12]), rng.choice([2, 2, 3, 4, 6, 10, 20])
    classes = _classes(rng, k, rows or max(25 * k, rng.choice([150, 400, 900])))
    size = len(classes), d
    noise = rng.standard_t(5, size) / 1.2 if rng.random() < 0.25 else rng.normal(size=size)
    shapes = np.eye(d) + rng.choice([0, 0, 0.7]) * rng.normal(size=(k, d, d)) / d**0.5
    shapes *= np.exp(rng.choice([0, 0.4]) * rng.normal(size=(k, 1, 1)))
    cells = (gap or rng.uniform(3.2, 7)) * _centres(rng, k, d)[classes]
    cells += np.einsum("ri,rij->rj", noise, shapes[classes])
    if rng.random() < 0.3:  # seen through more sensors
        cells = cells @ rng.normal(size=(d, 2 * d)) + rng.normal(0, 0.3, (len(cells), 2 * d))
    return cells, classes


def overlapping(rng: np.random.Generator) -> Labelled:
    """Classes of unlike shape with no valley between them, as the land covers of a scene."""
    k, d = rng.choice([2, 3, 4, 6]), rng.choice([4, 6, 8])
    classes = _classes(rng, k, rng.choice([800, 2000]))
    shapes = rng.normal(size=(k, d, d)) * np.exp(0.5 * rng.normal(size=(k, 1, 1))) / d**0.5
    noise = np.einsum("ri,rij->rj", rng.normal(size=(len(classes), d)), shapes[classes])
    return rng.uniform(1.2, 2.5) * _centres(rng, k, d)[classes] + noise, classes


def uneven(rng: np.random.Generator) -> Labelled:
    """Round classes at random places, so that two may be far closer than the others."""
    k, d = rng.choice([3, 3, 4, 5, 7]), rng.choice([2, 3, 4, 7, 12])
    classes = _classes(rng, k, k * rng.choice([25, 40, 80]))
    centres = rng.normal(size=(k, d))
    centres[1] = centres[0] + rng.uniform(0.25, 1) * (centres[1] - centres[0])
    return rng.normal(centres[classes] * rng.uniform(4, 12) / pdist(centres).min()), classes


def tiny(rng: np.random.Generator) -> Labelled:
    k = rng.choice([2, 2, 3, 4])
    return blobs(rng, k, k * rng.integers(6, 20), rng.uniform(7, 30))


def many(rng: np.random.Generator) -> Labelled:
    k = rng.integers(15, 60)
    return blobs(rng, k, k * rng.integers(20, 40), rng.uniform(5, 10))


def small_classes(rng: np.random.Generator) -> Labelled:
    """One or two classes of a few dozen rows at most, far from the others."""
    cells, classes = blobs(rng, rng.choice([2, 3]), 800, rng.uniform(5, 9))
    if rng.random() < 0.4:
        cells, classes = cells[classes == 0], classes[classes == 0]
    spread = cells.std(axis=0)
    for _ in range(rng.choice([1, 1, 2])):
        own = rng.permutation(np.flatnonzero(classes == 0))[: rng.integers(10, 40)]
        shifted = rng.permutation(cells.shape[1])[: rng.choice([1, 1, 3, 20])]
        extra = cells[own] + 0.2 * cells[own].std(axis=0) * rng.normal(size=cells[own].shape)
        extra[:, shifted] += rng.choice([-1, 1]) * rng.uniform(10, 30) * spread[shifted]
        cells, classes = (
            np.vstack([cells, extra]),
            np.append(classes, [classes.max() + 1] * len(own)),
        )
    return cells, classes


def curves(rng: np.random.Generator) -> Labelled:
    """Rings, arcs, spirals or waves, some among scattered rows of no class."""
    k, kind = rng.choice([2, 2, 3, 4]), rng.integers(4)
    classes = rng.integers(k, size=rng.choice([200, 300]) * k)
    t = rng.random(len(classes))
    if kind == 0:
        z = (classes + rng.choice([0, 0.7])) * np.exp(2j * np.pi * t)
    elif kind == 1:
        z = 2 * classes + 2 * np.exp(1j * np.pi * (t + classes)) + 1j * (classes % 2)
        z += 2 * (classes > 1) * (1 - 2j)
    elif kind == 2:
        z = k * (0.5 + t**0.7) * np.exp(2j * np.pi * (t**0.7 + classes / k))
    else:
        z = rng.uniform(3, 6) * t + 1j * (1.3 * classes + 0.6 * np.sin(rng.uniform(3, 8) * t))
    cells = rng.normal(np.column_stack([z.real, z.imag]), rng.uniform(0.04, 0.17))
    if rng.random() < 0.3:
        scattered = rng.uniform(cells.min(axis=0), cells.max(axis=0), (len(cells) // 20, 2))
        cells, classes = np.vstack([cells, scattered]), np.append(classes, [-1] * len(scattered))
    if rng.random() < 0.25:
        cells = rng.normal(cells @ np.linalg.qr(rng.normal(size=(5, 2)))[0].T, 0.03)
    return cells, classes


def answers(rng: np.random.Generator) -> Labelled:
    """Ratings, counts or yes and no, independent within each class."""
    k, kind = rng.choice([2, 3, 3, 4, 5]), rng.integers(3)
    classes = _classes(rng, k, rng.choice([300, 800]))
    typical = rng.random((k, rng.choice([12, 20, 30] if kind == 2 else [4, 6, 10])))[classes]
    if kind == 0:
        return np.clip(np.rint(rng.normal(0.5 + 5 * typical, 0.65)), 1, 5), classes
    if kind == 1:
        return 1.0 * rng.poisson(0.5 + 18 * typical**2), classes
    return 1.0 * (rng.random(typical.shape) < np.where(typical > 0.5, 0.87, 0.13)), classes


def logs(rng: np.random.Generator) -> Labelled:
    """States that last and recur, in sensors that lag and drift. The rows are in time order."""
    k, d = rng.choice([2, 2, 3, 4]), rng.choice([4, 6, 8])
    visits = np.concatenate([rng.permutation(k) for _ in range(rng.integers(2, 7))])
    classes = np.repeat(visits, 1 + rng.multinomial(4000, rng.dirichlet(np.full(len(visits), 4))))
    levels = rng.uniform(5, 9) * _centres(rng, k, d)[classes]
    drift = lfilter([0.07], [1, -0.9975], rng.normal(size=levels.shape), axis=0)
    lagged = lfilter([0.2], [1, -0.8], levels - levels[0], axis=0)
    return lagged + drift + rng.normal(0, 0.03, levels.shape), classes


KINDS = {
    blobs: 80,
    uneven: 70,
    overlapping: 20,
    tiny: 25,
    many: 14,
    small_classes: 30,
    curves: 45,
    answers: 30,
    logs: 20,
}

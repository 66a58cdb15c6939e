"""K-harmonic means (Zhang, 2000): every household pulls on every centre, the ill-served most."""

import numpy as np

from povspec.plugin import Floats
from povspec_methods.partition import Partition, Patterns, spread_start


def harmonic_means(p: Patterns, centres: Floats, power: float) -> Partition:
    """Minimises the mean of k / sum(1 / distance^power) from these centres.

    Zhang's step can overshoot at powers above two, so it is halved when it does, and lengthened
    while it helps.
    """
    squares = np.sum(p.x**2, axis=1)

    def at(centres: Floats) -> tuple[float, Floats, Floats]:
        apart = (squares - 2 * centres @ p.x.T + np.sum(centres**2, axis=1)[:, None]).clip(
            min=1e-12
        )
        nearest = apart.min(axis=0)
        near = nearest / apart
        raised = near ** (power / 2)
        total = raised.sum(axis=0)
        cost = p.w * nearest ** (power / 2) / total
        pull = raised * near * (cost / nearest / total)
        aim = pull @ p.x / pull.sum(axis=1, keepdims=True).clip(min=1e-300)
        return float(len(centres) * cost.sum()), aim, apart

    (cost, aim, apart), pace = at(centres), 1.0
    for _ in range(500):
        moved = centres + pace * (aim - centres)
        after = at(moved)
        if after[0] > cost and pace > 1e-3:
            pace /= 2
            continue
        settled = np.abs(aim - centres).max() < 1e-4
        centres, (cost, aim, apart), pace = moved, after, pace * 1.1
        if settled:
            break
    return Partition(centres, np.argmin(apart, axis=0), cost)


def best_harmonic(p: Patterns, k: int, power: float, starts: int, seed: int) -> Partition:
    rng = np.random.default_rng([seed, k])
    tries = (harmonic_means(p, spread_start(p, k, "l2", rng), power) for _ in range(starts))
    return min(tries, key=lambda partition: float(f"{partition.cost:.6g}"))

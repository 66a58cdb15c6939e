"""Whether the groups differ, and whether they would be found again."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.special import kolmogorov

import povspec.plugin as pp
from povspec_methods.clusters.partition import Patterns

_DIRECTIONS = 50
_RESAMPLES = 20


def ks_distance(values: pp.Floats, one: pp.Floats, other: pp.Floats) -> float:
    """Between two weightings of the same values."""
    at = np.unique(values, return_inverse=True)[1]
    return float(np.abs(np.cumsum(np.bincount(at, one / one.sum() - other / other.sum()))).max())


def projection_test(x: pp.Floats, w: pp.Floats, member: pp.Ints, seed: int) -> pp.Table:
    """Cuesta-Albertos, Fraiman and Ransford (2006), with Bonferroni's correction."""
    directions = np.random.default_rng(seed).standard_normal((_DIRECTIONS, x.shape[1]))
    rows: list[list[pp.Cell]] = []
    for a, b in combinations(np.unique(member), 2):
        if a > 0:
            break
        both = (member == a) | (member == b)
        one, other = (w[both] * (member[both] == k) for k in (a, b))
        largest = max(ks_distance(x[both] @ direction, one, other) for direction in directions)
        size = 1 / sum(own @ own / own.sum() ** 2 for own in (one, other))
        p = min(_DIRECTIONS * kolmogorov(np.sqrt(size) * largest), 1.0)
        rows.append([f"1 and {b + 1}", largest, "under 0.001" if p < 0.001 else float(p)])
    note = (
        f"The largest distance on {_DIRECTIONS} random directions. The classes were built to "
        "differ, so a small p-value appears even in data with no groups. It shows that the "
        "classes are unlike, not that they are real; stability, below, tests the grouping."
    )
    return pp.Table("Kolmogorov-Smirnov test", ["Classes", "Distance", "p"], rows, note)


def stability(
    m: pp.Matrix, x: pp.Floats, member: pp.Ints, refit: Callable[[Patterns], pp.Ints | None]
) -> pp.Table:
    """Clusters each bootstrap replicate afresh.

    `refit` gives the class of every household, or None if the replicate has no such partition.
    """
    k = int(member.max()) + 1
    overlaps, agreement = [], []
    for w in pp.replicate_weights(m, _RESAMPLES):
        refitted = refit(Patterns.of(x[w > 0], w[w > 0]))
        if refitted is not None:
            table = pp.matched(member, refitted, m.w, k)
            overlaps.append(
                np.diag(table) / (table.sum(axis=0) + table.sum(axis=1) - np.diag(table))
            )
            agreement.append(np.trace(table))
    shares = (
        100 * np.column_stack([overlaps, agreement]) if agreement else np.full((1, k + 1), np.nan)
    )
    names = [*(f"Class {at + 1}: overlap" for at in range(k)), "All: households in the same class"]
    rows: list[list[pp.Cell]] = [
        [name, pp.Figure(own.mean()), pp.Figure(own.min())]
        for name, own in zip(names, shares.T, strict=True)
    ]
    note = (
        f"Over {len(agreement)} resamples of clusters. Overlap is Jaccard's: those in the class "
        "both times, over those in it either time. Above 85 is stable; under 60, the class is "
        "not reliable."
    )
    return pp.Table("Stability under resampling", ["", "Mean (%)", "Worst (%)"], rows, note)

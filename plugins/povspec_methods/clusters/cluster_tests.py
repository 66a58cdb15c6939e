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
    """The Kolmogorov-Smirnov distance, max |F - G|, between two weightings of `values`."""
    ranks = np.unique(values, return_inverse=True)[1]
    return float(np.abs(np.cumsum(np.bincount(ranks, one / one.sum() - other / other.sum()))).max())


def projection_test(x: pp.Floats, w: pp.Floats, member: pp.Ints, seed: int) -> pp.Table:
    """Tests class 1 against each other class, by Kolmogorov-Smirnov on random projections.

    The test is that of Cuesta-Albertos, Fraiman and Ransford (2006). The p-value has Bonferroni's
    correction for the number of directions, and each class has Kish's effective size.
    """
    directions = np.random.default_rng(seed).standard_normal((_DIRECTIONS, x.shape[1]))
    rows: list[list[pp.Cell]] = []
    for a, b in combinations(np.unique(member), 2):
        if a > 0:
            break
        both = (member == a) | (member == b)
        one, other = (w[both] * (member[both] == k) for k in (a, b))
        largest = max(ks_distance(values, one, other) for values in directions @ x[both].T)
        effective_size = 1 / sum(weights @ weights / weights.sum() ** 2 for weights in (one, other))
        p = min(_DIRECTIONS * kolmogorov(np.sqrt(effective_size) * largest), 1.0)
        pair = pp.phrase("1 and {other}", other=int(b) + 1)
        rows.append([pair, largest, pp.phrase("under 0.001") if p < 0.001 else float(p)])
    note = pp.phrase(
        "The largest distance on {directions} random directions. The classes were built to "
        "differ, so a small p-value appears even in data with no groups. It shows that the "
        "classes are unlike, not that they are real; stability, below, tests the grouping.",
        directions=_DIRECTIONS,
    )
    header = [pp.phrase("Classes"), pp.phrase("Distance"), "p"]
    return pp.Table(pp.phrase("Kolmogorov-Smirnov test"), header, rows, note)


def stability(
    m: pp.Matrix, patterns: Patterns, member: pp.Ints, refit: Callable[[Patterns], pp.Ints | None]
) -> pp.Table:
    """Each class's Jaccard overlap with itself in bootstrap replicates (Hennig, 2007).

    `refit` clusters a replicate afresh. It gives the class of every household, or None if the
    replicate has no such partition.
    """
    k = int(member.max()) + 1
    overlaps = []
    agreement = []
    for w in pp.replicate_weights(m, _RESAMPLES):
        refitted = refit(patterns.reweighted(w))
        if refitted is not None:
            table = pp.matched(member, refitted, m.w, k)
            overlaps.append(
                np.diag(table) / (table.sum(axis=0) + table.sum(axis=1) - np.diag(table))
            )
            agreement.append(np.trace(table))
    shares = (
        100 * np.column_stack([overlaps, agreement]) if agreement else np.full((1, k + 1), np.nan)
    )
    names = [pp.phrase("Class {number}: overlap", number=j + 1) for j in range(k)]
    names.append(pp.phrase("All: households in the same class"))
    rows: list[list[pp.Cell]] = [
        [name, pp.Figure(share.mean()), pp.Figure(share.min())]
        for name, share in zip(names, shares.T, strict=True)
    ]
    note = pp.phrase(
        "Over {resamples} resamples of clusters. Overlap is Jaccard's: those in the class "
        "both times, over those in it either time. Above 85 is stable; under 60, the class is "
        "not reliable.",
        resamples=len(agreement),
    )
    header = ["", pp.phrase("Mean (%)"), pp.phrase("Worst (%)")]
    return pp.Table(pp.phrase("Stability under resampling"), header, rows, note)

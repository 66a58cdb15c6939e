"""Weighted statistics. Whole-number weights give what repeated rows would."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Floats, Ints
from povspec.sorting import dense_ranks, starts_of_runs, totals_by_value


def quantile(values: Floats, weights: Floats, share: float | Floats) -> Floats:
    """The value at which the weight reaches `share`; midway, where it does so between two."""
    values, _, tied = totals_by_value(values[weights > 0], weights[weights > 0])
    reached = np.cumsum(tied)
    reached /= reached[-1]
    last = len(values) - 1
    below = np.searchsorted(reached, np.asarray(share) - 1e-11).clip(max=last)
    above = np.searchsorted(reached, np.asarray(share) + 1e-11).clip(max=last)
    return np.asarray((values[below] + values[above]) / 2)


def mean(values: Floats, weights: Floats) -> float:
    """The weighted mean of the values that are not missing; NaN if there are none."""
    missing = np.isnan(values)
    if missing.any():
        values, weights = values[~missing], weights[~missing]
    weight = weights.sum()
    return float(weights @ values / weight) if weight > 0 else np.nan


def midranks(values: Floats, weights: Floats) -> Floats:
    """The share of weight below each value, plus half of the share tied with it."""
    rank = dense_ranks(values)
    tied = np.bincount(rank, weights)
    return ((np.cumsum(tied) - tied / 2) / tied.sum())[rank]


def correlation(one: Floats, other: Floats, weights: Floats) -> float:
    """Pearson's weighted correlation over complete pairs; 0 where either is constant.

    With x and y centred on their weighted means, it is sum(w x y) / sqrt(sum(w x^2) sum(w y^2)).
    """
    complete = ~np.isnan(one) & ~np.isnan(other) & (weights > 0)
    rows = slice(None) if complete.all() else complete
    one, other, w = one[rows], other[rows], weights[rows]
    if not w.sum() > 0 or not np.ptp(one) or not np.ptp(other):
        return 0.0
    x, y = one - mean(one, w), other - mean(other, w)
    return float(w @ (x * y) / np.sqrt((w @ x**2) * (w @ y**2)))


def rank_correlation(one: Floats, other: Floats, weights: Floats) -> float:
    """Spearman's weighted correlation over complete pairs: Pearson's of the `midranks`."""
    complete = ~np.isnan(one) & ~np.isnan(other)
    one, other, weights = one[complete], other[complete], weights[complete]
    if not weights.sum():
        return 0.0
    return correlation(midranks(one, weights), midranks(other, weights), weights)


def quantile_groups(values: Floats, weights: Floats, groups: int) -> Floats:
    """Each value's quantile group from 1; equal values stay together."""
    return np.minimum(np.floor(midranks(values, weights) * groups + 1e-9), groups - 1) + 1


def quantile_spans(values: Floats, weights: Floats, groups: int) -> list[range]:
    """The quantile groups from 1, with those that one tied value fills joined in one range.

    A value fills a group if it holds the group's middle.
    """
    middles = quantile(values, weights, (np.arange(groups) + 0.5) / groups - 1e-9)
    firsts = (np.flatnonzero(starts_of_runs(middles)) + 1).tolist()
    return [range(first, after) for first, after in pairwise([*firsts, groups + 1])]


def joint_totals(
    codes: Sequence[Ints], shape: Sequence[int], weights: Floats | None
) -> NDArray[Any]:
    """The weight of each combination of codes, which count from 0. Without weights, the rows."""
    cell = codes[0].astype(np.intp)
    for code, size in zip(codes[1:], shape[1:], strict=True):
        cell *= size
        cell += code
    return np.bincount(cell, weights, prod(shape)).reshape(shape)

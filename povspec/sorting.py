"""The distinct values of an array, and totals for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Flags, Floats, Ints


def starts_of_runs(ordered: NDArray[Any]) -> Flags:
    """Whether each value of a sorted array is the first of its kind."""
    starts = np.ones(len(ordered), bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def totals_by_value(values: Floats, *amounts: Floats) -> tuple[NDArray[Any], ...]:
    """The distinct values in ascending order, the count of each, and each amount's totals."""
    if len(values) and not any(map(np.ptp, amounts)):  # equal amounts need no reordering
        values = np.sort(values)
    else:
        order = np.argsort(values)
        values = values[order]
        amounts = tuple(amount[order] for amount in amounts)
    starts = np.flatnonzero(starts_of_runs(values))
    totals = (np.add.reduceat(amount, starts) for amount in amounts)
    return values[starts], np.diff(starts, append=len(values)), *totals


def dense_ranks(keys: NDArray[Any]) -> Ints:
    """The keys renumbered from 0 without gaps, in the same order."""
    return np.unique(keys, return_inverse=True)[1]

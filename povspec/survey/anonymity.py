"""Whether a statistic of some values would describe a household or two, not a group."""

import math
from collections import Counter
from collections.abc import Iterable

import numpy as np

from povspec.arrays import Floats, row_blocks
from povspec.limits import DOMINANT_SHARE, FEWEST_HOUSEHOLDS
from povspec.survey import weighted


def enough_differ(chunks: Iterable[Floats], fewest: int = FEWEST_HOUSEHOLDS) -> bool:
    """Whether at least `fewest` values differ from the commonest one. NaN is not counted.

    It reads no more chunks than it needs.
    """
    households = Counter[float]()
    for values in chunks:
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        households.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
        if households.total() - max(households.values(), default=0) >= fewest:
            return True
    return False


def has_anonymous_mean(values: Floats) -> bool:
    """Whether enough households differ from the rest, or else enough agree and none differs."""
    if enough_differ(values[rows] for rows in row_blocks(len(values), 100)):
        return True
    answered = values[~np.isnan(values)]
    return len(answered) >= FEWEST_HOUSEHOLDS and not np.ptp(answered)


def is_dominated(values: Floats, weights: Floats) -> bool:
    """Whether one household holds nearly all the weighted variance. NaN is not counted."""
    answered = ~np.isnan(values) & (weights > 0)
    values, weights = values[answered], weights[answered]
    if not len(values) or not np.ptp(values):
        return False
    deviations = (values - weighted.mean(values, weights)) / np.ptp(values)
    squares = weights / weights.max() * deviations**2
    return bool(squares.max() > DOMINANT_SHARE * squares.sum())


def can_show_mean(values: Floats, weights: Floats) -> bool:
    """Whether the mean of an amount rests neither on one or two holders nor on one outlier."""
    return has_anonymous_mean(values) and not is_dominated(values, weights)


def anonymous_median(values: Floats, weights: Floats) -> float:
    """The weighted median, to the second significant digit of the mean deviation from it.

    A median is some household's own amount. This moves it by at most a twentieth of the deviation.
    """
    median = float(weighted.quantile(values, weights, 0.5))
    deviation = weighted.mean(np.abs(values - median), weights)
    return round(median, 1 - math.floor(math.log10(deviation) + 1e-9)) if deviation else median

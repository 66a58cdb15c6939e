"""Cuts a number into a few bands with readable edges."""

import math

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.sorting import totals_by_value
from povspec.survey import weighted

SHARES = np.array([0.04, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 0.96])
_THINNEST = 0.01


def band_edges(
    values: Floats, weights: Floats, fewest: int = FEWEST_HOUSEHOLDS
) -> tuple[float, ...]:
    """Round numbers near the weighted quantiles at `SHARES`. Each is the first value of its band.

    Every band holds at least 1% of the weight and `fewest` households. `values` has no blanks.
    """
    distinct, households, weights = totals_by_value(values, weights)
    share_below = np.concatenate([[0], np.cumsum(weights)]) / weights.sum()
    quantiles = np.searchsorted(distinct, weighted.quantile(distinct, weights, SHARES))
    # A heap, such as "none", is set apart from both its neighbours.
    heaps = quantiles[share_below[quantiles + 1] - share_below[quantiles] > 0.1]
    starts = {*(quantiles + 1), *heaps} - {0, len(distinct)}
    whole = bool((distinct == np.floor(distinct)).all())
    spread = float(np.ptp(distinct[quantiles])) or float(np.ptp(distinct))
    candidates = {
        _round(distinct[start - 1], distinct[start], spread, whole) for start in sorted(starts)
    }
    edges: list[float] = []
    reached = 0.0
    for edge in sorted(candidates):
        share = share_below[np.searchsorted(distinct, edge)]
        if share - reached >= _THINNEST - 1e-12 and 1 - share >= _THINNEST - 1e-12:
            edges.append(edge)
            reached = share
    return without_thin_bands(edges, distinct, households, fewest)


def without_thin_bands(
    edges: list[float], distinct: Floats, households: Ints, fewest: int = FEWEST_HOUSEHOLDS
) -> tuple[float, ...]:
    """The edges that leave enough households in every band for none to stand out.

    `distinct` has the different values in order, and `households` how many gave each.
    """
    running = np.append(0, np.cumsum(households))
    kept = []
    reached = 0
    for edge in edges:
        below = running[np.searchsorted(distinct, edge)]
        if min(below - reached, running[-1] - below) >= fewest:
            kept.append(edge)
            reached = below
    return tuple(kept)


def _round(lower: float, upper: float, spread: float, whole: bool) -> float:
    """A round number that parts `lower` from `upper`, or nearly."""
    size = min(abs(upper), spread) or spread
    digits = 1 - math.floor(math.log10(size))
    digits = min(digits, 0) if whole else digits
    step = 10.0**-digits
    edge = math.floor(upper / step + 1e-9) * step
    return float(round(edge if edge > lower else edge + step, digits))

"""95% intervals from a standard error and the sample behind it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from povspec.survey.variance import Sample

NORMAL = 1.96  # standard errors in the margin, where the sample is large
NO_SPREAD = 1e-12  # a smaller standard error of a share is rounding error


@dataclass(frozen=True, eq=False)
class Limits:
    """An estimate and its interval, whose ends are NaN if it has none. Numbers or arrays."""

    estimate: Any
    low: Any
    high: Any

    def __mul__(self, factor: float) -> "Limits":
        return Limits(factor * self.estimate, factor * self.low, factor * self.high)

    def __sub__(self, other: "Limits") -> "Limits":
        """The difference of independent estimates (Newcombe 1998, Statistics in Medicine 17)."""
        change = self.estimate - other.estimate
        below = np.hypot(self.estimate - self.low, other.high - other.estimate)
        above = np.hypot(self.high - self.estimate, other.estimate - other.low)
        return Limits(change, change - below, change + above)


def symmetric(estimate: Any, margin: Any) -> Limits:
    """The estimate, give or take the margin."""
    return Limits(estimate, estimate - margin, estimate + margin)


def wilson(share: Any, margin: Any) -> Limits:
    """Wilson's score interval, in place of a share give or take the margin.

    It holds each p with (share - p)^2 <= margin^2 * p (1 - p) / (share (1 - share)), so it stays
    between 0 and 1 and leans away from them (Kott and Carr 1997, Journal of Official Statistics).
    """
    share = np.clip(share, 0, 1)
    spread = np.maximum(share * (1 - share), NO_SPREAD)
    k = margin**2 / spread  # z^2 / n in the textbook's formula
    centre, half = share + k / 2, np.sqrt(k * share * (1 - share) + k**2 / 4)
    low, high = (centre - half) / (1 + k), (centre + half) / (1 + k)
    return Limits(share, np.clip(low, 0, share), np.clip(high, share, 1))


def share_limits(share: Any, se: Any, sample: Sample, binary: bool = False) -> Limits:
    """Wilson's interval for a share from 0 to 1, on the sample's own degrees of freedom.

    A share of 0 or 1, or one that is the same in every cluster, shows no spread. Its households
    then count as independent draws. The mean of a `binary` answer never gets a narrower interval
    than a simple random sample's. Both follow Korn and Graubard (1998, Survey Methodology 24).
    """
    spread = np.maximum(share * (1 - share), NO_SPREAD)
    simple_se = np.sqrt(spread / np.maximum(sample.households, 1))
    no_spread = (se <= NO_SPREAD) | ((spread == NO_SPREAD) & ~np.isnan(se))
    margin = sample.multiplier * np.where(no_spread, simple_se, se)
    return wilson(share, np.maximum(margin, NORMAL * simple_se) if binary else margin)

"""Rao-Wu replicate weights, shared by every model so that their differences are paired."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from povspec.arrays import Floats, Ints, Rows
from povspec.exhibits import Figure
from povspec.survey import variance
from povspec.survey.design import Design
from povspec.survey.intervals import NO_SPREAD, Limits, share_limits, symmetric
from povspec.survey.replicates import rao_wu_factors

PERCENT, UNBOUNDED = (0.0, 100.0), (-np.inf, np.inf)
_LARGE_SAMPLE = variance.Sample(np.inf, np.inf, degrees=np.inf, variance_ratio=1.0)


@dataclass(frozen=True, eq=False)
class Replicates:
    """Bootstrap replicates of a survey design, as factors that multiply the weights."""

    unit: Ints  # of each household: its cluster, or a random group of clusters
    factors: Floats  # units by replicates; the first replicate is the sample itself
    stratum: Ints  # of each unit

    def take(self, rows: Rows) -> "Replicates":
        """The same replicates, for a subset of the households."""
        return replace(self, unit=self.unit[rows])

    def totals(self, values: Floats, cell: Ints | None = None, cells: int = 1) -> Floats:
        """The total of `values` in each cell (rows) and each replicate (columns).

        Args:
            values: One for each household, already multiplied by its weight.
            cell: Each household's cell, from 0. By default all are in one.
            cells: The number of cells.
        """
        if cell is None:
            cell = np.zeros(len(values), int)
        units = len(self.factors)
        if len(values) > cells * units:
            by_unit = np.bincount(cell.astype(int) * units + self.unit, values, cells * units)
            return by_unit.reshape(cells, units) @ self.factors
        # Taken unit by unit, each row of factors is read from memory only once.
        return sparse.csc_array((values, (cell, self.unit)), (cells, units)) @ self.factors

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """The weighted mean, then its replicates."""
        return ratio(self.totals(weights * values)[0], self.totals(weights)[0])

    def sample(self, weights: Floats) -> variance.Sample:
        """The sample size and degrees of freedom of a mean with these weights.

        Households of weight 0 are not counted.
        """
        units = len(self.stratum)
        households = np.bincount(self.unit, weights > 0, units).astype(float)
        weight = np.bincount(self.unit, weights, units).astype(float)
        terms = variance.cluster_terms(households, weight / (weight.max() or 1), np.zeros(units))
        sums = np.array([np.bincount(self.stratum, term) for term in terms.T], float).T
        sizes = np.bincount(self.stratum)
        sample = variance.group_means(sums, np.zeros_like(sizes), sizes, 1).sample
        return variance.Sample(
            sample.households[0],
            sample.clusters[0],
            degrees=sample.degrees[0],
            variance_ratio=sample.variance_ratio[0],
        )


def ratio(numerator: Floats, denominator: Floats) -> Floats:
    """A ratio of totals, then its linearised replicates; all NaN where the denominator is 0.

    Each replicate is R + (Y* - R X*) / X (Binder, Kovacevic and Roberts 2004).
    Unlike Y* / X*, these have the variance of linearisation however few the clusters are.
    """
    if not denominator[0] > 0:
        return np.full(len(denominator), np.nan)
    estimate = numerator[0] / denominator[0]
    replicates = estimate + (numerator[1:] - estimate * denominator[1:]) / denominator[0]
    return np.append(estimate, replicates)


def rao_wu(design: Design, count: int, seed: int) -> Replicates:
    """`count` replicates by the rescaling bootstrap (Rao and Wu 1988); none for one cluster."""
    return Replicates(*rao_wu_factors(design, count, seed))


@dataclass(frozen=True, eq=False)
class Interval:
    """An estimate with its replicates, and a 95% interval on its sample's degrees of freedom.

    Percentiles of the replicates would be far too narrow where clusters are few.
    """

    draws: Floats  # the estimate, then each replicate
    sample: variance.Sample = _LARGE_SAMPLE
    bounds: tuple[float, float] = UNBOUNDED  # the least and greatest values possible

    @property
    def estimate(self) -> float:
        """The value in the full sample."""
        return float(self.draws[0])

    @property
    def se(self) -> float:
        """The standard error: the root mean square of each replicate less the estimate."""
        replicates = self.draws[1:][np.isfinite(self.draws[1:])]
        if len(replicates) < 2 or np.isnan(self.sample.degrees):
            return np.nan
        return float(np.sqrt(np.mean((replicates - self.estimate) ** 2)))

    @property
    def low(self) -> float:
        """The lower 95% confidence limit, within the bounds."""
        return float(np.maximum(self._limits.low, self.bounds[0]))

    @property
    def high(self) -> float:
        """The upper 95% confidence limit, within the bounds."""
        return float(np.minimum(self._limits.high, self.bounds[1]))

    @cached_property
    def _limits(self) -> Limits:
        """Wilson's for a share, and Student's for any other figure."""
        least, most = self.bounds
        if least == 0 and np.isfinite(most):
            return share_limits(self.estimate / most, self.se / most, self.sample) * most
        if self.se <= 100 * NO_SPREAD and self.bounds != UNBOUNDED:
            # No household was misjudged in this way, which is a share of zero.
            return symmetric(self.estimate, 100 * share_limits(0.0, 0.0, self.sample).high)
        return symmetric(self.estimate, self.sample.multiplier * self.se)

    def __sub__(self, other: "Interval") -> "Interval":
        """The paired difference, on the weaker of the two samples."""
        samples = (self.sample, other.sample)
        weaker = samples[np.argmax([sample.multiplier for sample in samples])]
        return Interval(self.draws - other.draws, weaker)

    def figure(self, digits: int = 1) -> Figure:
        """The estimate and its limits as a table's cell, with this many decimals."""
        return Figure(self.estimate, digits, self.low, self.high)

"""The sampling error that a line adds to a poverty measure when the survey estimates that line.

A sample's p-quantile is the population's (p - e)-quantile, where e is the sampling error of the
share below it (Woodruff 1952). So the error of a measure P is

    (its error under a known line) + g(-e),

where g(d) is the change in P when the quantile is taken at p + d and the lines are worked out
again. g is found at a few likely values of d, and split into a slope and a remainder. The slope
stands for the ratio of densities in the usual linearisation (Deville 1999; Osier 2009), and needs
no kernel. The remainder is nearly nothing unless welfare is heaped on a few values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from povspec.arrays import Floats
from povspec.survey import weighted
from povspec.survey.design import Design, Estimate

_NORMAL_SCORES = ndtri((np.arange(12) + 0.5) / 12)
_NORMAL_SCORES /= _NORMAL_SCORES.std()


@dataclass(frozen=True, eq=False)
class LineError:
    """How a line's poverty measures follow one quantile that the line is built on.

    A `power` of 0 is the headcount, 1 the gap and 2 the severity, each as a share.
    """

    below: Floats  # whether each household is under the quantile; NaN if it is not among its base
    shifts: Floats  # d, ascending and centred on zero
    changes: Floats  # g(d), centred too: shifts by powers

    def slope(self, power: int) -> float:
        """The least-squares slope of g(d) on d, through the origin."""
        return float(self.shifts @ self.changes[:, power] / (self.shifts @ self.shifts))

    def remainders(self, power: int) -> Floats:
        """g(d) less its linear part, at each of the `shifts`."""
        return self.changes[:, power] - self.slope(power) * self.shifts

    def change(self, power: int, error: Floats) -> Floats:
        """g(-e), for replicates whose share below the quantile is too high by `error`."""
        return -error * self.slope(power) + np.interp(-error, self.shifts, self.remainders(power))


def line_error(
    below: Floats, shifts: Floats, welfare: Floats, weight: Floats, lines: Sequence[Floats]
) -> LineError:
    """The change g(d) in each poverty measure, given households' `lines` at each shift d."""
    totals = np.array([_poverty_totals(welfare, line, weight) for line in lines])
    measures = totals[:, :-1] / totals[:, -1:]
    return LineError(below, shifts, measures - measures.mean(axis=0))


def likely_shifts(below: Floats, weight: Floats, design: Design) -> Floats:
    """Values of d that stand for the sampling error of the share below a quantile."""
    return design.mean(below, weight).se * _NORMAL_SCORES


def _poverty_totals(welfare: Floats, line: Floats, weight: Floats) -> Floats:
    """Weighted totals of the poor, their gaps, their squared gaps, and all of known status."""
    poor = (welfare < line) & (line > 0)
    known = ~np.isnan(welfare - line)
    gap = 1 - welfare[poor].clip(min=0) / line[poor]
    return np.array([*(weight[poor] @ gap**power for power in range(3)), weight[known].sum()])


def headcount(
    poor: Floats, weight: Floats, design: Design, errors: Sequence[LineError]
) -> Estimate:
    """The percent poor, with a standard error that allows for each of its line's quantiles."""
    rate = design.mean(100 * poor, weight)
    if not errors or np.isnan(rate.se):
        return rate
    influence = _influence(poor, weight)
    for error in errors:
        influence = influence - error.slope(0) * _influence(error.below, weight)
    variance = design.mean(influence, weight).se ** 2
    variance += sum(error.remainders(0).var() for error in errors)
    return Estimate(rate.estimate, 100 * float(np.sqrt(variance)))


def _influence(values: Floats, weight: Floats) -> Floats:
    """Each household's influence on the mean of the known values; 0 for a missing one."""
    share_known = weighted.mean((~np.isnan(values)).astype(float), weight)
    return np.nan_to_num(values - weighted.mean(values, weight)) / share_known

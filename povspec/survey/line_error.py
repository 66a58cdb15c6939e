"""The sampling error that a line adds to a poverty measure when the survey estimates that line.

A sample's p-quantile is the population's (p - e)-quantile, where e is the sampling error of the
share below it (Woodruff 1952). So the error of a measure P is

    (its error under a known line) + g(-e),

where g(d) is the change in P when the quantile is taken at p + d and the lines are worked out
again. g is found at a few likely values of d, and split into a slope and a remainder. The slope
stands for the ratio of densities in the usual linearisation (Deville 1999; Osier 2009), and needs
no kernel. The remainder is nearly nothing unless welfare is heaped on a few values.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from povspec.arrays import Floats
from povspec.disk.array import total
from povspec.disk.sorting import Order
from povspec.survey import weighted
from povspec.survey.design import Design, Estimate

if TYPE_CHECKING:  # scoring imports this module, and has no use for the tables behind lines
    from povspec.survey.lines import Lines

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
        return float(self.shifts @ self.changes[:, power] / (self.shifts @ self.shifts))

    def remainders(self, power: int) -> Floats:
        return self.changes[:, power] - self.slope(power) * self.shifts

    def change(self, power: int, error: Floats) -> Floats:
        """g(-e), for replicates whose share below the quantile is too high by `error`."""
        return -error * self.slope(power) + np.interp(-error, self.shifts, self.remainders(power))


def line_errors(lines: "Lines", order: Order, design: Design) -> dict[str, list[LineError]]:
    """For each estimated line, one for each of its quantiles. `order` leads to `design`'s rows."""
    errors = defaultdict(list)
    for call, quantile in lines.quantiles.items():
        welfare, weight = order.of(lines.welfare), order.of(lines.weight)
        below = np.where(order.of(quantile.among), welfare < quantile.value, np.nan)
        shifts = design.mean(below, weight).se * _NORMAL_SCORES
        if not shifts[-1] > 0:
            continue
        measures = defaultdict(list)
        for value in lines.quantile(quantile.among, quantile.share + shifts):
            for name, line in lines.supposing(call, np.asarray(value)).items():
                *totals, everyone = total(_poverty_totals, welfare, order.of(line), weight)
                measures[name].append(np.array(totals) / everyone)
        for name, rows in measures.items():
            errors[name].append(LineError(below, shifts, np.array(rows) - np.mean(rows, axis=0)))
    return dict(errors)


def _poverty_totals(welfare: Floats, line: Floats, weight: Floats) -> Floats:
    """Of the poor, their gaps, their squared gaps, and all who can be judged."""
    poor, known = (welfare < line) & (line > 0), ~np.isnan(welfare - line)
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
    """What has, over all households, the error that the mean of the known values has."""
    share_known = weighted.mean(1.0 * ~np.isnan(values), weight)
    return np.nan_to_num(values - weighted.mean(values, weight)) / share_known

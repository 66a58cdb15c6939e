"""What a transfer budget does to poverty, shared equally among the people selected."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Floats
from povspec.sorting import totals_by_value


@dataclass(frozen=True, eq=False)
class Population:
    """Households with their welfare, their poverty line and their share of all people."""

    welfare: Floats  # per head
    line: Floats
    people: Floats  # sums to one

    def poverty(self, selected: Floats | float = 0.0, amount: float = 0.0) -> Floats:
        """Headcount, gap and severity as shares, once each selected person gets `amount`.

        P_a = sum of w (1 - y / z)^a over the poor, for a = 0, 1 and 2, where w is the share of
        people, y welfare and z the line (Foster, Greer and Thorbecke 1984). Welfare below zero
        counts as zero. `selected` is each household's chance of being selected.
        """
        measures = np.zeros(3)
        for gain, share in ((amount, selected), (0, 1 - selected)):
            gap = (1 - (self.welfare + gain) / self.line).clip(0, 1)
            w = self.people * share
            measures += [w @ (gap > 1e-12), w @ gap, w @ gap**2]
        return measures

    @cached_property
    def _poor(self) -> Floats:
        return self.people * (self.welfare < self.line)

    @property
    def gap_per_head(self) -> float:
        """The mean shortfall from the line over all people, in the units of welfare."""
        return float(self.people @ (self.line - self.welfare.clip(min=0)).clip(min=0))

    def lowest(self, rank: Floats, coverages: Iterable[float]) -> Iterator[Floats]:
        """For each coverage, every household's chance of selection if the lowest ranks go first.

        Coverage is a share of people. Households tied at the margin share the places left.
        """
        ranks, _, tied = totals_by_value(rank, self.people)
        reached = np.cumsum(tied)
        for coverage in coverages:
            margin = min(int(np.searchsorted(reached, coverage)), len(ranks) - 1)
            share = min((coverage - reached[margin]) / tied[margin] + 1, 1)
            yield np.where(rank == ranks[margin], share, rank < ranks[margin])

    def after(self, selected: Floats, budget: float) -> tuple[Floats, float]:
        """Poverty after spending `budget` a head, and the share of it that reaches the poor."""
        covered = self.people @ selected
        to_poor = self._poor @ selected / covered
        return self.poverty(selected, float(budget / covered)), float(to_poor)

"""What a transfer budget does to poverty, shared equally among the people selected."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Floats
from povspec.sorting import totals_by_value


@dataclass(frozen=True, eq=False)
class Population:
    welfare: Floats  # per head
    line: Floats
    people: Floats  # sums to one

    def poverty(self, selected: Floats | float = 0.0, amount: float = 0.0) -> Floats:
        """Headcount, gap and severity, once each selected person gets `amount`."""
        measures = np.zeros(3)
        for gain, share in ((amount, selected), (0, 1 - selected)):
            gap, w = (1 - (self.welfare + gain) / self.line).clip(0, 1), self.people * share
            measures += [w @ (gap > 1e-12), w @ gap, w @ gap**2]
        return measures

    @cached_property
    def _poor(self) -> Floats:
        return self.people * (self.welfare < self.line)

    @property
    def gap_per_head(self) -> float:
        return float(self.people @ (self.line - self.welfare.clip(min=0)).clip(min=0))

    def lowest(self, rank: Floats, coverages: Iterable[float]) -> Iterator[Floats]:
        """Each one's chance of being selected: those tied at the margin share what is left."""
        ranks, _, tied = totals_by_value(rank, self.people)
        reached = np.cumsum(tied)
        for coverage in coverages:
            at = min(int(np.searchsorted(reached, coverage)), len(ranks) - 1)
            share = min((coverage - reached[at]) / tied[at] + 1, 1)
            yield np.where(rank == ranks[at], share, rank < ranks[at])

    def after(self, selected: Floats, budget: float) -> tuple[Floats, float]:
        """Poverty after spending `budget` a head, and the share of it that reaches the poor."""
        covered = self.people @ selected
        to_poor = self._poor @ selected / covered
        return self.poverty(selected, budget / covered), float(to_poor)

"""What a transfer budget does to poverty, shared equally among the people selected."""

from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats


@dataclass(frozen=True, eq=False)
class Population:
    welfare: Floats  # per head
    line: Floats
    people: Floats  # sums to one

    def poverty(self, selected: Floats | float = 0.0, amount: float = 0.0) -> Floats:
        """Headcount, gap and severity, once each selected person gets `amount`."""

        def each(welfare: Floats) -> Floats:
            gap = (1 - welfare / self.line).clip(0, 1)
            return np.array([gap > 1e-12, gap, gap**2])

        mixed = each(self.welfare + amount) * selected + each(self.welfare) * (1 - selected)
        return np.asarray(mixed @ self.people)

    @property
    def gap_per_head(self) -> float:
        return float(self.people @ (self.line - self.welfare.clip(min=0)).clip(min=0))

    def lowest(self, rank: Floats, coverage: float) -> Floats:
        """Each one's chance of being selected: those tied at the margin share what is left."""
        at = np.unique(rank, return_inverse=True)[1]
        tied = np.bincount(at, self.people)
        return np.asarray(
            ((coverage - np.cumsum(tied) + tied) / tied.clip(min=1e-300)).clip(0, 1)[at]
        )

    def after(self, selected: Floats, budget: float) -> tuple[Floats, float]:
        """Poverty after spending `budget` a head, and the share of it that reaches the poor."""
        covered = self.people @ selected
        to_poor = (self.people * selected) @ (self.welfare < self.line) / covered
        return self.poverty(selected, budget / covered), float(to_poor)

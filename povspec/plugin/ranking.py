"""Households in order of score, with ties merged: what a cut-off is chosen from."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Floats, Ints, Rows


def _tie_starts(ordered: Floats) -> Ints:
    """Where each run of equal scores starts. Scores that differ only by rounding are equal."""
    steps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    gaps = ordered[steps] - ordered[steps - 1]
    return np.append(0, steps[gaps > 1e-10 * np.maximum(np.abs(ordered[steps]), 0.1)])


@dataclass(frozen=True, eq=False)
class Ranking:
    """`selected`, `found` and `cuts` have an entry for each number of distinct scores selected."""

    scores: Floats  # distinct, ascending
    households: Ints  # rows at each score
    selected: Floats  # share of all the weight, from 0 to 1
    found: Floats  # the poor among them, as a share of all the weight
    line: float | None = None  # the score that stands for the poverty line, if any does
    probability: Callable[[Floats], Floats] | None = None

    @classmethod
    def of(
        cls,
        score: Floats,
        weight: Floats,
        poor: Floats | None = None,
        line: float | None = None,
        probability: Callable[[Floats], Floats] | None = None,
    ) -> "Ranking":
        order: Rows = slice(None)
        if poor is None and not np.ptp(weight):  # as in a census, and far quicker
            score = np.sort(score)
        else:
            order = np.argsort(score)
        score = score[order]
        starts = _tie_starts(score)

        def running(values: Floats) -> Floats:
            return np.concatenate([[0], np.cumsum(np.add.reduceat(values[order], starts))])

        selected = running(weight)
        found = np.zeros(len(selected)) if poor is None else running(weight * poor)
        counts, total = np.diff(starts, append=len(score)), selected[-1]
        return cls(score[starts], counts, selected / total, found / total, line, probability)

    @property
    def rate(self) -> float:
        return float(self.found[-1])

    @cached_property
    def cuts(self) -> Floats:
        """Midway between distinct scores, so that rounding cannot flip a household."""
        scores = self.scores
        return np.concatenate([[scores[0] - 1], (scores[:-1] + scores[1:]) / 2, [scores[-1] + 1]])

    @property
    def bpac(self) -> Floats:
        return np.asarray(100 * (self.found - np.abs(self.selected - self.rate)) / self.rate)

    @property
    def total_accuracy(self) -> Floats:
        return np.asarray(100 * (1 - self.selected - self.rate + 2 * self.found))

    @property
    def auc(self) -> float:
        others = self.selected - self.found
        area = np.diff(others) @ (self.found[1:] + self.found[:-1]) / 2
        return float(area / (self.rate * others[-1]))

    @property
    def reach(self) -> float:
        return float(100 * np.interp(self.rate, self.selected, self.found) / self.rate)

    def best(self, merit: Floats) -> float:
        """The cut with the most merit; of equals, the one selecting nearest to the poverty rate."""
        top = np.flatnonzero(merit >= merit.max() - 1e-9)
        distance = np.round(np.abs(self.selected[top] - self.rate), 11)
        return float(self.cuts[top[np.argmin(distance)]])

    def share(self, share: float) -> float:
        """The cut that selects nearest to this share; of two, the smaller."""
        return float(self.cuts[np.argmin(np.round(np.abs(self.selected - share), 11))])

    def clear_of_ties(self, cut: float) -> float:
        """A cut that falls on a score moves to just below it: that score is not under the cut."""
        at = int(np.argmin(np.abs(self.scores - cut)))
        return float(self.cuts[at]) if abs(self.scores[at] - cut) < 1e-9 else cut

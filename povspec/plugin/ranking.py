"""Households in order of score, with ties merged: what a cut-off is chosen from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Flags, Floats, Ints
from povspec.sorting import totals_by_value
from povspec.tool.decision import TIE


def just_below(score: float) -> float:
    """A cut that this score is not under, however its sum is rounded, and any lower score is."""
    return score - max(TIE, 1e-13 * abs(score))


def _distinct(scores: Floats) -> Flags:
    """Whether each sorted score is above the last by more than rounding."""
    apart = np.diff(scores) > 1e-10 * np.maximum(np.abs(scores[1:]), 0.1)
    return np.append(True, apart)


@dataclass(frozen=True, eq=False)
class Ranking:
    """The weighted distribution of scores, from which a cut is chosen.

    Entry i of `cuts`, `selected` and `found` is for selecting the i lowest distinct scores, so
    they run from no one to everyone.
    """

    scores: Floats  # distinct, ascending
    households: Ints  # rows at each score
    selected: Floats  # share of all the weight, from 0 to 1
    found: Floats  # the poor among them, as a share of all the weight
    line: float | None = None  # the score that stands for the poverty line, if any does
    probability: Callable[[Floats], Floats] | None = None
    formula_sign: int = 0  # 1 if the score is a typed formula, -1 if minus one, 0 if learned

    @classmethod
    def of(
        cls,
        score: Floats,
        weight: Floats,
        poor: Floats | None = None,
        line: float | None = None,
        probability: Callable[[Floats], Floats] | None = None,
    ) -> "Ranking":
        """From each household's score, its weight, and 1 or 0 for poor."""
        amounts = [weight] if poor is None else [weight, weight * poor]
        totals = totals_by_value(score, *amounts)
        return replace(cls.of_totals(*totals), line=line, probability=probability)

    @classmethod
    def of_totals(
        cls, scores: Floats, rows: Ints, weight: Floats, poor_weight: Floats | None = None
    ) -> "Ranking":
        """From the distinct scores in order, with the rows, weight and weight of poor at each."""
        is_first = _distinct(scores)
        is_last = np.append(is_first[1:], True)

        def cumulative(amounts: Floats | Ints) -> NDArray[Any]:
            return np.append(0, np.cumsum(amounts)[is_last])

        selected = cumulative(weight)
        total = selected[-1]
        return cls(
            scores=scores[is_first],
            households=np.diff(cumulative(rows)),
            selected=selected / total,
            found=np.zeros_like(selected)
            if poor_weight is None
            else cumulative(poor_weight) / total,
        )

    @property
    def rate(self) -> float:
        """The poverty rate, as a share from 0 to 1."""
        return float(self.found[-1])

    @cached_property
    def cuts(self) -> Floats:
        """Midway between distinct scores, so that rounding cannot flip a household."""
        scores = self.scores
        return np.concatenate([[scores[0] - 1], (scores[:-1] + scores[1:]) / 2, [scores[-1] + 1]])

    @property
    def bpac(self) -> Floats:
        """The Balanced Poverty Accuracy Criterion at each cut, in percent (IRIS Center, 2005).

        It is poverty accuracy less the absolute difference of undercoverage and leakage, all as
        shares of the poor.
        """
        return 100 * (self.found - np.abs(self.selected - self.rate)) / self.rate

    @property
    def total_accuracy(self) -> Floats:
        """The percent of all the weight that each cut classes rightly, as poor or not poor."""
        return 100 * (1 - self.selected - self.rate + 2 * self.found)

    @property
    def auc(self) -> float:
        """The area under the ROC curve: the chance that the poor score lower, ties being a half."""
        not_poor = self.selected - self.found
        area = np.diff(not_poor) @ (self.found[1:] + self.found[:-1]) / 2
        return float(area / (self.rate * not_poor[-1]))

    @property
    def reach(self) -> float:
        """The percent of the poor who are selected when the share selected is the poverty rate."""
        return float(100 * np.interp(self.rate, self.selected, self.found) / self.rate)

    def best(self, merit: Floats) -> float:
        """The cut with the most merit; of equals, the one selecting nearest to the poverty rate."""
        top = np.flatnonzero(merit >= merit.max() - 1e-9)
        distance = np.round(np.abs(self.selected[top] - self.rate), 11)
        return float(self.cuts[top[np.argmin(distance)]])

    def share(self, share: float) -> float:
        """The cut that selects nearest to this share; of two, the smaller."""
        return float(self.shares(np.array([share]))[0])

    def shares(self, shares: Floats) -> Floats:
        """As `share`, for each of these."""
        above = np.searchsorted(self.selected, shares)
        lower, upper = self.selected.take([above - 1, above], mode="clip")
        is_nearer = np.round(np.abs(upper - shares), 11) < np.round(np.abs(lower - shares), 11)
        return self.cuts[np.searchsorted(self.selected, np.where(is_nearer, upper, lower))]

    def share_below(self, cut: float) -> float:
        """The share of all the weight that this cut selects."""
        return float(self.selected[int(np.searchsorted(self.scores, cut))])

    def clear_of_ties(self, cut: float) -> float:
        """The cut moved a hair down, so that a score that falls on it is not under it.

        That score may be one of these, or that of a later household which lies halfway between two.
        """
        nearest = int(np.argmin(np.abs(self.scores - cut)))
        score = float(self.scores[nearest])
        if abs(score - cut) < TIE:
            return max(just_below(score), float(self.cuts[nearest]))
        return just_below(cut)

"""The ROC area of a single indicator."""

from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.plugin.ranking import Ranking
from povspec.questions.question import Question


def indicator_area(question: Question, stored: Any, poor: Floats, weight: Floats) -> float:
    """The chance that a poor household has more of it than another, among those who answered.

    A category has no "more", so its answers are put in order of their poverty rate.
    """
    rows = ~question.is_blank(stored) & ~np.isnan(poor) & (weight > 0)
    stored, poor, weight = stored[rows], poor[rows], weight[rows]
    if not len(poor) or not np.ptp(poor):
        return 0.5
    if question.kind != "category":
        return Ranking.of(-question.values(stored), weight, poor).auc
    rates = np.bincount(stored, weight * poor) / np.bincount(stored, weight).clip(min=1e-300)
    return Ranking.of((-rates)[stored], weight, poor).auc

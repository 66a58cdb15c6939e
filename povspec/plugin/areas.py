"""The ROC area of a single indicator."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Floats
from povspec.plugin.ranking import Ranking
from povspec.questions.question import Question


def indicator_area(question: Question, stored: NDArray[Any], poor: Floats, weight: Floats) -> float:
    """The weighted area under one question's ROC curve, among the households that answered it.

    This is the chance that a poor household has a higher value than one that is not poor, with
    ties counting a half. A category's answers are first put in order of their poverty rate.

    Args:
        question: The indicator.
        stored: Its answers, as `Survey.answers` holds them.
        poor: 1 or 0 for each household; NaN leaves the household out.
        weight: The survey weights, on any scale.
    """
    rows = ~question.is_blank(stored) & ~np.isnan(poor) & (weight > 0)
    stored, poor, weight = stored[rows], poor[rows], weight[rows]
    if not len(poor) or not np.ptp(poor):
        return 0.5
    if question.kind != "category":
        return Ranking.of(-question.values(stored), weight, poor).auc
    rates = np.bincount(stored, weight * poor) / np.bincount(stored, weight).clip(min=1e-300)
    return Ranking.of((-rates)[stored], weight, poor).auc

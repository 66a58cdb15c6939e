"""Indicators that nearly reproduce welfare. A tool built on one looks better than it can be."""

import numpy as np

from povspec.messages import Message, message
from povspec.survey import weighted
from povspec.survey.survey import Survey

CLOSE = 0.8
_ENOUGH = 20_000


def closeness(survey: Survey, name: str, status: str = "") -> float:
    """How closely a question follows welfare, as it is or per member, or the target itself."""
    question, rows = survey.questions[name], slice(None, None, max(len(survey) // _ENOUGH, 1))
    if question.kind == "category":
        return 0.0
    values, w = question.values(survey.answers[name][rows]), survey.weight[rows]
    found = [weighted.correlation(values, survey.poor[status][rows], w)] if status else [0.0]
    if survey.welfare is not None and question.kind != "binary":
        found.append(weighted.rank_correlation(values, survey.welfare[rows], w))
        if (size := survey.size) is not None:
            with np.errstate(all="ignore"):
                each = np.where(size[rows] > 0, values / size[rows], np.nan)
            found.append(weighted.rank_correlation(each, survey.welfare[rows], w))
    return float(np.max(np.abs(found)))


def note(name: str, correlation: float) -> Message:
    """The warning about such an indicator."""
    return message(
        "indicator.giveaway",
        "{name} nearly reproduces welfare or the target (correlation {correlation:.2f}). If it is "
        "part of how they were measured, it gives the answer away, and accuracy in the field will "
        "be lower.",
        name=name,
        correlation=round(correlation, 2),
    )

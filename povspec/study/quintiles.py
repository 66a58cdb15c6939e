"""How every household falls into each index's quintiles, overall and in each breakdown."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.questions.question import NO_ANSWER, Question
from povspec.survey import everyone
from povspec.survey.survey import Survey
from povspec.survey.weighted import joint_totals
from povspec.tool.tool import Tool


@dataclass(frozen=True, eq=False)
class QuintileTotals:
    """A cross-table of groups by quintiles."""

    labels: list[str]
    households: Ints  # in each group
    weights: Floats


def quintile_totals(
    survey: Survey, tools: Mapping[str, Tool], breakdowns: Mapping[str, str]
) -> dict[str, dict[str, QuintileTotals]]:
    """By index, then by breakdown. The breakdown "" has everyone in one group.

    `breakdowns` gives the question behind each of the spec's `report.by`.
    """
    indices = {name: tool for name, tool in tools.items() if tool.decision.quintiles}
    labels = {"": ["all"]} | {n: _labels(survey.questions[q]) for n, q in breakdowns.items()}
    if not indices:
        return {}

    def tables(part: Survey) -> Floats:
        """Indices, by households and weight, by the groups of each breakdown, by quintiles."""
        members = [np.zeros(len(part), np.intp)]
        for name, question in breakdowns.items():
            member = part.questions[question].groups(part.answers[question])[1]
            members.append(np.where(member < 0, len(labels[name]) - 1, member))
        quintiles = [
            tool.apply(part.answers, len(part))["quintile"] - 1 for tool in indices.values()
        ]
        return np.array([[cross(members, q, w) for w in (None, part.weight)] for q in quintiles])

    def cross(members: list[Ints], quintile: Ints, weight: Floats | None) -> Floats:
        pairs = zip(members, labels.values(), strict=True)
        return np.vstack(
            [joint_totals([m, quintile], [len(names), 5], weight) for m, names in pairs]
        )

    starts = np.cumsum([len(names) for names in labels.values()])[:-1]
    return {
        index: {
            name: QuintileTotals(labels[name], households.sum(axis=1).astype(int), weights)
            for name, (households, weights) in zip(
                labels, np.split(totals, starts, axis=1), strict=True
            )
        }
        for index, totals in zip(indices, everyone.total(survey, tables), strict=True)
    }


def _labels(question: Question) -> list[str]:
    return [*question.groups(np.arange(0))[0], *([NO_ANSWER] if question.blanks else [])]

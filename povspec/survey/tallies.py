"""Weighted counts of answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.questions.packs import Pack, packs_of
from povspec.questions.question import Question
from povspec.survey import everyone
from povspec.survey.survey import Survey
from povspec.survey.weighted import joint_totals

_CELLS = 20_000  # in a table that stays in the processor's cache


def tally(
    survey: Survey, names: Sequence[str], weight: Floats | None, group: Any = None, groups: int = 1
) -> Mapping[str, Floats]:
    """For each categorical question, the weight of each answer in each group.

    Each table is groups by answers. Without `weight`, it counts households. `group` numbers each
    household's group from 0. Blanks, and a group of -1, are left out.
    """
    tallies = {}
    levels = {name: survey.questions[name].levels for name in names}
    for pack in packs_of(levels, _CELLS // (groups + 1)):
        table = _table(pack, groups, survey.answers, weight, group)
        table = table.reshape(groups, *map(len, pack.levels.values()))
        for axis, (name, answer_levels) in enumerate(pack.levels.items(), 1):
            sums = np.moveaxis(table, axis, 1).reshape(groups, len(answer_levels), -1).sum(axis=2)
            tallies[name] = sums[:, -answer_levels.start :].astype(float)
    return tallies


def _table(pack: Pack, groups: int, answers: Any, weight: Floats | None, group: Any) -> Floats:
    if group is None:
        return joint_totals([pack.keys(answers)], [len(pack)], weight)
    return joint_totals([group + 1, pack.keys(answers)], [groups + 1, len(pack)], weight)[1:]


@dataclass(frozen=True, eq=False)
class AnswerTotals:
    """How every household answered one question.

    A number's first "answer" is that an amount was given. Its own codes follow.
    """

    households: Floats  # that gave each answer
    weights: Floats
    blanks: int  # households
    blank_share: float  # of the weight
    mean: float  # of a number


def answer_totals(
    survey: Survey, names: Collection[str], weigh: Callable[[Survey], Floats]
) -> dict[str, AnswerTotals]:
    """Totals of these questions over every household. `weigh` gives any part's weights."""
    names = sorted(names)
    listed = [name for name in names if survey.questions[name].kind != "number"]

    def sums(part: Survey) -> Floats:
        """For each question, rows of households, weight and total; and last, for everyone."""
        weight = weigh(part)
        households = tally(part, listed, None)
        if np.ptp(weight):
            weights = tally(part, listed, weight)
        else:  # equal weights need no second count
            weights = {name: weight[0] * households[name] for name in listed}
        tables = []
        for name in names:
            if name in households:
                no_total = np.zeros_like(weights[name])
                tables.append(np.vstack([households[name], weights[name], no_total]))
            else:
                tables.append(_number_totals(survey.questions[name], part.answers[name], weight))
        return np.hstack([*tables, [[len(weight)], [weight.sum()], [0]]])

    # The models of a spec mostly ask the same questions with the same weights, and share the pass.
    weight = weigh(survey)
    key = ("answer totals", *names)
    if key not in survey.worked_out or np.any(survey.worked_out[key][0] != weight):
        survey.worked_out[key] = weight, everyone.total(survey.asking(names), sums)
    widths = [
        len(question.answers) if question.name in listed else 1 + len(question.own_answers)
        for question in map(survey.questions.__getitem__, names)
    ]
    *tables, whole = np.split(survey.worked_out[key][1], np.cumsum(widths, dtype=int), axis=1)
    return {
        name: AnswerTotals(
            households=households,
            weights=weights,
            blanks=int(whole[0, 0] - households.sum()),
            blank_share=1 - weights.sum() / whole[1, 0] + 1e-12,
            mean=total[0] / weights[0] if weights[:1].any() else np.nan,
        )
        for name, (households, weights, total) in zip(names, tables, strict=True)
    }


def _number_totals(question: Question, stored: Floats, weight: Floats) -> Floats:
    """Rows of households, weight and total: for the amounts, then for each own code."""
    given = ~np.isnan(question.values(stored))
    columns = [[given.sum(), weight[given].sum(), weight[given] @ stored[given]]]
    columns += [
        [np.sum(stored == code), weight @ (stored == code), 0] for code in question.own_answers
    ]
    return np.array(columns, float).T

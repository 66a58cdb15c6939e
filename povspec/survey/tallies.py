"""Weighted counts of answers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.questions.packs import Pack, packs_of
from povspec.survey import everyone
from povspec.survey.survey import Survey
from povspec.survey.weighted import joint_totals

_CELLS = 20_000  # in a table that stays in the processor's cache


def tally(
    survey: Survey, names: Sequence[str], weight: Floats | None, group: Any = None, groups: int = 1
) -> Mapping[str, Floats]:
    """For each question with answers to choose from: groups by answers.

    Blanks, and a group of -1, are left out.
    """
    found = {}
    levels = {name: survey.questions[name].levels for name in names}
    for pack in packs_of(levels, _CELLS // (groups + 1)):
        table = _table(pack, groups, survey.answers, weight, group)
        table = table.reshape(groups, *map(len, pack.levels.values()))
        for axis, (name, own) in enumerate(pack.levels.items(), 1):
            sums = np.moveaxis(table, axis, 1).reshape(groups, len(own), -1).sum(axis=2)
            found[name] = sums[:, -own.start :].astype(float)
    return found


def _table(pack: Pack, groups: int, answers: Any, weight: Floats | None, group: Any) -> Floats:
    if group is None:
        return joint_totals([pack.keys(answers)], [len(pack)], weight)
    return joint_totals([group + 1, pack.keys(answers)], [groups + 1, len(pack)], weight)[1:]


@dataclass(frozen=True, eq=False)
class AnswerTotals:
    """How every household answered one question. A number has one "answer": that it was given."""

    households: Floats  # that gave each answer
    weights: Floats
    blanks: int  # households
    blank_share: float  # of the weight
    mean: float  # of a number


def answer_totals(
    survey: Survey, names: Collection[str], weigh: Callable[[Survey], Floats]
) -> dict[str, AnswerTotals]:
    """`weigh` gives the weights of any part of the survey."""
    names = sorted(names)
    listed = [name for name in names if survey.questions[name].kind != "number"]

    def sums(part: Survey) -> Any:
        """For each question, rows of households, weight and total; and last, for everyone."""
        w = weigh(part)
        households = tally(part, listed, None)
        weights = tally(part, listed, w) if np.ptp(w) else {n: w[0] * households[n] for n in listed}
        tables = {
            name: np.vstack([households[name], weights[name], 0 * weights[name]]) for name in listed
        }
        for name in set(names) - set(listed):
            given = ~np.isnan(part.answers[name])
            tables[name] = np.vstack(
                [given.sum(), w[given].sum(), w[given] @ part.answers[name][given]]
            )
        return np.hstack([*map(tables.__getitem__, names), [[len(w)], [w.sum()], [0]]])

    # The models of a spec mostly ask the same questions with the same weights, and share the pass.
    w, key = weigh(survey), ("answer totals", *names)
    if key not in survey.worked_out or np.any(survey.worked_out[key][0] != w):
        survey.worked_out[key] = w, everyone.total(survey.asking(names), sums)
    widths = [len(survey.questions[name].answers) if name in listed else 1 for name in names]
    *tables, whole = np.split(survey.worked_out[key][1], np.cumsum(widths, dtype=int), axis=1)
    return {
        name: AnswerTotals(
            households=households,
            weights=weights,
            blanks=int(whole[0, 0] - households.sum()),
            blank_share=1 - weights.sum() / whole[1, 0] + 1e-12,
            mean=total.sum() / weights.sum() if weights.any() else np.nan,
        )
        for name, (households, weights, total) in zip(names, tables, strict=True)
    }

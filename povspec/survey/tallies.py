"""Weighted counts of answers."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.disk.array import total
from povspec.questions.packs import Pack, packs_of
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
        answers = {name: survey.answers[name] for name in pack.levels}
        table = total(partial(_table, pack, groups), answers, weight, group)
        table = table.reshape(groups, *map(len, pack.levels.values()))
        for axis, (name, own) in enumerate(pack.levels.items(), 1):
            sums = np.moveaxis(table, axis, 1).reshape(groups, len(own), -1).sum(axis=2)
            found[name] = sums[:, -own.start :].astype(float)
    return found


def _table(pack: Pack, groups: int, answers: Any, weight: Floats | None, group: Any) -> Floats:
    if group is None:
        return joint_totals([pack.keys(answers)], [len(pack)], weight)
    return joint_totals([group + 1, pack.keys(answers)], [groups + 1, len(pack)], weight)[1:]

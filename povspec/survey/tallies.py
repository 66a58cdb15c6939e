"""Weighted counts of answers. Several questions share one pass, which a census needs."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.disk.sizes import spans
from povspec.survey.survey import Survey

_CACHED_CELLS = 30_000


def _size(survey: Survey, name: str) -> int:
    return len(survey.questions[name].answers) + survey.questions[name].blanks


def _joint(
    survey: Survey, names: Sequence[str], weight: Floats | None, group: Any, groups: int
) -> Floats:
    """Groups by each question's answers, with any blank first. A group of -1 is left out."""
    shape = (groups + (group is not None), *(_size(survey, name) for name in names))
    table = np.zeros(prod(shape))
    for rows in spans(len(survey)):
        key: Any = np.zeros(rows.stop - rows.start, np.int16 if len(table) < 2**15 else np.int32)
        if group is not None:
            key += group[rows].astype(key.dtype) + 1
        for name in names:
            key *= _size(survey, name)
            key += survey.answers[name][rows]
            if survey.questions[name].blanks:
                key += 1
        table += np.bincount(key, None if weight is None else weight[rows], len(table))
    return table.reshape(shape)[-groups:]


def tally(
    survey: Survey, names: Sequence[str], weight: Floats | None, group: Any = None, groups: int = 1
) -> Mapping[str, Floats]:
    """For each question with answers to choose from: groups by answers. Blanks are left out."""
    packs: list[list[str]] = []
    for name in names:
        if (
            not packs
            or (groups + 1) * prod(_size(survey, n) for n in [*packs[-1], name]) > _CACHED_CELLS
            or len(packs[-1]) > 20
        ):
            packs.append([])
        packs[-1].append(name)
    found = {}
    for pack in packs:
        table = _joint(survey, pack, weight, group, groups)
        for axis, name in enumerate(pack, 1):
            own = np.moveaxis(table, axis, 1).reshape(groups, table.shape[axis], -1).sum(axis=2)
            found[name] = own[:, int(survey.questions[name].blanks) :]
    return found

"""Weighted counts of answers. Several questions share one pass, which a census needs."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.survey.survey import Survey

_CACHED_CELLS = 30_000
_BLOCK = 1_000_000


def _size(survey: Survey, name: str) -> int:
    return len(survey.questions[name].answers) + survey.questions[name].blanks


def _joint(
    survey: Survey, names: Sequence[str], weight: Floats | None, group: Any, groups: int
) -> Floats:
    """Groups by each question's answers, with any blank first. A group of -1 is left out."""
    shape = (groups + (group is not None), *(_size(survey, name) for name in names))
    table = np.zeros(prod(shape))
    for rows in (slice(start, start + _BLOCK) for start in range(0, len(survey), _BLOCK)):
        key: Any = np.zeros(len(survey.weight[rows]), np.int16 if len(table) < 2**15 else np.int32)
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


def patterns(
    survey: Survey, names: Sequence[str], weight: Floats
) -> tuple[dict[str, Any], Floats] | None:
    """Each way of answering that occurs, and its weight; None where that would be no shortcut."""
    if not 0 < len(names) < 32 or any(survey.questions[name].kind == "number" for name in names):
        return None
    if prod(_size(survey, name) for name in names) > min(5 * len(survey), 10_000_000):
        return None
    table = _joint(survey, names, weight, None, 1).ravel()
    key = np.flatnonzero(table)
    weights, key, answers = table[key], key.astype(np.int32), {}
    for name in reversed(names):
        rest = key // _size(survey, name)
        answers[name], key = key - rest * _size(survey, name) - survey.questions[name].blanks, rest
    return answers, weights

"""The moments of a matrix's columns, found without building the whole matrix."""

from functools import reduce
from itertools import combinations
from operator import add

import numpy as np

from povspec.arrays import Floats, Ints, Rows, row_blocks
from povspec.plugin.moments import Moments
from povspec.questions.packs import Pack, packs_of
from povspec.survey.weighted import joint_totals
from povspec.tool.pieces import Answers, Lookup, Piece, product

Columns = tuple[tuple[Piece, ...], ...]  # each is the product of its pieces
_KEYS = 128


def encoded(columns: Columns, answers: Answers, rows: Rows, size: int) -> Floats:
    """A row for each column, and a spare one."""
    z = np.empty((len(columns) + 1, size))
    for row, pieces in zip(z, columns, strict=False):
        row[:] = product(pieces, answers, rows)
    return z


def moments_by_group(
    columns: Columns, answers: Answers, w: Floats, y: Floats | None, group: Ints | None, groups: int
) -> list[Moments]:
    """Of the columns and then `y`, for each group. Without `group`, everyone is in the one."""
    if y is None and columns and all(len(c) == 1 and isinstance(c[0], Lookup) for c in columns):
        return _from_cross_tables(columns, groups, answers, w, group)

    def of(rows: Rows) -> Moments:
        z = encoded(columns, answers, rows, len(w[rows]))
        z[-1] = 0 if y is None else y[rows]
        return Moments.of(z, w[rows])

    if group is None:
        return [reduce(add, map(of, row_blocks(len(w), len(columns) + 1)))]
    return [
        reduce(add, (of(at[rows]) for rows in row_blocks(len(at), len(columns) + 1)))
        for at in (np.flatnonzero(group == k) for k in range(groups))
    ]


def _from_cross_tables(
    columns: Columns, groups: int, answers: Answers, w: Floats, group: Ints | None
) -> list[Moments]:
    """Without numbers, a few cross-tables of packed answers hold all that the matrix would."""
    tables = [piece for (piece,) in columns if isinstance(piece, Lookup)]
    levels = {t.question: range(answers[t.question].min(initial=0), len(t.values)) for t in tables}
    packs = packs_of(levels, _KEYS)
    keys = {pack: pack.keys(answers) for pack in packs}
    member = np.zeros(len(w), np.int8) if group is None else group

    def counted(*some: Pack) -> Floats:
        codes = [member, *(keys[pack] for pack in some)]
        return joint_totals(codes, [groups, *map(len, some)], w)

    size = len(tables) + 1
    mean, covariance, at, centred = np.zeros((groups, size)), np.zeros((groups, size, size)), {}, {}
    for pack in packs:
        weights = counted(pack)
        weight = weights.sum(axis=1)
        divisor = np.where(weight > 0, weight, 1)[:, None]
        at[pack] = own = np.flatnonzero([t.question in pack.levels for t in tables])
        values = np.array([tables[j].of(pack.answers[tables[j].question]) for j in own])
        mean[:, own] = weights @ values.T / divisor
        centred[pack] = z = values - mean[:, own, None]  # groups by columns by keys
        covariance[:, own[:, None], own] = (z * weights[:, None]) @ z.mT
    for one, other in combinations(packs, 2):
        cross = centred[one] @ counted(one, other) @ centred[other].mT
        covariance[:, at[one][:, None], at[other]] = cross
        covariance[:, at[other][:, None], at[one]] = cross.mT
    return list(map(Moments, weight.tolist(), mean, covariance / divisor[:, None]))

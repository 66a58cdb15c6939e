"""The moments of a matrix that is never built: workers find each chunk's, and they are merged."""

from functools import partial, reduce
from operator import add

import numpy as np

from povspec.arrays import Floats, Ints, Rows
from povspec.disk import sizes
from povspec.plugin.moments import Moments
from povspec.survey.workers import at_hand
from povspec.tool.pieces import Answers, Piece, product

Columns = tuple[tuple[Piece, ...], ...]  # each is the product of its pieces
_Chunk = tuple[Answers, Floats, Floats | None, Ints | None]  # with weights, y and groups
_BYTES = 8_000_000  # sent to a worker at once


def encoded(columns: Columns, answers: Answers, rows: Rows, size: int) -> Floats:
    """A row for each column, and a spare one."""
    z = np.empty((len(columns) + 1, size))
    for row, pieces in zip(z, columns, strict=False):
        row[:] = product(pieces, answers, rows)
    return z


def merged_moments(
    columns: Columns, answers: Answers, w: Floats, y: Floats | None, group: Ints | None, groups: int
) -> list[Moments]:
    """One for each group. Chunks merge in order, so every kind of worker gives the same digits."""
    asked = {piece.question: answers[piece.question] for pieces in columns for piece in pieces}
    width = 24 + sum(stored.dtype.itemsize for stored in asked.values())
    spans = list(sizes.spans(len(w), min(_BYTES // width + 1, sizes.CHUNK)))

    def chunk(rows: slice) -> _Chunk:
        target, member = (None if own is None else own[rows] for own in (y, group))
        return {name: stored[rows] for name, stored in asked.items()}, w[rows], target, member

    work = partial(_chunk_moments, columns, groups)
    found = (at_hand().map if len(w) > sizes.CHUNK else map)(work, map(chunk, spans))
    return reduce(lambda one, other: list(map(add, one, other)), found)


def _chunk_moments(columns: Columns, groups: int, chunk: _Chunk) -> list[Moments]:
    answers, w, y, group = chunk

    def of(rows: Rows) -> Moments:
        z = encoded(columns, answers, rows, len(w[rows]))
        z[-1] = 0 if y is None else y[rows]
        return Moments.of(z, w[rows])

    if group is None:
        return [reduce(add, map(of, sizes.blocks(len(w), len(columns) + 1)))]
    return [
        reduce(add, (of(at[rows]) for rows in sizes.blocks(len(at), len(columns) + 1)))
        for at in (np.flatnonzero(group == k) for k in range(groups))
    ]

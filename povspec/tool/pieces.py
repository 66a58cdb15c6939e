"""The three ways in which one answer becomes one number. Each says what a blank is worth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from povspec.arrays import Floats, Ints, Rows

Answers = Mapping[str, Any]  # by question, in stored form
# For each of a number's own codes, such as 996 for "on the premises": the code, and its value.
Codes = tuple[tuple[float, float], ...]

_FEW_EDGES = 16  # which are quicker to compare one by one than to search


@dataclass(frozen=True)
class Value:
    """A numeric answer, used as it is."""

    question: str
    blank: float
    codes: Codes = ()

    def of(self, stored: Floats) -> Floats:
        """Each household's number, or `blank` where it has none."""
        return _with_codes(np.where(np.isnan(stored), self.blank, stored), stored, self.codes)


@dataclass(frozen=True)
class Lookup:
    """A value for each of a question's answers."""

    question: str
    values: tuple[float, ...]
    blank: float

    def of(self, stored: Ints) -> Floats:
        """Each household's value, from the position of its answer. A blank's position is -1."""
        return np.array([*self.values, self.blank]).take(stored)


@dataclass(frozen=True)
class Bands:
    """A value for each band of a number. A band starts at its edge and ends before the next."""

    question: str
    edges: tuple[float, ...]
    values: tuple[float, ...]
    blank: float
    codes: Codes = ()

    def band(self, stored: Floats) -> Ints:
        """Each number's band; -1 for a blank."""
        if len(self.edges) > _FEW_EDGES:
            return np.where(np.isnan(stored), -1, np.searchsorted(self.edges, stored, side="right"))
        band = -np.isnan(stored).astype(np.int8)
        for edge in self.edges:
            band += stored >= edge
        return band.astype(np.intp)

    def of(self, stored: Floats) -> Floats:
        """The value of each household's band, or `blank` where it has no number."""
        values = np.array([*self.values, self.blank]).take(self.band(stored))
        return _with_codes(values, stored, self.codes)

    def joined(self) -> "Bands":
        """The same step function, with neighbouring bands of equal value merged."""
        steps = [i for i in range(len(self.edges)) if self.values[i] != self.values[i + 1]]
        values = (self.values[0], *(self.values[i + 1] for i in steps))
        return replace(self, edges=tuple(self.edges[i] for i in steps), values=values)


Piece = Value | Lookup | Bands
Points = Lookup | Bands


def _with_codes(values: Floats, stored: Floats, codes: Codes) -> Floats:
    for code, value in codes:
        values[stored == code] = value
    return values


def codes_of(piece: Piece) -> Codes:
    """The piece's own codes with their values. Only a number has any."""
    return () if isinstance(piece, Lookup) else piece.codes


def product(pieces: Sequence[Piece], answers: Answers, rows: Rows = slice(None)) -> Floats:
    """The product of the pieces' values for each of these rows, as in an interaction."""
    result = pieces[0].of(answers[pieces[0].question][rows])
    for piece in pieces[1:]:
        result = result * piece.of(answers[piece.question][rows])
    return result


def mapped(table: Points, change: Callable[[Floats], Floats]) -> Points:
    """The table with `change` applied to every value, including those of a blank and of codes."""

    def changed(values: Sequence[float]) -> list[float]:
        return (change(np.array(values, float)) + 0.0).tolist()  # adding 0 turns -0 into 0

    *values, blank = changed([*table.values, table.blank])
    if isinstance(table, Bands) and table.codes:
        codes, of_codes = zip(*table.codes, strict=True)
        table = replace(table, codes=tuple(zip(codes, changed(of_codes), strict=True)))
    return replace(table, values=tuple(values), blank=blank)


def added(tables: Sequence[Points]) -> Points:
    """One table for the sum of several on the same question."""
    first = tables[0]
    blank = float(sum(table.blank for table in tables))
    if isinstance(first, Lookup):
        values = np.sum([table.values for table in tables], axis=0)
        return Lookup(first.question, tuple(values.tolist()), blank)
    edges = sorted({edge for table in tables if isinstance(table, Bands) for edge in table.edges})
    starts = np.array([-np.inf, *edges])
    banded = [table for table in tables if isinstance(table, Bands)]
    values = np.sum([replace(table, codes=()).of(starts) for table in banded], axis=0)
    codes = tuple(
        (code, sum(dict(table.codes)[code] for table in banded)) for code, _ in first.codes
    )
    return Bands(first.question, tuple(edges), tuple(values.tolist()), blank, codes).joined()

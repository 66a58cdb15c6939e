"""A question's answers as the lines of a card: each listed answer, or each span of a number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.export.wording import listed_answers
from povspec.questions.answers import BLANK
from povspec.questions.question import Question
from povspec.questions.spans import End, span_name
from povspec.tool.listing import exact
from povspec.tool.pieces import Answers, Piece
from povspec.tool.tracing import Tracing
from povspec.translation import Language

_HALVINGS = 60  # take the gap around an edge down to the precision of a double
_LONGEST_TYPED_NUMBER = 12  # characters. A longer edge was worked out, and is rounded to be shown

Measure = Callable[[Answers], Floats]  # gives a row of values for each household


@dataclass(frozen=True)
class Level:
    """One line: its words, an answer that falls under it, and what the measure gives there."""

    name: str
    stored: float
    values: tuple[float, ...] | None  # None if a household with this answer cannot be scored


@dataclass(frozen=True)
class Levels:
    """The levels of one base question, under a measure of it and of its functions."""

    question: Question
    tracing: Tracing
    pieces: Sequence[Piece]  # those that the measure reads
    measure: Measure
    language: Language

    def values_at(self, stored: Any) -> Floats:
        """The measure's row for each answer; NaN where it cannot be scored."""
        answers, can_be_scored = self.tracing.worked_out(self.question.name, np.asarray(stored))
        return np.where(can_be_scored[:, None], self.measure(answers), np.nan)

    def amounts(self) -> Floats:
        """The numbers to try."""
        return self.tracing.possible_amounts(self.question.name, self.pieces)

    def listed(self) -> list[Level]:
        """Every answer but a number's amounts. A blank comes last, if the survey had any."""
        question, say = self.question, self.language.say
        names: dict[Any, str] = listed_answers(question, self.language)
        if question.kind == "number":
            names = question.own_answers_in(self.language)
        if question.blanks:
            is_asked = self.tracing.plan[question.name]
            blank = np.nan if question.kind == "number" else BLANK
            names[blank] = say("no answer") if is_asked else say("cannot be worked out")
        return self._named(list(names.values()), list(names))

    def each_amount(self, most: int) -> list[Level] | None:
        """A level for each amount, or for each whole one of a count. None if over `most`."""
        is_count = self.question.count
        amounts = self.tracing.possible_amounts(self.question.name, self.pieces, whole=is_count)
        listed = (amounts[amounts >= 0] if is_count else amounts).tolist()
        if len(listed) > most:
            return None
        return self._named(list(map(self.language.number, listed)), listed)

    def spans(self, most: int) -> list[Level] | None:
        """The spans of a number in which the measure is constant. None if there are over `most`."""
        if self.question.allowed.ends_only:
            return self.each_amount(most)
        amounts = self.amounts()
        values = self.values_at(amounts)
        for _ in range(_HALVINGS):
            before = _changes(values)
            if len(before) >= most:
                return None
            middles = (amounts[before] + amounts[before + 1]) / 2
            middles = np.setdiff1d(np.floor(middles) if self._is_whole else middles, amounts)
            if not len(middles):
                break
            places = np.searchsorted(amounts, middles)
            amounts = np.insert(amounts, places, middles)
            values = np.insert(values, places, self.values_at(middles), axis=0)
        runs = np.split(amounts, _changes(values) + 1)
        return self._named(self._span_names(runs), [run[0] for run in runs])

    @property
    def _is_whole(self) -> bool:
        return self.question.allowed.whole

    def _span_names(self, runs: list[Floats]) -> list[str]:
        starts: list[End | None] = [End(runs[0][0]) if len(runs[0]) == 1 else None]
        ends: list[End | None] = []
        for earlier, later in pairwise(runs):
            end, start = self._edge(float(earlier[-1]), float(later[0]))
            ends.append(end)
            starts.append(start)
        ends.append(End(runs[-1][0]) if len(runs[-1]) == 1 else None)
        return [
            span_name(start, end, self.language, count=self._is_whole)
            for start, end in zip(starts, ends, strict=True)
        ]

    def _edge(self, last: float, first: float) -> tuple[End, End]:
        """The end of one span and the start of the next, from the two numbers that meet there."""
        if self._is_whole:
            return End(last), End(first)
        edge = min(first, last, key=lambda number: len(repr(number)))
        shown = edge if len(repr(edge)) <= _LONGEST_TYPED_NUMBER else float(exact(edge))
        return End(shown, included=edge == last), End(shown, included=edge == first)

    def _named(self, names: Sequence[str], stored: Sequence[float]) -> list[Level]:
        if not stored:
            return []
        rows = self.values_at(stored)
        return [
            Level(name, answer, None if np.isnan(row).any() else tuple(row.tolist()))
            for name, answer, row in zip(names, stored, rows, strict=True)
        ]


def _changes(values: Floats) -> Ints:
    """The rows that differ from the next."""
    comparable = np.nan_to_num(values, nan=np.inf)
    return np.flatnonzero((comparable[1:] != comparable[:-1]).any(axis=1))

"""The points for each question, as tables that can be read off by hand.

The tool's own rule is evaluated on every possible answer. So all that depends on one answer, such
as `age` and `age^2`, comes out as one table.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.export.card.levels import Level, Levels, Measure
from povspec.tool.listing import exact, sum_formula
from povspec.tool.pieces import Answers, Piece, Value
from povspec.tool.rule import Additive, Effect
from povspec.tool.tracing import Tracing
from povspec.translation import Language

_FEW_LINES = 12  # a number with more values than this is multiplied, where that is possible
_MOST_LINES = 200
_MOST_CASES = 24

BySum = list[list[Effect]]


@dataclass(frozen=True)
class Line:
    """An answer, and what it adds to each sum."""

    answer: str
    points: Sequence[str]


@dataclass(frozen=True)
class Case:
    """A question's table, for households whose other answers meet the condition, if any."""

    condition: str
    lines: Sequence[Line]
    grid: Sequence[Line] = ()  # a long run of whole numbers, printed several across


def not_by_hand(name: str, cause: str) -> PovspecError:
    """The fault for a part of the rule that no card can hold."""
    return PovspecError(
        f"{name} cannot be scored by hand, since {cause}. For a paper card, fit a model with "
        "card=true. For this tool, use --to xlsx, html or xlsform"
    )


class PointTables:
    """Splits an additive rule into a table for each base question.

    `refer` gives the words for a question's answer, for a table that depends on another.
    """

    def __init__(
        self, rule: Additive, tracing: Tracing, refer: Callable[[str], str], language: Language
    ) -> None:
        self.tracing = tracing
        self.refer = refer
        self.language = language
        self.effects: dict[str, BySum] = defaultdict(lambda: [[] for _ in rule.sums])
        for position, total in enumerate(rule.sums):
            for effect in total.effects:
                self.effects[self._table_for(effect)][position].append(effect)

    def _table_for(self, effect: Effect) -> str:
        """An interaction goes under its number, or else under its last question."""
        numbers = [piece for piece in effect.pieces if isinstance(piece, Value)]
        return self.tracing.base[(numbers or effect.pieces)[-1].question]

    def cases(self, base: str) -> list[Case]:
        """The question's tables: one, unless its points depend on other answers."""
        sums = self.effects[base]
        by_base: dict[str, list[Piece]] = defaultdict(list)
        for piece in (p for effects in sums for effect in effects for p in effect.pieces):
            by_base[self.tracing.base[piece.question]].append(piece)
        own_pieces = by_base.pop(base)
        conditions = [self._conditions(base, other, pieces) for other, pieces in by_base.items()]
        if math.prod(map(len, conditions)) > _MOST_CASES:
            raise not_by_hand(base, f"its points depend on {', '.join(by_base)} in too many ways")
        cases = []
        for combination in product(*conditions):
            given = {name: stored for _, answers in combination for name, stored in answers.items()}
            levels = self._levels(base, own_pieces, _points_given(sums, given))
            cases.append(self._case([words for words, _ in combination], levels, sums))
        return cases

    def _levels(self, base: str, pieces: Sequence[Piece], measure: Measure) -> Levels:
        return Levels(self.tracing.questions[base], self.tracing, pieces, measure, self.language)

    def _conditions(self, base: str, other: str, pieces: list[Piece]) -> list[tuple[str, Answers]]:
        """The answers to `other` that make a difference, each in words and with an example."""

        def multipliers(answers: Answers) -> Floats:
            return np.column_stack([piece.of(answers[piece.question]) for piece in pieces])

        levels = self._levels(other, pieces, multipliers)
        spans = levels.spans(_MOST_CASES) if levels.question.kind == "number" else []
        if spans is None:
            raise not_by_hand(base, f"its points depend on {other} in too many ways")
        alike: dict[object, list[Level]] = defaultdict(list)
        for level in (*spans, *levels.listed()):
            if level.values is not None:
                alike[level.values].append(level)
        conditions: list[tuple[str, Answers]] = []
        for group in alike.values():
            names = self.language.either(f'"{level.name}"' for level in group)
            words = self.language.say("{one} is {other}", one=self.refer(other), other=names)
            example, _ = self.tracing.worked_out(other, np.array([group[0].stored]))
            conditions.append((words, example))
        return conditions

    def _case(self, conditions: list[str], levels: Levels, sums: BySum) -> Case:
        say = self.language.say
        condition = ""
        for words in conditions:
            condition = say("{one} and {other}", one=condition, other=words) if condition else words
        condition = say("If {test}:", test=condition) if condition else ""
        listed = self._lines(levels.listed(), len(sums))
        if levels.question.kind != "number":
            return Case(condition, listed)
        is_stepped = not any(isinstance(piece, Value) for piece in levels.pieces)
        spans = levels.spans(_MOST_LINES if is_stepped else _FEW_LINES)
        if spans:
            return Case(condition, [*self._lines(spans, len(sums)), *listed])
        formulas = _straight_lines(levels) or _own_formulas(levels, sums)
        if formulas:
            return Case(condition, [*self._formula_lines(levels, formulas), *listed])
        each = levels.each_amount(_MOST_LINES)
        if each is None:
            functions = ", ".join(dict.fromkeys(piece.question for piece in levels.pieces))
            raise not_by_hand(functions, f"{levels.question.name} has too many values to list")
        amounts = self._lines(each, len(sums))
        if len(sums) == 1:
            return Case(condition, listed, grid=amounts)
        return Case(condition, [*amounts, *listed])

    def _lines(self, levels: Sequence[Level], sums: int) -> list[Line]:
        lines = []
        for level in levels:
            if level.values is None:
                words = self.language.say("{answer} (cannot be scored)", answer=level.name)
                lines.append(Line(words, [""] * sums))
            else:
                points = [exact(round(value, 12)) for value in level.values]
                lines.append(Line(level.name, list(map(self.language.numeral, points))))
        return lines

    def _formula_lines(self, levels: Levels, formulas: list[str]) -> list[Line]:
        """A line that multiplies the number, and one for any span that cannot be scored."""
        say = self.language.say
        points = [self.language.numeral(each).replace("*", "\u00d7") for each in formulas]
        name = levels.question.name
        scoreable = replace(levels, measure=lambda answers: np.zeros((len(answers[name]), 1)))
        spans = scoreable.spans(_FEW_LINES)
        if spans is None:
            raise not_by_hand(name, "too many of its values cannot be scored")
        lines = []
        for span in spans:
            if span.values is None:
                lines += self._lines([span], len(points))
            else:
                lines.append(Line(say("{numbers}, as x", numbers=span.name), points))
        return lines


def _points_given(sums: BySum, given: Answers) -> Measure:
    """The measure of what these effects add to each sum, where other answers are as given."""

    def points(answers: Answers) -> Floats:
        size = len(next(iter(answers.values())))
        every = {**{name: np.repeat(stored, size) for name, stored in given.items()}, **answers}
        totals = [sum((effect.of(every) for effect in each), np.zeros(size)) for each in sums]
        return np.column_stack(totals)

    return points


def _straight_lines(levels: Levels) -> list[str] | None:
    """Each sum's points as `slope * x + intercept`, if that holds for every amount."""
    amounts = levels.amounts()
    values = levels.values_at(amounts)
    can_be_scored = ~np.isnan(values).any(axis=1)
    amounts, values = amounts[can_be_scored], values[can_be_scored]
    slopes = (values[-1] - values[0]) / (amounts[-1] - amounts[0])
    nearest_zero = np.argmin(np.abs(amounts))
    intercepts = np.round(values[nearest_zero] - slopes * amounts[nearest_zero], 12)
    if not np.allclose(values, np.outer(amounts, slopes) + intercepts, rtol=1e-9, atol=1e-9):
        return None
    formulas = []
    for slope, intercept in zip(slopes, intercepts, strict=True):
        added = f" {'-' if intercept < 0 else '+'} {exact(abs(intercept))}" if intercept else ""
        formulas.append(f"{exact(slope)} * x{added}" if slope else exact(intercept))
    return formulas


def _own_formulas(levels: Levels, sums: BySum) -> list[str] | None:
    """Each sum's distance from its centre, if every effect is of the number itself and no more."""
    for effect in (effect for effects in sums for effect in effects):
        first, *others = effect.pieces
        if others or not isinstance(first, Value) or first.question != levels.question.name:
            return None
    return list(map(sum_formula, sums))

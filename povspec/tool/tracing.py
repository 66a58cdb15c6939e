"""Traces derived questions back to those that are asked, and lists the answers possible to each."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.files.origin import Origin
from povspec.language.tree import Number, walk
from povspec.language.words import is_numeral
from povspec.questions.question import Question
from povspec.tool.pieces import Bands, Piece

FAR = 1e15  # stands for the end of a range that has none
_GRID = 2001  # numbers tried in a range that is too wide or too fine to try in full

ColumnsRead = str | tuple[str, ...] | None
Plan = Mapping[str, ColumnsRead]  # by question: the file's columns to read, or None to derive it


@dataclass(frozen=True)
class Tracing:
    """How the questions of a plan follow from each other.

    A question's roots are the asked questions that it is worked out from. Its base is the one
    question that it is a function of: `age` for `age^2`, and itself for `members / rooms`.
    """

    questions: Mapping[str, Question]
    scored: Collection[str]
    plan: Plan

    @cached_property
    def roots(self) -> dict[str, tuple[str, ...]]:
        """Each question's roots. A question that is asked is its own."""
        roots: dict[str, tuple[str, ...]] = {}
        for name, source in self.plan.items():
            of_inputs = () if source else self.questions[name].inputs
            found = [root for each in of_inputs for root in roots[each]]
            roots[name] = tuple(dict.fromkeys(found)) or (name,)
        return roots

    @cached_property
    def base(self) -> dict[str, str]:
        """Each question's base."""
        bases: dict[str, str] = {}
        for name, source in self.plan.items():
            of_inputs = set() if source else {bases[each] for each in self.questions[name].inputs}
            bases[name] = of_inputs.pop() if len(of_inputs) == 1 else name
        return bases

    def roots_of(self, names: Iterable[str]) -> tuple[str, ...]:
        """The roots of these questions, in the plan's order."""
        roots = {root for name in names for root in self.roots[name]}
        return tuple(name for name in self.plan if name in roots)

    def never_blank(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those of their roots for which the survey had no blanks."""
        return tuple(root for root in self.roots_of(names) if not self.questions[root].blanks)

    def worked_out(self, base: str, stored: Any) -> tuple[dict[str, Any], Flags]:
        """For these answers to a base: those to each function of it, and which can be scored."""
        answers = {base: stored}
        can_be_scored = np.ones(len(stored), bool)
        origin = Origin(("",), np.arange(len(stored)))
        for question in self._functions_of(base):
            column = question.derived(self.questions, answers, origin)
            answers[question.name], refused = question.read(column)
            if refused is not None:
                can_be_scored &= ~refused
            if question.name in self.scored and not question.blanks:
                can_be_scored &= ~question.is_blank(answers[question.name])
        return answers, can_be_scored

    def _functions_of(self, base: str) -> list[Question]:
        return [self.questions[name] for name in self.plan if self.base[name] == base != name]

    def possible_answers(self, base: str, pieces: Iterable[Piece]) -> Any:
        """A base's possible answers in stored form, with a blank if the survey had any."""
        question = self.questions[base]
        if question.kind != "number":
            return np.array(question.levels)
        blank = [np.nan] if question.blanks else []
        return np.array([*self.possible_amounts(base, pieces), *question.own_answers, *blank])

    def possible_amounts(self, base: str, pieces: Iterable[Piece], whole: bool = False) -> Floats:
        """A number's possible amounts, ascending. Of many, a fine grid that has each band's edge.

        Args:
            base: The question.
            pieces: Those of the rule that read it, or a function of it.
            whole: Whether to leave out fractions, even if its range allows them.
        """
        question = self.questions[base]
        allowed = question.allowed
        low = -FAR if allowed.low is None else allowed.low
        high = FAR if allowed.high is None else allowed.high
        whole = whole or allowed.whole
        if whole and high - low < _GRID:
            amounts = np.arange(np.ceil(low), np.floor(high) + 1)
        else:
            # A log or a ratio changes fastest near zero, and a test or a band at its constant.
            sizes = np.array(
                [*np.geomspace(1 / FAR, FAR, _GRID), 0, *self._constants(base, pieces)]
            )
            marks = np.concatenate([sizes, -sizes, np.linspace(low, high, _GRID)])
            amounts = np.concatenate([np.floor(marks), np.ceil(marks)]) if whole else marks
        no_amounts = [*question.missing_numbers, *question.own_answers]
        return np.unique(amounts[~allowed.refuses(amounts) & ~np.isin(amounts, no_amounts)] + 0.0)

    def _constants(self, base: str, pieces: Iterable[Piece]) -> Floats:
        """The bands' edges and the formulas' constants, each with its nearest neighbours."""
        functions = self._functions_of(base)
        nodes = [node for question in functions for node in walk(question.tree)]
        codes = [answer.code for question in functions for answer in question.answers]
        constants = [node.value for node in nodes if isinstance(node, Number)]
        constants += map(float, filter(is_numeral, codes))  # as those of `C(rooms)`
        constants += [edge for piece in pieces if isinstance(piece, Bands) for edge in piece.edges]
        sizes = np.abs([each for each in constants if each])
        return np.concatenate([sizes, np.nextafter(sizes, 0), np.nextafter(sizes, np.inf)])

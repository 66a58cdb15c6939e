"""Gathers the questions that a study uses, with every household's answers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from povspec.errors import AlreadyReported, PovspecError
from povspec.language.spec import Indicator
from povspec.language.tree import Call, Name, Number, Text, Tree, name_of, text
from povspec.language.words import is_numeral
from povspec.survey.column import Column
from povspec.survey.comparison import yes_answers
from povspec.survey.evaluation import Scope
from povspec.survey.frame import Ledger
from povspec.survey.inference import infer
from povspec.survey.outline import Outline
from povspec.survey.question import Question
from povspec.survey.slabs import Slabs
from povspec.survey.whole import Whole


class Questionnaire:
    def __init__(self, slabs: Slabs, outline: Outline, sizes: Collection[str]) -> None:
        """`sizes` names the columns that count a household's members."""
        self.said, self.sizes = outline.indicators, sizes
        self.whole = Whole(slabs, outline.derive, self._dress)
        self.ledger: Ledger = Counter()
        self.questions: dict[str, Question] = {}
        self.answers: dict[str, Any] = {}
        self._own_labels: dict[str, dict[str, str]] = {}
        self._failed: set[str] = set()

    def _dress(self, column: Column) -> Column:
        """The spec's labels and missing codes hold wherever the column is used."""
        self._own_labels[column.name] = dict(column.labels)
        said = self.said.get(column.name, Indicator())
        if not (said.labels or said.missing or said.yes):
            return column
        labels = {**column.labels, **said.labels}
        return replace(
            column, labels=labels, missing=column.missing | set(said.missing), yes=tuple(said.yes)
        )

    def add(self, factor: Tree) -> Question:
        name = name_of(factor)
        if name in self._failed:
            raise AlreadyReported
        if name not in self.questions:
            self._failed.add(name)
            self.questions[name], self.answers[name] = self._ask(factor, name)
            self._failed.remove(name)
        return self.questions[name]

    def _ask(self, factor: Tree, name: str) -> tuple[Question, Any]:
        said = self.said.get(name, Indicator())
        formula, tree = self.whole.derive.get(name), factor
        if not isinstance(factor, Name):
            formula = tree = self._as_numbers(factor)
            if isinstance(factor, Call) and factor.op == "C":
                base = self.said.get(name_of(factor.args[0]), said)
                said = base.model_copy(update={"type": "category", "yes": []})
        if isinstance(formula, Call) and formula.op == "one_of" and not (said.type or said.yes):
            said = said.model_copy(update={"type": "category"})
        column = self.whole.digest(tree, thinned=said.type in (None, "number")).column
        column = column if column.name == name else replace(column, name=name)
        question = infer(column, said, self._own_labels.get(name, {}))
        stored = self.whole.gather(partial(_read, question, tree))
        blank = question.is_blank(stored)
        if column.refusals and (refused := int(blank.sum() - column.entries.counts @ column.blank)):
            self.ledger[f'{name}: "don\'t know" or refused, so taken as no answer'] = refused
        positive = name in self.sizes and question.count and not (stored == 0).any()
        question = replace(question, blanks=bool(blank.any()), positive=positive)
        if formula is None:
            return question, stored
        derived = replace(question, formula=text(formula))
        return derived if self._reproduces(derived, stored) else question, stored

    def _reproduces(self, question: Question, stored: Any) -> bool:
        """A tool keeps a formula only if its own questions give the survey's values again.

        They cannot where an input is an id, say. The tool then needs the derived column itself.
        """
        for name in question.inputs:
            try:
                self.add(Name(name))
            except AlreadyReported:
                raise
            except PovspecError:
                self._failed.discard(name)
                return False
        for rows, frame in self.whole.slabs:
            answers = {name: np.asarray(self.answers[name][rows]) for name in question.inputs}
            again = question.read(question.derived(self.questions, answers, frame.origin))[0]
            if not np.array_equal(again, stored[rows], equal_nan=True):
                return False
        return True

    def _as_numbers(self, tree: Tree) -> Tree:
        """In a term's arithmetic, a yes/no indicator is 1 or 0, however its file codes it."""
        if isinstance(tree, Name) and yes_answers(next(self.whole.scopes())[1].column(tree.name)):
            question = self.add(tree)
            if question.kind == "binary" and any(
                a.code != f"{a.value:g}" for a in question.answers
            ):
                yes = [a.code for a in question.answers if a.value]
                codes = [Number(float(c)) if is_numeral(c) else Text(c) for c in yes]
                return Call("in", (tree, *codes)) if codes else Call("*", (tree, Number(0)))
        if isinstance(tree, Call) and tree.op not in ("==", "!=", "in", "C", "missing"):
            return Call(tree.op, tuple(self._as_numbers(arg) for arg in tree.args))
        return tree


def _read(question: Question, tree: Tree, scope: Scope) -> Any:
    column = scope.evaluate(tree)
    stored, unknown = question.read(column)
    if unknown is not None and unknown.any():
        raise PovspecError(
            f"{column.origin.cite(unknown)}: cannot tell the answer to {question.name}"
        )
    return stored

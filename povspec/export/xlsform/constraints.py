"""The gate's ranges and `valid` rules as constraints, which stop a slip as it is typed.

The calculations check everything again, and give the reason.
"""

from dataclasses import dataclass

import numpy as np

from povspec.export import wording
from povspec.export.arithmetic import Steps
from povspec.export.formula_words import FormulaWords, written_out
from povspec.export.printing import Dialect, positional
from povspec.export.reading import Reading
from povspec.export.xlsform import xpath
from povspec.language.tree import Name, Tree
from povspec.questions.question import Question
from povspec.tool.submissions.naming import NO_ANSWER, NOT_LISTED, choice_name
from povspec.tool.tool import Tool
from povspec.tool.tracing import Tracing
from povspec.translation import Language


@dataclass(frozen=True)
class _Rule:
    question: Question  # whose `valid` it is
    is_broken: Tree
    checked_at: str  # the last question asked of those that it reads


class Constraints:
    """Each asked question's constraint, and the message for an answer that fails it."""

    def __init__(self, tool: Tool, tracing: Tracing) -> None:
        self.tool = tool
        self.reading = Reading(tool, tracing, Steps(), "codes", None)
        self.asked = [asked.question.name for asked in self.reading.asked]
        self.rules = []
        for is_broken, reason in self.reading.faults:
            question = reason.cause.question
            if question and reason.cause.kind == "broken_rule":
                read = question.checked_against or (question.name,)
                roots = [root for name in read for root in tracing.roots[name]]
                self.rules.append(_Rule(question, is_broken, max(roots, key=self.asked.index)))

    def _rules_at(self, question: Question) -> list[_Rule]:
        return [rule for rule in self.rules if rule.checked_at == question.name]

    def test(self, question: Question) -> str:
        """The constraint, or "" for none."""
        rules = self._rules_at(question)
        tests = [f"not({self._written_in_full(rule.is_broken, question)})" for rule in rules]
        return " and ".join(filter(None, [_range_test(question), *tests]))

    def message(self, question: Question, language: Language) -> str:
        """All that the constraint asks, since ODK does not say which part has failed."""
        questions = self.tool.by_name
        words = FormulaWords(
            questions, lambda name: f'"{questions[name].text_in(language)}"', language
        )
        rules = [rule.question.rule for rule in self._rules_at(question)]
        sentences = [words.requirement(written_out(rule, questions, self.asked)) for rule in rules]
        return " ".join([wording.hint_of(question, language), *sentences]).strip()

    def _written_in_full(self, tree: Tree, checked: Question) -> str:
        """ODK tests an answer before it recalculates, so no calculated field will serve."""
        answers = {}
        for name in self.asked:
            field = "." if name == checked.name else xpath.answer_to(name)
            question, quantity = self.tool.by_name[name], self.reading.answers[name]
            answers[quantity.value] = _value(question, field)
            answers[quantity.known] = _is_answered(question, field)
        steps = self.reading.steps.trees

        def step(name: str) -> str:
            return answers.get(Name(name)) or dialect.print(steps[name])

        def cell(function: str, index: int) -> str:
            raise AssertionError("a rule reads answers, and never cells")

        dialect = Dialect(xpath.PATTERNS, name=step, pick=xpath.pick, cell=cell)
        return dialect.print(tree)


def _value(question: Question, field: str) -> str:
    """The number or the answer's position, and 0 for a blank."""
    if question.kind == "number":
        return f"if(string({field}) = '', 0, number({field}))"
    names = [choice_name(answer.code) for answer in question.answers]
    positions = [f"if(selected({field}, '{name}'), {at}, 0)" for at, name in enumerate(names)]
    return f"({' + '.join(positions)})"


def _is_answered(question: Question, field: str) -> str:
    blanks = [f"selected({field}, '{name}')" for name in (NO_ANSWER, NOT_LISTED)]
    if question.kind == "number":
        codes = np.array(question.missing_numbers)
        blanks = [f"{field} = {positional(c)}" for c in codes[~question.allowed.refuses(codes)]]
    is_empty = f"string({field}) = ''"
    return f"if({' or '.join([is_empty, *blanks])}, 0, 1)"


def _range_test(question: Question) -> str:
    """The field's type sees to it that a whole number is one."""
    if question.kind != "number":
        return ""
    allowed = question.allowed
    low, high = (None if end is None else positional(end) for end in (allowed.low, allowed.high))
    tests = [f". {test} {end}" for test, end in ((">=", low), ("<=", high)) if end is not None]
    tests += [f". != {positional(code)}" for code in allowed.refused_codes]
    if allowed.ends_only:
        tests = [f"(. = {low} or . = {high})"]
    codes = [f". = {positional(code)}" for code in question.own_answers]
    return f"({' or '.join([' and '.join(tests), *codes])})" if tests else ""

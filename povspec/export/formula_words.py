"""A formula or a `valid` rule in words, for a reader who has the questions and not the columns."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass

from povspec.language.tree import (
    COMPARISONS,
    PRECEDENCE,
    Call,
    Name,
    Number,
    Text,
    Tree,
    rewrite,
    walk,
)
from povspec.questions.question import Question
from povspec.tables.comparison import means
from povspec.translation import Language

_SIGNS = {"+": "+", "-": "\u2212", "*": "\u00d7", "/": "\u00f7"}
_TESTS = (*COMPARISONS, "in", "and", "or", "not", "missing")
_BY_HAND = (*_SIGNS, *_TESTS, "neg", "min", "max", "round", "floor", "ifelse", "coalesce", "C")


def written_out(tree: Tree, questions: Mapping[str, Question], kept: Container[str]) -> Tree:
    """The tree with each question replaced by its formula, except those that are `kept`."""

    def replaced(node: Tree) -> Tree:
        if isinstance(node, Name) and node.name not in kept:
            return written_out(questions[node.name].tree, questions, kept)
        return node

    return rewrite(tree, replaced)


def is_by_hand(tree: Tree) -> bool:
    """Whether the formula needs nothing beyond comparing, rounding and the four operations."""
    return all(node.op in _BY_HAND for node in walk(tree) if isinstance(node, Call))


def used_as_numbers(tree: Tree) -> set[str]:
    """The questions whose answer the formula treats as a number, and does not just match."""
    numeric = (*_SIGNS, "neg", "min", "max", "round", "floor", "<", "<=", ">", ">=")
    calls = [node for node in walk(tree) if isinstance(node, Call) and node.op in numeric]
    return {arg.name for call in calls for arg in call.args if isinstance(arg, Name)}


def always_needed(tree: Tree) -> set[str]:
    """The questions whose blank leaves the formula without a value, whatever the others are."""
    if not isinstance(tree, Call):
        return {tree.name} if isinstance(tree, Name) else set()
    if tree.op in ("coalesce", "missing"):
        return set()
    return set().union(*map(always_needed, tree.args[:1] if tree.op == "ifelse" else tree.args))


@dataclass(frozen=True)
class FormulaWords:
    """Puts formulas into words. `refer` gives the words for a question's answer, from its name."""

    questions: Mapping[str, Question]
    refer: Callable[[str], str]
    language: Language

    def requirement(self, rule: Tree) -> str:
        """A `valid` rule as a sentence."""
        return self.language.say("Check that {rule}.", rule=self.test(rule))

    def formula(self, tree: Tree) -> str:
        """A formula that gives a yes or no as a statement, and any other as a value."""
        return self.test(tree) if _is_test(tree) else self.value(tree)

    def test(self, tree: Tree) -> str:
        """A condition, as a statement that is true or false."""
        say = self.language.say
        if not _is_test(tree):
            return say("{one} is {other}", one=self._operand(tree), other=say("yes"))
        assert isinstance(tree, Call)
        if tree.op == "missing":
            return say("{one} is blank", one=self._operand(tree.args[0]))
        if tree.op not in ("and", "or", "not"):
            return self._comparison(tree)
        one, other = (self._clause(tree.args[at], tree.op) for at in (0, -1))
        if tree.op == "not":
            return say("it is not so that {test}", test=one)
        if tree.op == "and":
            return say("{one} and {other}", one=one, other=other)
        return self.language.either([one, other])

    def value(self, tree: Tree) -> str:
        """A number or a text."""
        say = self.language.say
        if isinstance(tree, Name):
            return self.refer(tree.name)
        if isinstance(tree, Number):
            return self.language.number(tree.value)
        if isinstance(tree, Text):
            return f'"{tree.value}"'
        if _is_test(tree):
            return say("{yes} if {test}, otherwise {no}", yes=1, test=self.test(tree), no=0)
        if tree.op in _SIGNS:
            left = self._operand(tree.args[0], PRECEDENCE[tree.op])
            right = self._operand(tree.args[1], PRECEDENCE[tree.op] + 1)
            return f"{left} {_SIGNS[tree.op]} {right}"
        return self._function(tree)

    def _function(self, call: Call) -> str:
        say = self.language.say
        if call.op == "ifelse":
            yes, no = map(self._operand, call.args[1:])
            test = self.test(call.args[0])
            return say("{yes} if {test}, otherwise {no}", yes=yes, test=test, no=no)
        first, *others = operands = [self._operand(arg) for arg in call.args]
        listed = "; ".join(operands)  # a comma may be a decimal mark
        match call.op:
            case "C":
                return first
            case "neg":
                return _SIGNS["-"] + first
            case "min":
                return say("the least of {values}", values=listed)
            case "max":
                return say("the greatest of {values}", values=listed)
            case "coalesce":
                return say("the first that is not blank of {values}", values=listed)
            case "floor":
                return say("{value} rounded down", value=first)
            case "round" if others:
                return say("{value} rounded (decimals: {places})", value=first, places=others[0])
            case "round":
                return say("{value} rounded", value=first)
        return f" {call.op} ".join(operands) if call.op in PRECEDENCE else f"{call.op}({listed})"

    def _comparison(self, call: Call) -> str:
        say = self.language.say
        left, *rights = call.args
        one = self._operand(left, PRECEDENCE["+"])
        if call.op in ("==", "!=", "in"):
            other = self.language.either(self._answer(right, left) for right in rights)
            if call.op == "!=":
                return say("{one} is not {other}", one=one, other=other)
            return say("{one} is {other}", one=one, other=other)
        other = self._operand(rights[0], PRECEDENCE["+"])
        return {
            "<": say("{one} is less than {other}", one=one, other=other),
            "<=": say("{one} is at most {other}", one=one, other=other),
            ">": say("{one} is more than {other}", one=one, other=other),
            ">=": say("{one} is at least {other}", one=one, other=other),
        }[call.op]

    def _answer(self, constant: Tree, compared_with: Tree) -> str:
        """A constant as the label that the reader sees, if it stands for a listed answer."""
        if isinstance(constant, Number | Text) and isinstance(compared_with, Name):
            question = self.questions[compared_with.name]
            names = question.answer_names(self.language) if question.kind != "number" else []
            for answer, name in zip(question.answers, names, strict=False):
                if means(constant.value, answer.code, answer.label):
                    return f'"{name}"'
        return self._operand(constant, PRECEDENCE["+"])

    def _operand(self, tree: Tree, enclosing: int = PRECEDENCE["^"]) -> str:
        """A value, in brackets unless it is a single one or binds at least as tightly."""
        is_tight = not isinstance(tree, Call) or (
            tree.op in _SIGNS and PRECEDENCE[tree.op] >= enclosing
        )
        return self.value(tree) if is_tight else f"({self.value(tree)})"

    def _clause(self, tree: Tree, joined_by: str) -> str:
        is_mixed = isinstance(tree, Call) and tree.op in {"and", "or", "not"} - {joined_by}
        return f"({self.test(tree)})" if is_mixed else self.test(tree)


def _is_test(tree: Tree) -> bool:
    return isinstance(tree, Call) and tree.op in _TESTS

"""A derived question's formula as plain arithmetic, with a flag for whether it has a value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.export import operators
from povspec.export.arithmetic import ONE, ZERO, Steps, flag, holds, op, pick, when
from povspec.files.column import Column
from povspec.files.origin import Origin
from povspec.language.tree import Call, Name, Number, Text, Tree, text
from povspec.language.words import is_numeral
from povspec.questions.question import Question
from povspec.tables import comparison
from povspec.tables.families import SEVERAL, one_of_answers


@dataclass(frozen=True)
class Quantity:
    """A number; or, with `options`, the position of one of that column's rows."""

    value: Tree  # 0 where it is not known
    known: Tree  # 1 or 0
    options: Column | None = None


def column_of(cells: Sequence[str]) -> Column:
    """These texts as a column that comes from no file."""
    return Column("", pa.array(cells, pa.string()), Origin(("",), np.arange(len(cells))))


def options_of(question: Question) -> Column:
    """A column with one row for each of a question's answers."""
    positions = np.arange(len(question.answers))
    return question.as_column(positions, Origin(("",), positions))


class Formulas:
    """Translates formulas into steps.

    An export cannot compare texts as Python does. So an operation on a categorical answer is
    worked out here for every option, and the export looks the result up.
    """

    def __init__(
        self, steps: Steps, questions: Mapping[str, Question], answers: Mapping[str, Quantity]
    ) -> None:
        self.steps = steps
        self.questions = questions
        self.answers = answers

    def number(self, tree: Tree) -> Quantity:
        """The formula's value as a number. An option that is not a number is unknown."""
        quantity = self.translate(tree)
        if quantity.options is None:
            return quantity
        return self._looked_up(quantity, quantity.options.numbers())

    def test(self, tree: Tree) -> Quantity:
        """The formula's value as a condition: 0 is false, and any other number is true."""
        quantity = self.translate(tree)
        if quantity.options is None:
            return quantity
        return self._looked_up(quantity, comparison.truth(quantity.options))

    def translate(self, tree: Tree) -> Quantity:
        """The formula's value, whether it is a number or one of several options."""
        if isinstance(tree, Name):
            return self.answers[tree.name]
        if isinstance(tree, Number):
            return Quantity(tree, ONE)
        if isinstance(tree, Text):
            return Quantity(ZERO, ONE, column_of([tree.value]))
        if tree.op == "C":
            return self.translate(tree.args[0])
        if tree.op == "missing":
            return Quantity(self.steps.let(op("-", 1, self._answered(tree.args[0]))), ONE)
        if tree.op == "one_of":
            return self._one_of(tree)
        if tree.op in ("ifelse", "coalesce"):
            return self._choose(tree)
        if tree.op in ("==", "!=", "in"):
            return self._equality(tree)
        return self._arithmetic(tree)

    def _looked_up(self, quantity: Quantity, results: Floats) -> Quantity:
        """The result for the option chosen. NaN marks an option that has none."""
        has_result = self.steps.let(
            pick(quantity.value, np.where(np.isnan(results), 0.0, 1.0).tolist())
        )
        value = self.steps.let(pick(quantity.value, np.nan_to_num(results).tolist()))
        return Quantity(value, self.steps.all([quantity.known, has_result]))

    def _answered(self, tree: Tree) -> Tree:
        quantity = self.translate(tree)
        if quantity.options is None:
            return quantity.known
        results = np.where(comparison.is_missing(quantity.options), np.nan, 0)
        return self._looked_up(quantity, results).known

    def _arithmetic(self, call: Call) -> Quantity:
        read = self.test if call.op in ("and", "or", "not") else self.number
        inputs = [read(arg) for arg in call.args]
        operands = [quantity.value for quantity in inputs]
        conditions = [quantity.known for quantity in inputs]
        for arg, operand in zip(call.args, operands, strict=True):
            for code in self.questions[arg.name].own_answers if isinstance(arg, Name) else ():
                conditions.append(self.steps.let(flag(op("!=", operand, code))))
        domain = operators.domain_test(call.op, operands)
        if domain is not None:
            conditions.append(self.steps.let(flag(domain)))
        known = self.steps.all(conditions)
        value = operators.apply(call.op, operands, self.steps)
        if known != ONE:
            value = when(holds(known), value, 0)
        return Quantity(self.steps.let(value), known)

    def _equality(self, call: Call) -> Quantity:
        first, *others = call.args
        if isinstance(first, Number | Text) and len(others) == 1:
            first, others = others[0], [first]
        matches = [self._equals(first, other) for other in others]
        hits = self.steps.sum(match.value for match in matches)
        value = self.steps.let(flag(op("==" if call.op == "!=" else ">", hits, 0)))
        return Quantity(value, self.steps.all(match.known for match in matches))

    def _equals(self, left: Tree, right: Tree) -> Quantity:
        one, other = self.translate(left), self.translate(right)
        if one.options is not None and isinstance(right, Number | Text):
            return self._looked_up(one, comparison.is_answer(one.options, right.value))
        if one.options is not None and other.options is not None:
            rows, columns = np.indices((len(one.options), len(other.options))).reshape(2, -1)
            origin = Origin(("",), rows)
            same = comparison.same_answers(
                one.options.take(rows, origin), other.options.take(columns, origin)
            )
            pair = self.steps.let(op("+", op("*", one.value, len(other.options)), other.value))
            return self._looked_up(Quantity(pair, self.steps.all([one.known, other.known])), same)
        if isinstance(right, Text):  # a number's label, or yes for 1
            codes = self._numbers_meant(right.value, left)
            matches = self.steps.sum(flag(op("==", one.value, code)) for code in codes)
            return Quantity(matches, one.known)
        one, other = self.number(left), self.number(right)
        same_number = self.steps.let(flag(op("==", one.value, other.value)))
        return Quantity(same_number, self.steps.all([one.known, other.known]))

    def _numbers_meant(self, word: str, compared_with: Tree) -> list[float]:
        """The numbers that a text stands for, when it is compared with a numeric formula."""
        if is_numeral(word):
            return [float(word)]
        labelled = []
        if isinstance(compared_with, Name):
            answers = self.questions[compared_with.name].answers
            labelled = [(answer.code, answer.label) for answer in answers]
        labelled += [("0", ""), ("1", "")]
        return [float(code) for code, label in labelled if comparison.means(word, code, label)]

    def _choose(self, call: Call) -> Quantity:
        """`ifelse` or `coalesce`: the first branch whose test holds, or else the last."""
        if call.op == "ifelse":
            branches = call.args[1:]
            condition = self.test(call.args[0])
            tests = [holds(condition.value)]
            can_choose = condition.known
        else:
            branches = call.args
            tests = [holds(self._answered(branch)) for branch in branches[:-1]]
            can_choose = ONE
        quantities = [self.translate(branch) for branch in branches]
        if all(map(_is_numeric, quantities)):
            quantities = [self.number(branch) for branch in branches]
        else:
            quantities = self._with_shared_options(call, branches, quantities)

        def chosen(values: list[Tree]) -> Tree:
            return self.steps.first(list(zip(tests, values, strict=False)), values[-1])

        known = self.steps.all([can_choose, chosen([quantity.known for quantity in quantities])])
        value = chosen([quantity.value for quantity in quantities])
        return Quantity(value, known, quantities[0].options)

    def _with_shared_options(
        self, call: Call, branches: Sequence[Tree], quantities: Sequence[Quantity]
    ) -> list[Quantity]:
        """The branches as positions in one list, which has the options of each in turn."""
        texts: list[str] = []
        shifted = []
        for branch, quantity in zip(branches, quantities, strict=True):
            if quantity.options is None and not isinstance(branch, Number):
                raise PovspecError(
                    f"{text(call)} mixes numbers and text. Take it as given, with --ask"
                )
            if quantity.options:
                position = self.steps.let(op("+", quantity.value, len(texts)))
                texts += comparison.worded(quantity.options).to_pylist()
            else:
                position = Number(len(texts))
                texts.append(text(branch))
            known = self._answered(branch) if call.op == "coalesce" else quantity.known
            shifted.append((position, known))
        options = column_of(texts)
        return [Quantity(position, known, options) for position, known in shifted]

    def _one_of(self, call: Call) -> Quantity:
        """The position of the dummy that is 1. The options for none and for several come last."""
        steps = self.steps
        dummies = [self.number(arg) for arg in call.args[1:]]
        ones = steps.sum(dummy.value for dummy in dummies)
        position = steps.sum(
            op("*", dummy.value, index) for index, dummy in enumerate(dummies[1:], 1)
        )
        cases = [(op("==", ones, 1), position), (op("==", ones, 0), Number(float(len(dummies))))]
        value = steps.first(cases, otherwise=len(dummies) + 1)
        all_known = steps.all(dummy.known for dummy in dummies)
        known = steps.let(flag(op("or", op(">", ones, 0), holds(all_known))))
        return Quantity(value, known, column_of([*one_of_answers(call), SEVERAL]))


def _is_numeric(quantity: Quantity) -> bool:
    options = quantity.options
    return options is None or bool(options.mostly_numbers or options.yes_or_no)

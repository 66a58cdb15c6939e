"""A derived question's formula as plain arithmetic, with a flag for whether it has a value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from povspec.errors import PovspecError
from povspec.export.arithmetic import ONE, ZERO, Steps, flag, holds, op, pick, when
from povspec.files.column import Column, Origin
from povspec.language.tree import Call, Name, Number, Text, Tree, text
from povspec.language.words import is_numeral
from povspec.questions.question import Question
from povspec.tables import comparison
from povspec.tables.evaluation import SEVERAL, one_of_answers


@dataclass(frozen=True)
class Quantity:
    """A number; or, with `options`, the position of one of that column's rows."""

    value: Tree  # 0 where it is not known
    known: Tree  # 1 or 0
    options: Column | None = None


def column_of(cells: Sequence[str]) -> Column:
    return Column("", pa.array(cells, pa.string()), Origin(("",), np.arange(len(cells))))


def options_of(question: Question) -> Column:
    positions = np.arange(len(question.answers))
    return question.as_column(positions, Origin(("",), positions))


class Formulas:
    """Whatever is asked of an answer is worked out by Python for each option, and looked up."""

    def __init__(
        self, steps: Steps, questions: Mapping[str, Question], known: Mapping[str, Quantity]
    ) -> None:
        self.steps, self.questions, self.known = steps, questions, known

    def _looked_up(self, quantity: Quantity, results: np.ndarray) -> Quantity:
        there = self.steps.let(pick(quantity.value, (1.0 * ~np.isnan(results)).tolist()))
        value = self.steps.let(pick(quantity.value, np.nan_to_num(results).tolist()))
        return Quantity(value, self.steps.all([quantity.known, there]))

    def number(self, tree: Tree) -> Quantity:
        found = self.lower(tree)
        return found if found.options is None else self._looked_up(found, found.options.numbers())

    def test(self, tree: Tree) -> Quantity:
        found = self.lower(tree)
        return (
            found
            if found.options is None
            else self._looked_up(found, comparison.truth(found.options))
        )

    def lower(self, tree: Tree) -> Quantity:
        if isinstance(tree, Name):
            return self.known[tree.name]
        if isinstance(tree, Number):
            return Quantity(tree, ONE)
        if isinstance(tree, Text):
            return Quantity(ZERO, ONE, column_of([tree.value]))
        special: dict[str, Callable[[Call], Quantity]] = {
            "C": lambda call: self.lower(call.args[0]),
            "missing": lambda call: Quantity(
                self.steps.let(op("-", 1, self._answered(call.args[0]))), ONE
            ),
            "one_of": self._one_of,
            **dict.fromkeys(("ifelse", "coalesce"), self._choose),
            **dict.fromkeys(("==", "!=", "in"), self._equality),
        }
        return special.get(tree.op, self._arithmetic)(tree)

    def _answered(self, tree: Tree) -> Tree:
        found = self.lower(tree)
        if found.options is None:
            return found.known
        return self._looked_up(
            found, np.where(comparison.is_missing(found.options), np.nan, 0)
        ).known

    def _arithmetic(self, call: Call) -> Quantity:
        read = self.test if call.op in ("and", "or", "not") else self.number
        steps, inputs = self.steps, [read(arg) for arg in call.args]
        a, b, name = inputs[0].value, inputs[-1].value, call.op
        defined = {
            **dict.fromkeys(("/", "//", "%"), holds(b)),
            "log": op(">", a, 0),
            "sqrt": op(">=", a, 0),
            "exp": op("<", a, 709),
            "^": op("or", op(">", a, 0), op("or", op("and", op("==", a, 0), op(">=", b, 0)),
                    op("and", op("<", a, 0), op("==", b, op("floor", b))))),
        }  # fmt: skip
        tests = [steps.let(flag(defined[name]))] if name in defined else []
        known = steps.all([*(own.known for own in inputs), *tests])
        if name in ("min", "max"):
            value = steps.extreme("<" if name == "min" else ">", [own.value for own in inputs])
        elif name == "round":
            scale = steps.let(op("^", 10, b)) if len(inputs) > 1 else ONE
            size = steps.let(
                op("/", op("floor", op("+", op("*", op("abs", a), scale), 0.5)), scale)
            )
            value = when(op("<", a, 0), op("-", 0, size), size)
        else:
            value = {
                "neg": op("-", 0, a),
                "//": op("floor", op("/", a, b)),
                "%": op("-", a, op("*", b, op("floor", op("/", a, b)))),
                "^": when(op("==", b, 0), 1, op("^", a, b)),
                "not": flag(op("==", a, 0)),
                **{own: flag(op(own, holds(a), holds(b))) for own in ("and", "or")},
                **{own: flag(op(own, a, b)) for own in ("<", "<=", ">", ">=")},
            }.get(name, op(name, *(own.value for own in inputs)))
        return Quantity(steps.let(value if known == ONE else when(holds(known), value, 0)), known)

    def _equality(self, call: Call) -> Quantity:
        first, *others = call.args
        if isinstance(first, Number | Text) and len(others) == 1:
            first, others = others[0], [first]
        each = [self._equals(first, other) for other in others]
        hits = self.steps.sum(own.value for own in each)
        value = self.steps.let(flag(op("==" if call.op == "!=" else ">", hits, 0)))
        return Quantity(value, self.steps.all(own.known for own in each))

    def _equals(self, left: Tree, right: Tree) -> Quantity:
        one, other = self.lower(left), self.lower(right)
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
            labelled = self.questions[left.name].answers if isinstance(left, Name) else ()
            pairs = [*((a.code, a.label) for a in labelled), ("0", ""), ("1", "")]
            codes = [
                float(code) for code, label in pairs if comparison.means(right.value, code, label)
            ]
            codes = [float(right.value)] if is_numeral(right.value) else codes
            return Quantity(
                self.steps.sum(flag(op("==", one.value, code)) for code in codes), one.known
            )
        one, other = self.number(left), self.number(right)
        same_number = self.steps.let(flag(op("==", one.value, other.value)))
        return Quantity(same_number, self.steps.all([one.known, other.known]))

    def _choose(self, call: Call) -> Quantity:
        steps = self.steps
        branches, known = (call.args[1:] if call.op == "ifelse" else call.args), ONE
        if call.op == "ifelse":
            test = self.test(call.args[0])
            tests, known = [holds(test.value)], test.known
        else:
            tests = [holds(self._answered(branch)) for branch in branches[:-1]]
        found, options = [self.lower(branch) for branch in branches], None
        if all(f.options is None or f.options.mostly_numbers or f.options.yes_or_no for f in found):
            found = [self.number(branch) for branch in branches]
        else:
            texts: list[str] = []
            for at, (own, branch) in enumerate(zip(found, branches, strict=True)):
                if own.options is None and not isinstance(branch, Number):
                    raise PovspecError(
                        f"{text(call)} mixes numbers and text. Take it as given, with --ask"
                    )
                shifted = (
                    steps.let(op("+", own.value, len(texts))) if own.options else Number(len(texts))
                )
                found[at] = Quantity(
                    shifted, self._answered(branch) if call.op == "coalesce" else own.known
                )
                texts += (
                    comparison.worded(own.options).to_pylist() if own.options else [text(branch)]
                )
            options = column_of(texts)

        def chosen(parts: list[Tree]) -> Tree:
            return steps.first(list(zip(tests, parts, strict=False)), parts[-1])

        there = steps.all([known, chosen([own.known for own in found])])
        return Quantity(chosen([own.value for own in found]), there, options)

    def _one_of(self, call: Call) -> Quantity:
        steps, dummies = self.steps, [self.number(arg) for arg in call.args[1:]]
        ones = steps.sum(own.value for own in dummies)
        place = steps.sum(op("*", own.value, at) for at, own in enumerate(dummies) if at)
        value = steps.first(
            [(op("==", ones, 1), place), (op("==", ones, 0), len(dummies))], len(dummies) + 1
        )
        known = steps.let(
            flag(op("or", op(">", ones, 0), holds(steps.all(d.known for d in dummies))))
        )
        return Quantity(value, known, column_of([*one_of_answers(call), SEVERAL]))

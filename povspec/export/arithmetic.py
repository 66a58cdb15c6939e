"""The small language that every export prints: steps of plain arithmetic, with no missing values.

Steps are expression trees over `+ - * / ^`, comparisons, `and`, `or`, `ifelse`, `log`, `exp`,
`sqrt`, `abs` and `floor`, and these special functions:

- `pick(i, a, b, ...)`: the i-th constant, from 0.
- `spelling(q)`: which of question q's spellings the cell has, from 1; 0 for none.
- `is_number(q)`, `number(q)`: whether the cell is a number, and that number or 0.
- `in_any_row(flag)`: whether it is 1 in any row of the table. Only SQL is given this.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from povspec.language.tree import Call, Name, Number, Tree

Operand = Tree | float
ZERO: Tree = Number(0.0)
ONE: Tree = Number(1.0)
_MOST_OPERANDS = 12  # operands in one step, which keeps every dialect within its limits


def _as_tree(operand: Operand) -> Tree:
    return Number(float(operand)) if isinstance(operand, int | float) else operand


def op(name: str, *args: Operand) -> Tree:
    """The operator or function `name`, applied to these operands."""
    return Call(name, tuple(map(_as_tree, args)))


def when(test: Tree, yes: Operand, no: Operand) -> Tree:
    """`yes` where the test is true, and `no` elsewhere."""
    return op("ifelse", test, yes, no)


def flag(test: Tree) -> Tree:
    """The indicator of a test: 1 where it is true, and 0 elsewhere."""
    return when(test, 1, 0)


def holds(value: Tree) -> Tree:
    """The test that a number is not 0. It turns an indicator back into a test."""
    return op("!=", value, 0)


def pick(index: Tree, values: Sequence[float]) -> Tree:
    """The constant in position `index` of `values`, counting from 0."""
    return Number(float(values[0])) if len(set(values)) == 1 else op("pick", index, *values)


@dataclass
class Steps:
    """Named results in order. Each tree reads only earlier names."""

    trees: dict[str, Tree] = field(default_factory=dict)
    _names: dict[Tree, Name] = field(default_factory=dict)

    def let(self, tree: Tree) -> Tree:
        """Makes the tree a step, unless it is one already, and gives its name.

        A name or a constant needs no step, and is given back as it is.
        """
        if not isinstance(tree, Call):
            return tree
        if tree not in self._names:
            self._names[tree] = Name(f"v{len(self.trees) + 1}")
            self.trees[self._names[tree].name] = tree
        return self._names[tree]

    def fold(self, operator: str, operands: Iterable[Tree], identity: Tree) -> Tree:
        """A sum or a product, in the order given. `identity` is 0 for a sum, 1 for a product."""
        needed = [operand for operand in operands if operand != identity]
        total = identity
        for count, operand in enumerate(needed, 1):
            total = operand if count == 1 else op(operator, total, operand)
            if count % _MOST_OPERANDS == 0:
                total = self.let(total)
        return self.let(total)

    def sum(self, operands: Iterable[Tree]) -> Tree:
        """The total of the operands; 0 if there are none."""
        return self.fold("+", operands, ZERO)

    def all(self, flags: Iterable[Tree]) -> Tree:
        """1 if every one of these indicators is 1, and otherwise 0."""
        return self.fold("*", dict.fromkeys(flags), ONE)

    def first(self, cases: Sequence[tuple[Tree, Operand]], otherwise: Operand) -> Tree:
        """The value of the first case whose test holds."""
        if len(cases) > _MOST_OPERANDS**2:  # side by side, since MySQL allows no long chain
            starts = range(0, len(cases), _MOST_OPERANDS)
            blocks = [cases[start : start + _MOST_OPERANDS] for start in starts]
            hits = [holds(self.sum(flag(test) for test, _ in block)) for block in blocks]
            values = [self.first(block, 0) for block in blocks]
            return self.first(list(zip(hits, values, strict=True)), otherwise)
        result = _as_tree(otherwise)
        for count, (test, value) in enumerate(reversed(cases), 1):
            result = when(test, value, result)
            if count % _MOST_OPERANDS == 0:
                result = self.let(result)
        return self.let(result)

    def extreme(self, comparison: str, values: Sequence[Tree]) -> Tree:
        """The least, for "<", or the greatest."""
        best = values[0]
        for value in values[1:]:
            best = self.let(when(op(comparison, value, best), value, best))
        return best

    def normal_cdf(self, x: Tree) -> Tree:
        """The standard normal distribution function at x, which SQLite and ODK lack.

        The tail is exp(-x^2 / 2) P(|x|) / Q(|x|) for two polynomials P and Q, which is good to
        1e-14 (Hart et al. 1968, Computer Approximations).
        """
        size = self.extreme("<", [self.let(op("abs", x)), Number(30.0)])

        def polynomial(coefficients: Sequence[float]) -> Tree:
            total: Tree = Number(coefficients[0])
            for coefficient in coefficients[1:]:
                total = op("+", op("*", total, size), coefficient)
            return self.let(total)

        bell = op("exp", op("*", op("*", size, size), -0.5))
        tail = self.let(
            op("/", op("*", bell, polynomial(_HART_NUMERATOR)), polynomial(_HART_DENOMINATOR))
        )
        return self.let(when(op(">", x, 0), op("-", 1, tail), tail))


_HART_NUMERATOR = (
    0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383, 112.079291497871,
    221.213596169931, 220.206867912376,
)  # fmt: skip
_HART_DENOMINATOR = (
    0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461, 296.564248779674,
    637.333633378831, 793.826512519948, 440.413735824752,
)  # fmt: skip

"""The small language that every export prints: steps of plain arithmetic, with no missing values.

Steps are expression trees over `+ - * / ^`, comparisons, `and`, `or`, `ifelse`, `log`, `exp`,
`sqrt`, `abs` and `floor`, and these of their own:

- `pick(i, a, b, ...)`: the i-th constant, from 0.
- `spelling(q)`: which of question q's spellings the cell has, from 1; 0 for none.
- `is_number(q)`, `number(q)`: whether the cell is a number, and that number or 0.
- `in_any_row(flag)`: whether it is 1 in any row of the table. Only SQL is given this.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from povspec.language.tree import Call, Name, Number, Tree

Term = Tree | float
ZERO: Tree = Number(0.0)
ONE: Tree = Number(1.0)
_FAN = 12  # operands in one step, which keeps every dialect within its limits


def op(name: str, *args: Term) -> Tree:
    return Call(name, tuple(Number(float(a)) if isinstance(a, int | float) else a for a in args))


def when(test: Tree, yes: Term, no: Term) -> Tree:
    return op("ifelse", test, yes, no)


def flag(test: Tree) -> Tree:
    return when(test, 1, 0)


def holds(value: Tree) -> Tree:
    return op("!=", value, 0)


def pick(index: Tree, values: Sequence[float]) -> Tree:
    return Number(float(values[0])) if len(set(values)) == 1 else op("pick", index, *values)


@dataclass
class Steps:
    """Named results in order. Each tree reads only earlier names."""

    trees: dict[str, Tree] = field(default_factory=dict)
    _known: dict[Tree, Name] = field(default_factory=dict)

    def let(self, tree: Tree) -> Tree:
        if not isinstance(tree, Call):
            return tree
        if tree not in self._known:
            self._known[tree] = Name(f"v{len(self.trees) + 1}")
            self.trees[self._known[tree].name] = tree
        return self._known[tree]

    def fold(self, name: str, terms: Iterable[Tree], empty: Tree) -> Tree:
        """A sum or a product, in the order given."""
        total, waiting = empty, [term for term in terms if term != empty]
        for at, term in enumerate(waiting):
            total = op(name, total, term) if at else term
            total = self.let(total) if at % _FAN == _FAN - 1 else total
        return self.let(total)

    def sum(self, terms: Iterable[Tree]) -> Tree:
        return self.fold("+", terms, ZERO)

    def all(self, flags: Iterable[Tree]) -> Tree:
        return self.fold("*", dict.fromkeys(flags), ONE)

    def first(self, cases: Sequence[tuple[Tree, Term]], otherwise: Term) -> Tree:
        """The value of the first case whose test holds."""
        result = Number(float(otherwise)) if isinstance(otherwise, int | float) else otherwise
        for at, (test, value) in enumerate(reversed(cases), 1):
            result = when(test, value, result)
            result = self.let(result) if at % _FAN == 0 else result
        return self.let(result)

    def extreme(self, comparison: str, values: Sequence[Tree]) -> Tree:
        """The least, for "<", or the greatest."""
        best = values[0]
        for value in values[1:]:
            best = self.let(when(op(comparison, value, best), value, best))
        return best

    def normal_cdf(self, x: Tree) -> Tree:
        """Hart's (1968) approximation, good to 1e-14. SQLite and ODK have no such function."""
        size = self.extreme("<", [self.let(op("abs", x)), Number(30.0)])

        def polynomial(coefficients: Sequence[float]) -> Tree:
            total: Tree = Number(coefficients[0])
            for coefficient in coefficients[1:]:
                total = op("+", op("*", total, size), coefficient)
            return self.let(total)

        bell = op("exp", op("*", op("*", size, size), -0.5))
        tail = self.let(op("/", op("*", bell, polynomial(_ABOVE)), polynomial(_BELOW)))
        return self.let(when(op(">", x, 0), op("-", 1, tail), tail))


_ABOVE = (
    0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383, 112.079291497871,
    221.213596169931, 220.206867912376,
)  # fmt: skip
_BELOW = (
    0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461, 296.564248779674,
    637.333633378831, 793.826512519948, 440.413735824752,
)  # fmt: skip

"""Prints a step in any dialect. A dialect is a table of patterns and a few functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from povspec.language.tree import COMPARISONS, Name, Number, Text, Tree

_COMMON_PATTERNS = {
    **{name: f"({{}} {name} {{}})" for name in (*"+-*/", *COMPARISONS, "and", "or")},
    **{name: f"{name}({{}})" for name in ("log", "exp", "sqrt", "abs", "floor")},
}


def positional(value: float) -> str:
    """A number with every digit and no exponent, since XPath cannot read exponents."""
    return np.format_float_positional(value, trim="-")


@dataclass(frozen=True)
class Dialect:
    """How one language, such as SQL or JavaScript, writes the arithmetic.

    Attributes:
        patterns: A format string for each operator that it does not write in the common way.
        name: Writes a reference to an earlier step.
        pick: Writes a look-up, given the written index and the constants.
        cell: Writes `spelling`, `is_number` or `number`, given that word and a question's position.
        number: Writes a constant.
    """

    patterns: Mapping[str, str]
    name: Callable[[str], str]
    pick: Callable[[str, Sequence[float]], str]
    cell: Callable[[str, int], str]
    number: Callable[[float], str] = positional

    def print(self, tree: Tree) -> str:
        """The tree as source text in this language."""
        assert not isinstance(tree, Text)
        if isinstance(tree, Name):
            return self.name(tree.name)
        if isinstance(tree, Number):
            if tree.value < 0:
                return f"({self.number(tree.value)})"
            return self.number(abs(tree.value))  # never -0.0
        if tree.op in ("spelling", "is_number", "number"):
            (position,) = _constants(tree.args)
            return self.cell(tree.op, int(position))
        if tree.op == "pick":
            index, *values = tree.args
            return self.pick(self.print(index), _constants(values))
        patterns = {**_COMMON_PATTERNS, **self.patterns}
        return patterns[tree.op].format(*map(self.print, tree.args))


def _constants(trees: Sequence[Tree]) -> list[float]:
    return [tree.value for tree in trees if isinstance(tree, Number)]

"""Prints a step in any dialect. A dialect is a table of patterns and a few functions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from povspec.language.tree import COMPARISONS, Name, Number, Text, Tree

PATTERNS = {
    **{name: f"({{}} {name} {{}})" for name in (*"+-*/", *COMPARISONS, "and", "or")},
    **{name: f"{name}({{}})" for name in ("log", "exp", "sqrt", "abs", "floor")},
}


def positional(value: float) -> str:
    """Every digit, and no exponent, which XPath cannot read."""
    return np.format_float_positional(value, trim="-")


@dataclass(frozen=True)
class Dialect:
    patterns: Mapping[str, str]
    name: Callable[[str], str]
    pick: Callable[[str, Sequence[float]], str]
    cell: Callable[[str, int], str]  # `spelling`, `is_number` or `number`, of that question
    number: Callable[[float], str] = positional

    def print(self, tree: Tree) -> str:
        assert not isinstance(tree, Text)
        if isinstance(tree, Name):
            return self.name(tree.name)
        if isinstance(tree, Number):
            return (
                f"({self.number(tree.value)})" if tree.value < 0 else self.number(abs(tree.value))
            )
        constants = [arg.value for arg in tree.args if isinstance(arg, Number)]
        if tree.op in ("spelling", "is_number", "number"):
            return self.cell(tree.op, int(constants[0]))
        if tree.op == "pick":
            return self.pick(self.print(tree.args[0]), constants[1 - len(tree.args) :])
        return (PATTERNS | dict(self.patterns))[tree.op].format(*map(self.print, tree.args))

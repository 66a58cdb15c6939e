"""The expression tree, and its text form."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    """A numeric constant."""

    value: float


@dataclass(frozen=True)
class Text:
    """A constant in quotes."""

    value: str


@dataclass(frozen=True)
class Name:
    """A reference to a column or a poverty line."""

    name: str


@dataclass(frozen=True)
class Call:
    """A function or an operator. `in` has the tested value first; unary minus is `neg`."""

    op: str
    args: tuple["Tree", ...]


Tree = Number | Text | Name | Call

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
KEYWORDS = frozenset({"and", "or", "not", "in", "true", "false", "TRUE", "FALSE", "True", "False"})
PRECEDENCE = {
    "or": 1, "and": 2, "not": 3, "in": 4, **dict.fromkeys(COMPARISONS, 4),
    "+": 5, "-": 5, "*": 6, "/": 6, "//": 6, "%": 6, "neg": 7, "^": 8,
}  # fmt: skip


def walk(tree: Tree) -> Iterator[Tree]:
    """Every node of the tree, parents first and from left to right."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Call):
            waiting += reversed(node.args)


def names(tree: Tree) -> tuple[str, ...]:
    """The names that the tree reads, in order of appearance."""
    return tuple(dict.fromkeys(node.name for node in walk(tree) if isinstance(node, Name)))


def rewrite(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    """Apply `change` to every node, leaves first."""
    if isinstance(tree, Call):
        tree = Call(tree.op, tuple([rewrite(arg, change) for arg in tree.args]))
    return change(tree)


def quoted(name: str) -> str:
    """A name as an expression spells it."""
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name not in KEYWORDS
    return name if plain else "`" + name.replace("`", "``") + "`"


def text(tree: Tree, enclosing: int = 0) -> str:
    """Text that parses back to the same tree. `enclosing` is the outer operator's precedence."""
    if isinstance(tree, Number):
        digits = repr(tree.value).removesuffix(".0")
        return f"({digits})" if tree.value < 0 and enclosing > PRECEDENCE["neg"] else digits
    if isinstance(tree, Text):
        return '"' + tree.value.replace('"', '""') + '"'
    if isinstance(tree, Name):
        return quoted(tree.name)
    if tree.op not in PRECEDENCE:
        return f"{tree.op}({', '.join([text(arg) for arg in tree.args])})"
    body = _operation_text(tree)
    return f"({body})" if PRECEDENCE[tree.op] < enclosing else body


def _operation_text(call: Call) -> str:
    precedence = PRECEDENCE[call.op]
    tighter = precedence + 1
    first, *rest = call.args
    if call.op == "neg":
        return f"-{text(first, precedence)}"
    if call.op == "not":
        return f"not {text(first, precedence)}"
    if call.op == "in":
        return f"{text(first, tighter)} in [{', '.join([text(arg) for arg in rest])}]"
    if call.op == "^":
        return f"{text(first, tighter)}^{text(rest[0], precedence)}"
    left = text(first, tighter if call.op in COMPARISONS else precedence)
    return f"{left} {call.op} {text(rest[0], tighter)}"


def name_of(tree: Tree) -> str:
    """The name of the question or column that an expression makes."""
    return tree.name if isinstance(tree, Name) else text(tree)

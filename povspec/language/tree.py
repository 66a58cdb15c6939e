"""The expression tree, and its text form."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Number:
    value: float


@dataclass(frozen=True)
class Text:
    value: str


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Call:
    """A function or an operator. `in` has the tested value first; unary minus is `neg`."""

    op: str
    args: tuple["Tree", ...]


Tree = Number | Text | Name | Call

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
KEYWORDS = frozenset({"and", "or", "not", "in", "true", "false", "TRUE", "FALSE", "True", "False"})
POWER = {
    "or": 1, "and": 2, "not": 3, "in": 4, **dict.fromkeys(COMPARISONS, 4),
    "+": 5, "-": 5, "*": 6, "/": 6, "//": 6, "%": 6, "neg": 7, "^": 8,
}  # fmt: skip


def walk(tree: Tree) -> Iterator[Tree]:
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


def text(tree: Tree, around: int = 0) -> str:
    """Text that parses back to the same tree. `around` is the enclosing operator's power."""
    if isinstance(tree, Number):
        digits = repr(tree.value).removesuffix(".0")
        return f"({digits})" if tree.value < 0 and around > POWER["neg"] else digits
    if isinstance(tree, Text):
        return '"' + tree.value.replace('"', '""') + '"'
    if isinstance(tree, Name):
        return quoted(tree.name)
    if tree.op not in POWER:
        return f"{tree.op}({', '.join([text(arg) for arg in tree.args])})"
    power, (first, *rest) = POWER[tree.op], tree.args
    if tree.op in ("neg", "not"):
        body = ("-" if tree.op == "neg" else "not ") + text(first, power)
    elif tree.op == "in":
        body = f"{text(first, power + 1)} in [{', '.join([text(arg) for arg in rest])}]"
    elif tree.op == "^":
        body = f"{text(first, power + 1)}^{text(rest[0], power)}"
    else:
        left = power + (tree.op in COMPARISONS)
        body = f"{text(first, left)} {tree.op} {text(rest[0], power + 1)}"
    return f"({body})" if power < around else body


def name_of(tree: Tree) -> str:
    """The name of the question or column that an expression makes."""
    return tree.name if isinstance(tree, Name) else text(tree)

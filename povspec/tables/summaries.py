"""A roster's rows summarised per household. Summaries skip missing members."""

from dataclasses import replace

import numpy as np

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.column import Column, Origin
from povspec.files.frame import Frame
from povspec.language.expressions import ROW_FUNCTIONS
from povspec.language.tree import Call, Name, Tree, text
from povspec.tables.comparison import addable, truth
from povspec.tables.evaluation import Scope

_READ = {"sum": addable, "mean": addable, "min": Column.numbers, "max": Column.numbers}


def is_summary(tree: Call) -> bool:
    if tree.op in ("min", "max"):
        return len(tree.args) == 1
    return tree.op.isalpha() and tree.op not in (*ROW_FUNCTIONS, "and", "or", "not", "in", "neg")


def check_summary(tree: Tree, inside: bool = False) -> None:
    """Every name must sit inside exactly one summary."""
    if isinstance(tree, Name) and not inside:
        raise PovspecError(
            f"{tree.name} has a value for each member. Summarise it, as "
            f"max({text(tree)}) or only({text(tree)}, relation == 1)"
        )
    if isinstance(tree, Call):
        if inside and is_summary(tree):
            raise PovspecError(f"{tree.op}() cannot sit inside another summary")
        for arg in tree.args:
            check_summary(arg, inside or is_summary(tree))


def summarise(tree: Tree, members: Scope, key: Ints, own: Ints, origin: Origin) -> Column:
    """`key` numbers each member's household, and `own` each household; -1 matches nothing."""
    size = max(int(key.max(initial=0)), int(own.max(initial=0))) + 2
    key = np.where(key < 0, size, key)

    def special(call: Call) -> Column | None:
        if not is_summary(call):
            return None
        if call.op == "only":
            return _only(call, members, key, own, origin, size)
        values = (
            members.numbers(call.args[0], _READ.get(call.op, truth))
            if call.args
            else np.ones(len(key))
        )
        there = ~np.isnan(values)
        at, values = key[there], values[there]
        count = np.bincount(at, minlength=size + 1)[:size]
        if call.op in ("min", "max"):
            result = np.full(size + 1, np.nan)
            (np.fmin if call.op == "min" else np.fmax).at(result, at, values)
            return households.constant(result[:size][own])
        total = np.bincount(at, values, minlength=size + 1)[:size]
        if call.op in ("count", "any"):
            return households.constant((total if call.op == "count" else total > 0)[own])
        result = {"sum": total, "all": total == count}.get(call.op, total / np.maximum(count, 1))
        return households.constant(np.where(count > 0, result, np.nan)[own])

    households = Scope(Frame({}, origin), special=special, strict=members.strict)
    return replace(households.evaluate(tree), origin=origin)


def _only(call: Call, members: Scope, key: Ints, own: Ints, origin: Origin, size: int) -> Column:
    value = members.evaluate(call.args[0])
    matches = np.flatnonzero((np.nan_to_num(members.test(call.args[1])) != 0) & (key < size))
    twice = (np.bincount(key[matches], minlength=size) > 1)[own]
    if twice.any():
        rows = np.zeros(len(key), bool)
        rows[matches[key[matches] == own[twice][0]]] = True
        raise PovspecError(
            f"{text(call)} finds more than one member in {twice.sum():,} household(s), "
            f"such as {members.frame.origin.cite(rows)}. Narrow the test, or use max()"
        )
    chosen = np.full(size, -1)
    chosen[key[matches]] = matches
    return value.take(chosen[own], origin)

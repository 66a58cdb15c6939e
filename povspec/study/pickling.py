"""Keeps plugins' code out of results, so that they pickle and load in any process."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import Any, NoReturn, TypeVar

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.plugin.records import Cutoff, Method, Selector
from povspec.tool.rule import Opaque
from povspec.tool.saved.conversion import Restore
from povspec.tool.tool import Tool
from povspec.training.recipe import Recipe

Record = TypeVar("Record", Method, Selector, Cutoff)


def without_code(recipe: Recipe) -> Recipe:
    """The recipe with all that its plugins declare, and none of their functions."""
    cutoff = recipe.cutoff
    return replace(
        recipe,
        method=_declarations(recipe.method),
        selectors=tuple(replace(s, record=_declarations(s.record)) for s in recipe.selectors),
        cutoff=replace(cutoff, record=_declarations(cutoff.record)) if cutoff else None,
    )


def _declarations(record: Record) -> Record:
    names = [field.name for field in fields(record) if callable(getattr(record, field.name))]
    functions: dict[str, Any] = dict.fromkeys(names, _not_in_results)
    return replace(record, **functions)


def _not_in_results(*arguments: object, **keywords: object) -> NoReturn:
    raise PovspecError("results hold no plugin's functions. To fit again, use povspec.run")


@dataclass(frozen=True)
class LeftOutScore:
    """Stands in for a custom score that did not survive pickling."""

    method: str

    def __call__(self, x: Floats) -> NoReturn:
        raise PovspecError(
            f"this tool cannot score: the custom score of method {self.method} was left out when "
            "the results were pickled. Fit it again, or give Score.custom a state and the method "
            "a restore"
        )


def for_pickling(tool: Tool) -> Tool:
    """The tool, with any custom score packed so that its failure costs nothing else."""
    if not isinstance(tool.rule, Opaque):
        return tool
    packed = _PackedScore(tool.method, tool.rule.evaluate)
    return replace(tool, rule=replace(tool.rule, evaluate=packed))


def with_score_restored(tool: Tool, restore: Restore) -> Tool:
    """The tool, with a custom score that was left out rebuilt from its state, where it can be."""
    rule = tool.rule
    if (
        isinstance(rule, Opaque)
        and isinstance(rule.evaluate, LeftOutScore)
        and rule.state is not None
    ):
        with suppress(PovspecError):  # without its plugin, the tool says so when it is used
            return replace(tool, rule=replace(rule, evaluate=restore(tool.method, rule.state)))
    return tool


@dataclass(frozen=True)
class _PackedScore:
    """Unpickles as the function that it wraps, or else as a `LeftOutScore`."""

    method: str
    evaluate: Callable[[Floats], Floats]

    def __call__(self, x: Floats) -> Floats:
        return self.evaluate(x)

    def __reduce__(self) -> tuple[Any, ...]:
        try:
            return _unpacked, (self.method, pickle.dumps(self.evaluate))
        except Exception:  # a plugin's object may raise anything
            return LeftOutScore, (self.method,)


def _unpacked(method: str, pickled: bytes) -> Callable[[Floats], Floats]:
    try:
        return pickle.loads(pickled)
    except Exception:  # as where this process has not loaded the plugin's file
        return LeftOutScore(method)

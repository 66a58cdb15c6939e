"""Scoring rules. An additive rule is plain data, so it scores and exports without its plugin."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from povspec.arrays import Floats, Rows, row_blocks
from povspec.questions.packs import Pack, packs_of
from povspec.tool.pieces import (
    Answers,
    Lookup,
    Piece,
    Points,
    Value,
    added,
    codes_of,
    mapped,
    product,
)

Shape = Literal["identity", "absolute", "square"]
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda x: x,
    "absolute": np.abs,
    "square": np.square,
}
_MOST_COMBINATIONS = 2_500  # of answers, in one table for several questions


@dataclass(frozen=True)
class Effect:
    """One addend of a score: `weight * shape(product of pieces - centre)`."""

    pieces: tuple[Piece, ...]
    weight: float = 1.0
    shape: Shape = "identity"
    centre: float = 0.0

    def of_product(self, values: Floats) -> Floats:
        """The effect, given the product of its pieces."""
        shaped = SHAPES[self.shape](values - self.centre if self.centre else values)
        return shaped if self.weight == 1 else self.weight * shaped

    def of(self, answers: Answers, rows: Rows = slice(None)) -> Floats:
        """What the effect adds to the sum of each of these rows."""
        return self.of_product(product(self.pieces, answers, rows))

    @property
    def is_separable(self) -> bool:
        """Whether the effect is a function of its last piece, times the other pieces.

        The distance of a product from a centre is not.
        """
        return len(self.pieces) == 1 or (self.shape == "identity" and not self.centre)

    @property
    def table(self) -> Points | None:
        """The effect as points per answer, if it is no more than that."""
        piece = self.pieces[0]
        if len(self.pieces) > 1 or isinstance(piece, Value):
            return None
        return mapped(piece, self.of_product)


def _merged(group: list[Effect]) -> list[Effect]:
    """Effects that differ only in their last table, as one effect; or as none, if that is all 0.

    An effect that is no such table is alone in its group, and stays as it is.
    """
    tables = []
    for effect in group:
        last = effect.pieces[-1]
        if isinstance(last, Value) or not effect.is_separable:
            return group
        tables.append(mapped(last, effect.of_product))
    table = added(tables)
    if not any([*table.values, table.blank, *dict(codes_of(table)).values()]):
        return []
    return [Effect((*group[0].pieces[:-1], table))]


@dataclass(frozen=True)
class Sum:
    """A constant plus effects: a linear predictor, a card's total or a distance to a class."""

    constant: float
    effects: tuple[Effect, ...]

    @classmethod
    def of(cls, constant: float, effects: Iterable[Effect]) -> "Sum":
        """A sum with each question's dummies merged into one table, and zero effects dropped."""
        groups: dict[object, list[Effect]] = defaultdict(list)
        for position, effect in enumerate(effects):
            last = effect.pieces[-1]
            if effect.is_separable and not isinstance(last, Value):
                groups[effect.pieces[:-1], last.question].append(effect)
            elif effect.weight:
                groups[position].append(effect)
        kept = [effect for group in groups.values() for effect in _merged(group)]
        return cls(float(constant), tuple(kept))

    @cached_property
    def _packed(self) -> tuple[dict[Pack, Floats], list[Effect]]:
        """Tables of the points for several questions at once, and the other effects."""
        lookups: dict[str, Lookup] = {}
        others: list[Effect] = []
        for effect in self.effects:
            table = effect.table
            if isinstance(table, Lookup) and table.question not in lookups:
                lookups[table.question] = table
            else:
                others.append(effect)
        levels = {name: range(-1, len(lookup.values)) for name, lookup in lookups.items()}
        tables = {}
        for pack in packs_of(levels, _MOST_COMBINATIONS):
            points = [lookups[name].of(answers) for name, answers in pack.answers.items()]
            tables[pack] = np.sum(points, axis=0)
        return tables, others

    def write(self, output: Floats, answers: Answers, rows: slice) -> None:
        """Fill `output` with the sum for each of these rows."""
        tables, others = self._packed
        output[:] = self.constant
        for pack, table in tables.items():
            output += table.take(pack.keys(answers, rows))
        for effect in others:
            output += effect.of(answers, rows)


@dataclass(frozen=True)
class Additive:
    """One sum for a ranking; for classes, one sum each, and the least wins."""

    sums: tuple[Sum, ...]

    def pieces(self) -> list[Piece]:
        """Every piece of every effect, with repeats."""
        return [piece for total in self.sums for effect in total.effects for piece in effect.pieces]

    def outputs(self, answers: Answers, rows: slice) -> Floats:
        """A matrix with a row for each of these households and a column for each sum."""
        outputs = np.empty((len(self.sums), rows.stop - rows.start))
        for output, total in zip(outputs, self.sums, strict=True):
            total.write(output, answers, rows)
        return outputs.T


@dataclass(frozen=True, eq=False)
class Opaque:
    """A rule that its plugin evaluates, such as boosted trees. Without `state` it is not saved."""

    columns: tuple[tuple[Piece, ...], ...]
    evaluate: Callable[[Floats], Floats]
    state: Any = None

    def pieces(self) -> list[Piece]:
        """Every piece of every column of the plugin's model matrix, with repeats."""
        return [piece for column in self.columns for piece in column]

    def outputs(self, answers: Answers, rows: slice) -> Floats:
        """The plugin's predictions, with a row for each of these households."""
        matrix = np.column_stack([product(column, answers, rows) for column in self.columns])
        return np.asarray(self.evaluate(matrix), dtype=float).reshape(len(matrix), -1)


Rule = Additive | Opaque


def outputs_of(rule: Rule, answers: Answers, size: int) -> Floats:
    """The rule's outputs for all `size` households, computed a block of rows at a time."""
    blocks = list(row_blocks(size))
    first = rule.outputs(answers, blocks[0])
    outputs = np.empty((size, first.shape[1]))
    for rows in blocks:
        outputs[rows] = rule.outputs(answers, rows) if rows.start else first
    return outputs

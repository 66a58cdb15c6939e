"""Scoring rules. An additive rule is plain data, so it scores and exports without its plugin."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from povspec.arrays import Floats, Rows, row_blocks
from povspec.questions.packs import Pack, packs_of
from povspec.tool.pieces import Answers, Lookup, Piece, Points, Value, added, mapped, product

Shape = Literal["identity", "absolute", "square"]
SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "identity": lambda x: x,
    "absolute": np.abs,
    "square": np.square,
}
_KEYS = 2_500


@dataclass(frozen=True)
class Effect:
    """`weight * shape(product of pieces - centre)`."""

    pieces: tuple[Piece, ...]
    weight: float = 1.0
    shape: Shape = "identity"
    centre: float = 0.0

    def of_product(self, values: Floats) -> Floats:
        shaped = SHAPES[self.shape](values - self.centre if self.centre else values)
        return shaped if self.weight == 1 else self.weight * shaped

    def of(self, answers: Answers, rows: Rows = slice(None)) -> Floats:
        return self.of_product(product(self.pieces, answers, rows))

    @property
    def table(self) -> Points | None:
        """The effect as points per answer, if it is no more than that."""
        piece = self.pieces[0]
        if len(self.pieces) > 1 or isinstance(piece, Value):
            return None
        return mapped(piece, self.of_product)


@dataclass(frozen=True)
class Sum:
    constant: float
    effects: tuple[Effect, ...]

    @classmethod
    def of(cls, constant: float, effects: Iterable[Effect]) -> "Sum":
        """With each question's dummies gathered in one table, and empty effects left out."""
        gathered: dict[Any, list[Any]] = defaultdict(list)
        for at, effect in enumerate(effects):
            *others, last = effect.pieces
            if isinstance(last, Value) or (
                others and (effect.shape != "identity" or effect.centre)
            ):
                gathered[at] += [effect] if effect.weight else []
            else:
                gathered[*others, last.question].append(mapped(last, effect.of_product))
        kept: list[Effect] = []
        for key, members in gathered.items():
            if isinstance(key, int):
                kept += members
            elif any((table := added(members)).values) or table.blank:
                kept.append(Effect((*key[:-1], table)))
        return cls(float(constant), tuple(kept))

    @cached_property
    def _packed(self) -> tuple[dict[Pack, Floats], list[Effect]]:
        """Tables of the points for several questions at once, and the other effects."""
        listed, others = dict[str, Lookup](), list[Effect]()
        for effect in self.effects:
            if isinstance(table := effect.table, Lookup) and table.question not in listed:
                listed[table.question] = table
            else:
                others.append(effect)
        levels = {name: range(-1, len(table.values)) for name, table in listed.items()}
        return {
            pack: np.sum([listed[name].of(own) for name, own in pack.answers.items()], axis=0)
            for pack in packs_of(levels, _KEYS)
        }, others

    def write(self, output: Floats, answers: Answers, rows: slice) -> None:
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
        return [piece for total in self.sums for effect in total.effects for piece in effect.pieces]

    def outputs(self, answers: Answers, rows: slice) -> Floats:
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
        return [piece for column in self.columns for piece in column]

    def outputs(self, answers: Answers, rows: slice) -> Floats:
        x = np.column_stack([product(column, answers, rows) for column in self.columns])
        return np.asarray(self.evaluate(x), dtype=float).reshape(len(x), -1)


Rule = Additive | Opaque


def outputs_of(rule: Rule, answers: Answers, size: int) -> Floats:
    blocks = list(row_blocks(size))
    first = rule.outputs(answers, blocks[0])
    outputs = np.empty((size, first.shape[1]))
    for rows in blocks:
        outputs[rows] = rule.outputs(answers, rows) if rows.start else first
    return outputs

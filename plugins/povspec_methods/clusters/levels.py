"""The distinct values of every column, laid end to end so that one array can count them all."""

from dataclasses import dataclass

import numpy as np

import povspec.plugin as pp


@dataclass(frozen=True, eq=False)
class Levels:
    """A level is one value of one column. Those of a column are together, lowest first."""

    values: pp.Floats
    weights: pp.Floats  # of the patterns that have each level
    starts: pp.Ints  # each column's first level, and then the number of levels
    of_pattern: pp.Ints  # patterns by columns

    @classmethod
    def of(cls, columns: pp.Floats, w: pp.Floats) -> "Levels":
        """The levels of these columns, each of which is a row of the array."""
        values = [np.unique(column) for column in columns]
        ranks = [own.searchsorted(column) for own, column in zip(values, columns, strict=True)]
        weights = np.concatenate([np.bincount(rank, w) for rank in ranks], dtype=float)
        starts = np.cumsum([0, *map(len, values)])
        return cls(np.concatenate(values), weights, starts, np.column_stack(ranks) + starts[:-1])

    def next_to(self, levels: pp.Ints) -> tuple[pp.Ints, pp.Ints, pp.Ints]:
        """Given a level of each column, each step down or up: its column, its start and its end."""
        ends = np.column_stack([levels - 1, levels + 1])
        exists = (ends >= self.starts[:-1, None]) & (ends < self.starts[1:, None])
        columns = np.nonzero(exists)[0]
        return columns, levels[columns], ends[exists]

"""Weighted k-medians and k-means on distinct answer patterns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

import povspec.plugin as pp

Distance = Literal["l1", "l2"]


@dataclass(frozen=True, eq=False)
class Patterns:
    """Identical households merged and sorted, so that neither row order nor repeats matter."""

    x: pp.Floats
    w: pp.Floats  # sums to one
    of_row: pp.Ints

    @classmethod
    def of(cls, x: pp.Floats, w: pp.Floats) -> "Patterns":
        order = np.lexsort(x.T[::-1])
        ordered = x[order]
        first = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
        of_row = np.empty(len(x), np.intp)
        of_row[order] = np.cumsum(first) - 1
        return cls(np.ascontiguousarray(ordered[first]), np.bincount(of_row, w) / w.sum(), of_row)

    @cached_property
    def households(self) -> pp.Ints:
        """How many households give each pattern."""
        return np.bincount(self.of_row)

    @cached_property
    def columns(self) -> pp.Floats:
        """`x` transposed, with each column contiguous."""
        return np.ascontiguousarray(self.x.T)

    @cached_property
    def levels(self) -> list[tuple[pp.Floats, pp.Ints]]:
        """For each column, its distinct values in order and each pattern's rank among them."""
        return [np.unique(column, return_inverse=True) for column in self.columns]

    @cached_property
    def _range(self) -> tuple[pp.Floats, pp.Floats]:
        return self.x.min(axis=0), self.x.max(axis=0)

    def means(self, member: pp.Ints, k: int) -> pp.Floats:
        weights = np.zeros((k, len(member)))
        weights[member, np.arange(len(member))] = self.w
        return np.asarray(weights @ self.x / weights.sum(axis=1, keepdims=True).clip(min=1e-300))

    def medians(self, member: pp.Ints, k: int) -> pp.Floats:
        low, high = self._range
        centres = np.where(self.means(member, k) > (low + high) / 2 + 1e-11, high, low)
        for j, (values, rank) in enumerate(self.levels):
            if len(values) <= 2:  # the median followed from the mean, above
                continue
            table = np.bincount(member * len(values) + rank, self.w, k * len(values))
            reached = np.cumsum(table.reshape(k, -1), axis=1)
            centres[:, j] = values[np.argmax(reached >= reached[:, -1:] * (0.5 - 1e-11), axis=1)]
        return centres

    def mean_deviations(self, centres: pp.Floats, member: pp.Ints) -> pp.Floats:
        """Each class's mean absolute deviation from its centre, column by column."""
        return replace(self, x=np.abs(self.x - centres[member])).means(member, len(centres))


@dataclass(frozen=True, eq=False)
class Partition:
    centres: pp.Floats
    member: pp.Ints  # of each pattern
    cost: float  # the mean distance to the own centre; squared, for l2


@dataclass(frozen=True)
class Objective:
    """What a clustering minimises, and how to go downhill on it."""

    distance: Distance
    # Ever better partitions from these centres. The last is a local minimum.
    descend: Callable[[Patterns, pp.Floats], Iterable[Partition]]
    # Each pattern's term in the cost, given its distances to the centres.
    losses: Callable[[pp.Floats], pp.Floats]
    most_descents: int  # that one search may make, however small the survey


def distances(x: pp.Floats, centres: pp.Floats, distance: Distance) -> pp.Floats:
    return np.asarray(cdist(x, centres, "cityblock" if distance == "l1" else "sqeuclidean"))


def draw(chances: pp.Floats, rng: np.random.Generator) -> int:
    """One position, with probability in proportion to `chances`."""
    reached = np.cumsum(chances)
    return int(np.searchsorted(reached, rng.random() * reached[-1], side="right"))


def spread_start(p: Patterns, k: int, distance: Distance, rng: np.random.Generator) -> pp.Floats:
    """k-means++: each next centre is a household drawn by weight and by distance from the rest."""
    chosen: list[int] = []
    gap = np.ones(len(p.x))
    for _ in range(k):
        chosen.append(draw(p.w * gap, rng))
        to_new = distances(p.x, p.x[chosen[-1:]], distance)[:, 0]
        gap = np.minimum(gap, to_new) if len(chosen) > 1 else to_new
    return p.x[chosen]


def lloyd(p: Patterns, centres: pp.Floats, distance: Distance) -> Partition:
    """Lloyd's algorithm: assign to the nearest centre, move the centres, and repeat."""
    k, before, rows = len(centres), np.full(len(p.x), -1), np.arange(len(p.x))
    for _ in range(300):
        apart = distances(p.x, centres, distance)
        member = np.argmin(apart + 1e-11 * np.arange(k), axis=1)  # rounding must not break a tie
        own = apart[rows, member]
        if np.array_equal(member, before):
            break
        for empty in np.flatnonzero(np.bincount(member, minlength=k) == 0):
            farthest = np.argmax(own)
            member[farthest], own[farthest] = empty, 0
        centres, before = p.medians(member, k) if distance == "l1" else p.means(member, k), member
    return Partition(centres, member, float(p.w @ own))


def between_share(p: Patterns, member: pp.Ints) -> float:
    """The share of the variance that lies between the groups: Sharma's RS."""
    centred = p.x - p.w @ p.x
    within = p.x - p.means(member, int(member.max()) + 1)[member]
    return float(1 - (p.w @ within**2).sum() / (p.w @ centred**2).sum())

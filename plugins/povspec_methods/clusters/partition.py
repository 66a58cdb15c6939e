"""Weighted k-medians and k-means on distinct answer patterns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

import povspec.plugin as pp
from povspec_methods.clusters.levels import Levels

Distance = Literal["l1", "l2"]
LEAST_GAIN = 1e-11  # in cost, for a move to be made
_REMEMBERED_CENTRES = 32


@dataclass(frozen=True, eq=False)
class Patterns:
    """Identical households merged and sorted, so that neither row order nor repeats matter."""

    x: pp.Floats
    w: pp.Floats  # sums to one
    of_row: pp.Ints  # the pattern of each household

    @classmethod
    def of(cls, x: pp.Floats, w: pp.Floats) -> "Patterns":
        """The distinct rows of `x`, each with its share of the weights `w`."""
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
    def levels(self) -> Levels:
        """Each column's distinct values, and those of each pattern."""
        return Levels.of(self.columns, self.w)

    def distances(self, centres: pp.Floats, distance: Distance) -> pp.Floats:
        """Centres by patterns. Most steps of a search leave most centres where they were."""
        return np.array([self._distances_from(centre.tobytes(), distance) for centre in centres])

    @cached_property
    def _distances_from(self) -> Callable[[bytes, Distance], pp.Floats]:
        x = self.x

        @lru_cache(_REMEMBERED_CENTRES)
        def distances_from(centre: bytes, distance: Distance) -> pp.Floats:
            return distances(np.frombuffer(centre)[None], x, distance)[0]

        return distances_from

    def reweighted(self, w: pp.Floats) -> "Patterns":
        """The patterns of the households that have any weight in `w`."""
        totals = np.bincount(self.of_row, w)
        kept = totals > 0
        return Patterns(
            self.x[kept], totals[kept] / w.sum(), (np.cumsum(kept) - 1)[self.of_row[w > 0]]
        )

    def means(self, member: pp.Ints, k: int) -> pp.Floats:
        """The weighted mean of each of k classes. `member` is the class of each pattern."""
        weights = np.zeros((k, len(member)))
        weights[member, np.arange(len(member))] = self.w
        return np.asarray(weights @ self.x / weights.sum(axis=1, keepdims=True).clip(min=1e-300))

    def mean_deviations(self, centres: pp.Floats, member: pp.Ints) -> pp.Floats:
        """Each class's mean absolute deviation from its centre, column by column."""
        return replace(self, x=np.abs(self.x - centres[member])).means(member, len(centres))


@dataclass(frozen=True, eq=False)
class Partition:
    """Centres, with the class of each pattern and the value of the objective."""

    centres: pp.Floats
    member: pp.Ints  # of each pattern
    cost: float  # the mean distance to the nearest centre; squared, for l2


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
    """Rows by centres: the sum of absolute differences for l1, of squared ones for l2."""
    return np.asarray(cdist(x, centres, "cityblock" if distance == "l1" else "sqeuclidean"))


def draw(chances: pp.Floats, rng: np.random.Generator) -> int:
    """One position, with probability in proportion to `chances`."""
    cumulative = np.cumsum(chances)
    return int(np.searchsorted(cumulative, rng.random() * cumulative[-1], side="right"))


def spread_start(
    patterns: Patterns, k: int, distance: Distance, rng: np.random.Generator
) -> pp.Floats:
    """Starting centres by k-means++ (Arthur and Vassilvitskii, 2007).

    Each is a pattern, drawn in proportion to its weight times its distance from the nearest centre
    so far.
    """
    chosen: list[int] = []
    to_nearest = np.ones(len(patterns.x))
    for _ in range(k):
        chosen.append(draw(patterns.w * to_nearest, rng))
        to_new = patterns.distances(patterns.x[chosen[-1:]], distance)[0]
        to_nearest = np.minimum(to_nearest, to_new) if len(chosen) > 1 else to_new
    return patterns.x[chosen]


def lloyd(
    patterns: Patterns,
    centres: pp.Floats,
    distance: Distance,
    centres_of: Callable[[pp.Ints], pp.Floats],
) -> Partition:
    """Lloyd's (1982) algorithm: assign to the nearest centre, move the centres, and repeat.

    `centres_of` gives the means or medians of the classes, from the class of each pattern.
    """
    k = len(centres)
    previous = np.full(len(patterns.x), -1)
    for _ in range(300):
        member, to_nearest = nearest(patterns.distances(centres, distance))
        if np.array_equal(member, previous):
            break
        for empty in np.flatnonzero(np.bincount(member, minlength=k) == 0):
            farthest = np.argmax(to_nearest)
            member[farthest] = empty
            to_nearest[farthest] = 0
        centres = centres_of(member)
        previous = member
    return Partition(centres, member, float(patterns.w @ to_nearest))


def nearest(to_centres: pp.Floats) -> tuple[pp.Ints, pp.Floats]:
    """Each pattern's nearest centre, the first if several tie, and its distance from it."""
    member = np.zeros(to_centres.shape[1], np.intp)
    least = to_centres[0]
    for index, to_centre in enumerate(to_centres[1:], 1):
        is_nearer = to_centre < least - 1e-11  # rounding must not break a tie
        member = np.where(is_nearer, index, member)
        least = np.where(is_nearer, to_centre, least)
    return member, least


def between_share(patterns: Patterns, member: pp.Ints) -> float:
    """Sharma's (1996) RS, the share of the variance between classes: 1 - within / total."""
    centred = patterns.x - patterns.w @ patterns.x
    within = patterns.x - patterns.means(member, int(member.max()) + 1)[member]
    return float(1 - (patterns.w @ within**2).sum() / (patterns.w @ centred**2).sum())

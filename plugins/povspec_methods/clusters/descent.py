"""Downhill from one start, for k-medians and k-means.

Lloyd's algorithm moves households and centres in turn, so it stops wherever only moving both at
once would help. On yes/no items that is almost anywhere. The moves here take it further.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.medians import MedianClasses
from povspec_methods.clusters.partition import (
    LEAST_GAIN,
    Distance,
    Objective,
    Partition,
    Patterns,
    lloyd,
)


def nearest_centre_objective(distance: Distance) -> Objective:
    """The mean distance to the nearest centre: absolute for l1, squared for l2."""
    return Objective(distance, partial(descend, distance=distance), partial(np.min, axis=1), 2000)


def descend(patterns: Patterns, centres: pp.Floats, distance: Distance) -> Iterator[Partition]:
    """Each partition at which Lloyd's algorithm stops, until no move leads to a better one."""
    k = len(centres)
    centres_of: Callable[[pp.Ints], pp.Floats]
    move: Callable[[Partition], pp.Floats]
    if distance == "l1":
        classes = MedianClasses(patterns, k)
        centres_of, move = classes.medians, classes.step
    else:
        centres_of, move = partial(patterns.means, k=k), partial(transfer_households, patterns)
    partition = lloyd(patterns, centres, distance, centres_of)
    yield partition
    while k > 1:
        moved = move(partition)
        if np.array_equal(moved, partition.centres):
            return
        after = lloyd(patterns, moved, distance, centres_of)
        if after.cost > partition.cost - LEAST_GAIN:
            return
        partition = after
        yield partition


def transfer_households(patterns: Patterns, partition: Partition) -> pp.Floats:
    """The means after moving each pattern that gains by the test of Hartigan and Wong (1979).

    A pattern of weight w, at squared distance d from the mean of a class of weight W, saves
    w d W / (W - w) by leaving it, and costs w d W / (W + w) by joining it.
    """
    k = len(partition.centres)
    member = partition.member
    rows = np.arange(len(patterns.x))
    to_centres = patterns.distances(partition.centres, "l2").T
    weight = np.bincount(member, patterns.w, k)
    leaving = (
        to_centres[rows, member] * weight[member] / (weight[member] - patterns.w).clip(min=1e-12)
    )
    joining = to_centres * weight / (weight + patterns.w[:, None])
    joining[rows, member] = np.inf
    gains = leaving > joining.min(axis=1) + LEAST_GAIN
    if not gains.any():
        return partition.centres
    return patterns.means(np.where(gains, joining.argmin(axis=1), member), k)

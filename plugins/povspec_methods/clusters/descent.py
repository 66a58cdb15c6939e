"""Downhill from one start, for k-medians and k-means.

Lloyd's algorithm moves households and centres in turn, so it stops wherever only moving both at
once would help. On yes/no items that is almost anywhere. The moves here take it further.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.partition import (
    Distance,
    Objective,
    Partition,
    Patterns,
    distances,
    lloyd,
)

_LEAST_GAIN = 1e-11


def nearest_centre_objective(distance: Distance) -> Objective:
    """The mean distance to the nearest centre: absolute for l1, squared for l2."""
    return Objective(distance, partial(descend, distance=distance), partial(np.min, axis=1), 2000)


def descend(p: Patterns, centres: pp.Floats, distance: Distance) -> Iterator[Partition]:
    """Each partition at which Lloyd's algorithm stops, until no move leads to a better one."""
    move = step_medians if distance == "l1" else transfer_households
    partition = lloyd(p, centres, distance)
    yield partition
    while len(centres) > 1:
        moved = move(p, partition)
        if np.array_equal(moved, partition.centres):
            return
        after = lloyd(p, moved, distance)
        if after.cost > partition.cost - _LEAST_GAIN:
            return
        partition = after
        yield partition


def step_medians(p: Patterns, partition: Partition) -> pp.Floats:
    """Moves each centre in turn to the next answer on one indicator, if that lowers the cost.

    The cost allows for the households that would then change class.
    """
    centres = partition.centres.copy()
    apart = distances(centres, p.x, "l1")
    for index, centre in enumerate(centres):
        columns, answers = _next_answers(p, centre)
        values = p.columns[columns]
        after = np.abs(values - answers[:, None])
        after -= np.abs(values - centre[columns, None])
        after += apart[index]
        to_others = np.delete(apart, index, axis=0).min(axis=0)
        costs = np.minimum(after, to_others) @ p.w
        best = np.argmin(costs.round(11))
        if costs[best] < np.minimum(apart[index], to_others) @ p.w - _LEAST_GAIN:
            centre[columns[best]], apart[index] = answers[best], after[best]
    return centres


def _next_answers(p: Patterns, centre: pp.Floats) -> tuple[list[int], pp.Floats]:
    """The answers just below and above the centre's, each with its column."""
    columns, answers = [], []
    for column, (values, _) in enumerate(p.levels):
        rank = int(values.searchsorted(centre[column]))
        for neighbour in (rank - 1, rank + 1):
            if 0 <= neighbour < len(values):
                columns.append(column)
                answers.append(values[neighbour])
    return columns, np.array(answers)


def transfer_households(p: Patterns, partition: Partition) -> pp.Floats:
    """The means after moving each pattern that gains by the test of Hartigan and Wong (1979).

    A pattern of weight w, at squared distance d from the mean of a class of weight W, saves
    w d W / (W - w) by leaving it, and costs w d W / (W + w) by joining it.
    """
    k, member, rows = len(partition.centres), partition.member, np.arange(len(p.x))
    apart = distances(p.x, partition.centres, "l2")
    weight = np.bincount(member, p.w, k)
    leaving = apart[rows, member] * weight[member] / (weight[member] - p.w).clip(min=1e-12)
    joining = apart * weight / (weight + p.w[:, None])
    joining[rows, member] = np.inf
    gains = leaving > joining.min(axis=1) + _LEAST_GAIN
    if not gains.any():
        return partition.centres
    return p.means(np.where(gains, joining.argmin(axis=1), member), k)

"""The order in which a programme reaches households, and how far a limit lets it go."""

from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.programmes.population import Population, quotient
from povspec.programmes.rankings import AreaRanking, ModelRanking
from povspec.sorting import dense_ranks, starts_of_runs

_BLOCKS = 100  # within the limit, and as many again beyond it


@dataclass(frozen=True, eq=False)
class Queue:
    """The step, from 0, at which each household is screened and at which it is paid.

    Households at one step are tied, and draw lots. Step number `steps` is never reached.
    """

    screened_at: Ints
    paid_at: Ints
    steps: int

    @classmethod
    def of(cls, screened: Floats, paid: Floats) -> "Queue":
        """The queue that takes the lowest keys first. An infinite key is never reached."""
        keys, step = np.unique(np.concatenate([screened, paid, [np.inf]]), return_inverse=True)
        return cls(step[: len(paid)], step[len(paid) : -1], len(keys) - 1)

    @classmethod
    def by(cls, keys: Floats) -> "Queue":
        """The queue that screens only those whom it pays."""
        step = dense_ranks(np.append(keys, np.inf))
        return cls(step[:-1], step[:-1], int(step[-1]))

    def loads(self, screened: Floats, paid: Floats) -> Floats:
        """For each step, the total of `screened` over those it screens, and `paid` likewise."""
        cells = self.steps + 1
        totals = np.bincount(self.screened_at, screened, cells)
        return (totals + np.bincount(self.paid_at, paid, cells))[:-1].astype(float)


def queue_of(
    eligible: Flags, model: ModelRanking | None, areas: AreaRanking | None, *, past_the_cut: bool
) -> Queue:
    """The queue of the eligible households, under an option's rankings.

    A model screens them all before it pays anyone. With areas too, it screens one area at a time,
    and pays those under its cut. If the queue goes `past_the_cut`, the lowest scores are paid
    first, and those above the cut follow once every area has been reached.
    """
    place = areas.place if areas else np.zeros(len(eligible))
    screened = np.where(eligible, place, np.inf)
    if model is None:
        return Queue.by(screened)
    if not past_the_cut:
        return Queue.of(screened, np.where(model.selected, screened, np.inf))
    if areas:
        place = np.where(model.selected, place, place.max() + 1)
    return Queue.of(screened, np.where(eligible, place + model.percentile, np.inf))


def chances(loads: Floats, limit: Floats | float) -> Floats:
    """The share of each step that is reached, when their loads are met in turn up to the limit.

    Steps are the first axis. One more is added, which is never reached.
    """
    left = limit - (np.cumsum(loads, axis=0) - loads)
    # What is left after a step that meets the limit exactly is rounding error.
    left = np.where(left > 1e-12 * limit, left, 0)
    share = np.minimum(quotient(left, loads, otherwise=1), 1) * (left > 0)
    return np.concatenate([share, np.zeros((1, *share.shape[1:]))])


@dataclass(frozen=True, eq=False)
class Selection:
    """Each household's chance of being chosen, in the sample and in each replicate."""

    block: Ints  # of each household
    chance: Floats  # blocks by replicates

    @property
    def in_sample(self) -> Floats:
        """Each household's chance in the sample itself."""
        return self.chance[self.block, 0]

    def totals(
        self, population: Population, values: Floats, cell: Ints | None = None, cells: int = 1
    ) -> Floats:
        """The expected total of `values` over those chosen, as cells by replicates."""
        totals = np.zeros((cells, self.chance.shape[1]))
        for block in np.flatnonzero(self.chance.any(axis=1)):
            rows = np.flatnonzero(self.block == block)
            totals += self.chance[block] * population.totals(values, cell, cells, rows)
        return totals


def reach_all(population: Population, queue: Queue) -> tuple[Selection, Selection]:
    """Who is screened and who is paid, where nothing limits the queue."""
    chance = np.outer([1.0, 0.0], np.ones(len(population.scale)))
    screened = Selection((queue.screened_at == queue.steps).astype(int), chance)
    return screened, Selection((queue.paid_at == queue.steps).astype(int), chance)


def reach_up_to(
    population: Population, queue: Queue, limit: Floats, *, screened: Floats, paid: Floats
) -> tuple[Selection, Selection]:
    """Who is screened and who is paid, when each replicate follows the queue up to its limit.

    The estimate is exact. For the replicates, steps are joined in blocks of 1% of the limit.

    Args:
        population: The households.
        queue: Their order.
        limit: The money or the places, in the sample and then in each replicate.
        screened: What screening each household takes from the limit.
        paid: What paying each household takes from it.
    """
    weight = population.scale[0] * population.weight
    loads = queue.loads(weight * screened, weight * paid)
    used = (np.cumsum(loads) - loads) / (limit[0] or 1)
    starts = starts_of_runs(np.minimum(used * _BLOCKS, 2 * _BLOCKS).astype(int))
    margin = np.count_nonzero(chances(loads, limit[0]) == 1)
    starts[margin : margin + 2] = True  # the step at which the sample stops is a block of its own
    blocks = int(starts.sum())
    block_of_step = np.append(np.cumsum(starts) - 1, blocks)
    by_block = population.totals(screened, block_of_step[queue.screened_at], blocks + 1)
    by_block += population.totals(paid, block_of_step[queue.paid_at], blocks + 1)
    chance = chances(by_block[:-1], limit)
    # Most blocks are reached in every replicate or in none, and can be summed as one.
    differs = np.append(True, (chance[1:] != chance[:-1]).any(axis=1))
    merged = (np.cumsum(differs) - 1)[block_of_step]
    return (
        Selection(merged[queue.screened_at], chance[differs]),
        Selection(merged[queue.paid_at], chance[differs]),
    )

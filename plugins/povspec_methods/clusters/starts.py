"""The search for the best partition: random starts, until enough of them agree."""

from dataclasses import dataclass, field

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.partition import (
    Objective,
    Partition,
    Patterns,
    draw,
    nearest,
    spread_start,
)

FEWEST_HOUSEHOLDS = 3  # in a class: the centre of fewer would be their record
AGREEING = 10  # starts that must reach the least cost
FIXED_SEED = 0  # for whatever chooses k, so that the choice is the data's and not the seed's

_SAME_COST = 1e-6  # relative
_QUICK_AGREEING = 3
# A search's cap is counted in descents. It is this work over patterns x columns x classes.
_THOROUGH_WORK = 1e8
_THOROUGH_LEAST = 100
_QUICK_WORK = 2e6
_QUICK_LEAST = 5
_QUICK_MOST = 20


@dataclass(frozen=True, eq=False)
class Search:
    """What the starts for one k found."""

    patterns: Patterns
    objective: Objective
    best: Partition
    starts: int
    agreeing: int  # starts that reached the least cost
    at_cap: bool  # whether it ran out of starts before enough agreed
    visited: list[pp.Floats]  # the centres of each distinct partition met


@dataclass(frozen=True, eq=False)
class Searches:
    """Searches of one set of households. Each gives None if it finds no eligible partition."""

    patterns: Patterns
    objective: Objective
    starts: int | None = None  # the user's number, if there is one
    seed: int = FIXED_SEED
    fewest_households: int = FEWEST_HOUSEHOLDS
    _quick: dict[int, Search | None] = field(default_factory=dict, init=False)

    def quick(self, k: int) -> Search | None:
        """A few starts: enough to compare one k with another, or to refit a resample."""
        if k not in self._quick:
            cap = int(np.clip(_QUICK_WORK / (self.patterns.x.size * k), _QUICK_LEAST, _QUICK_MOST))
            run = _Run(self, k, FIXED_SEED, patience=0)
            while run.descents < min(cap, self.starts or cap) and not run.settled(_QUICK_AGREEING):
                run.start()
            self._quick[k] = run.result(at_cap=False)
        return self._quick[k]

    def thorough(self, k: int) -> Search | None:
        """The user's number of starts, or else as many as it takes for enough to agree."""
        affordable = _THOROUGH_WORK / (self.patterns.x.size * k)
        cap = int(np.clip(affordable, _THOROUGH_LEAST, self.objective.most_descents))
        # Local minima multiply with k. Shaking must leave room under the cap for many starts.
        patience = min(5 * (k - 2), (cap - _THOROUGH_LEAST) // 100)
        run = _Run(self, k, self.seed, patience)
        if self.starts:
            while len(run.costs) < self.starts and not run.settled(self.starts):
                run.start()
            return run.result(at_cap=False)
        while run.descents < cap and not run.settled(AGREEING):
            run.start()
        return run.result(at_cap=not run.settled(AGREEING))

    def required(self, k: int) -> Search:
        """The thorough search, or the fault that says why there is no partition."""
        search = self.thorough(k)
        ways = len(self.patterns.x)
        if search:
            return search
        if k > ways:
            raise pp.PovspecError(f"k={k}, but households answer in only {ways} different ways")
        raise too_few_households(k)


def too_few_households(k: int) -> pp.PovspecError:
    """The error for a k at which every partition has a class too small to save."""
    return pp.PovspecError(
        f"every partition found with k={k} leaves fewer than {FEWEST_HOUSEHOLDS} households in a "
        "class, whose centre would give away their answers. Use a smaller k or more households; "
        "or, if an amount has a few extreme values, use its log, made under derive"
    )


class _Run:
    """One search in progress: an iterated local search (Lourenço, Martin and Stützle, 2003).

    A start descends from k-means++ centres. It then shakes its centres and descends again, keeping
    any gain, until `patience` shakes in a row have failed. Starts are independent of each other.
    """

    def __init__(self, searches: Searches, k: int, seed: int, patience: int) -> None:
        self.patterns = searches.patterns
        self.objective = searches.objective
        self.k = k
        self.patience = patience
        self.fewest = searches.fewest_households
        self.rng = np.random.default_rng([seed, k])
        self.costs: list[float] = []  # where each start ended
        self.descents = 0
        self.best: Partition | None = None
        self.visited: dict[str, pp.Floats] = {}

    def agreeing(self) -> int:
        """How many starts ended at the least cost."""
        if self.best is None:
            return 0
        return int(np.sum(np.array(self.costs) <= self.best.cost * (1 + _SAME_COST) + 1e-11))

    def settled(self, wanted: int) -> bool:
        """Whether another start could tell us nothing, or `wanted` starts agree."""
        if self.k > len(self.patterns.x) or self.k * self.fewest > len(self.patterns.of_row):
            return True
        return self.agreeing() >= (wanted if self.k > 1 else 1)

    def start(self) -> None:
        """Makes one start, and records the cost at which it ends."""
        current = self._descend(
            spread_start(self.patterns, self.k, self.objective.distance, self.rng)
        )
        failures = 0
        while current and failures < self.patience:
            shake = self._jittered if failures % 2 else self._relocated
            shaken = self._descend(shake(current))
            if shaken and shaken.cost < current.cost - 1e-11:
                current = shaken
                failures = 0
            else:
                failures += 1
        self.costs.append(current.cost if current else np.inf)

    def result(self, at_cap: bool) -> Search | None:
        """The search so far, or None if it has met no eligible partition."""
        if self.best is None:
            return None
        return Search(
            patterns=self.patterns,
            objective=self.objective,
            best=self.best,
            starts=len(self.costs),
            agreeing=self.agreeing(),
            at_cap=at_cap,
            visited=list(self.visited.values()),
        )

    def _descend(self, centres: pp.Floats) -> Partition | None:
        """The last eligible partition on the way down."""
        self.descents += 1
        last = None
        for partition in filter(self._is_eligible, self.objective.descend(self.patterns, centres)):
            last = partition
            # Sorted, so that nothing depends on the order in which a start drew its centres.
            ordered = partition.centres[np.lexsort(partition.centres.round(3).T[::-1])]
            self.visited.setdefault(str(ordered.round(3).tolist()), ordered)
            rank = _rank(partition.cost, ordered)
            if self.best is None or rank < _rank(self.best.cost, self.best.centres):
                member, _ = nearest(self.patterns.distances(ordered, self.objective.distance))
                self.best = Partition(ordered, member, partition.cost)
        return last

    def _is_eligible(self, partition: Partition) -> bool:
        """A household tied between two centres may end in either class, so counts for neither."""
        if not self.fewest:
            return True
        to_centres = self.patterns.distances(partition.centres, self.objective.distance)
        is_nearest = to_centres <= to_centres.min(axis=0) + pp.TIE
        untied = self.patterns.households * (is_nearest.sum(axis=0) == 1)
        return bool((is_nearest @ untied).min() >= self.fewest)

    def _relocated(self, partition: Partition) -> pp.Floats:
        """With one centre moved to a household far from the others, as k-means++ would draw it."""
        kept = np.delete(partition.centres, self.rng.integers(self.k), axis=0)
        to_centres = self.patterns.distances(kept, self.objective.distance).min(axis=0)
        return np.vstack([kept, self.patterns.x[draw(self.patterns.w * to_centres, self.rng)]])

    def _jittered(self, partition: Partition) -> pp.Floats:
        """With every centre moved at random, by about half the spread within classes."""
        spread = np.sqrt(
            self.patterns.w @ (self.patterns.x - partition.centres[partition.member]) ** 2
        )
        noise = self.rng.standard_normal(partition.centres.shape)
        return np.asarray(partition.centres + 0.6 * spread * noise)


def _rank(cost: float, centres: pp.Floats) -> tuple[float, list[list[float]]]:
    """Least cost first. Equal costs go by their centres, not by which start came first."""
    return float(f"{cost:.9g}"), centres.round(3).tolist()

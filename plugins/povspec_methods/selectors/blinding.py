"""The blinding of Fraiman, Justel and Svarc (2008): how well a few indicators keep the classes."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations
from math import comb, prod

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

import povspec.plugin as pp
from povspec_methods.clusters.partition import Patterns

Subset = frozenset[str]
_AFFORDABLE = 30_000_000  # in rows summed; finding a pattern's neighbours costs about forty


class Blinding:
    """Measures how well subsets of indicators keep each household in its class.

    To blind an indicator is to replace it by its weighted mean among the household's nearest
    neighbours on the subset. Households with the same answers on the subset are blinded alike, so
    each pattern is done once.
    """

    def __init__(self, m: pp.Matrix, score: pp.Score, neighbours: int | None) -> None:
        """With no `neighbours`, blinded indicators take their overall mean."""
        self.m = m
        self.score = score
        self.neighbours = neighbours
        patterns = Patterns.of(m.x, m.w)
        self.x = patterns.x
        w = patterns.w
        self.scaled = self.x / np.ptp(self.x, axis=0).clip(min=1e-300)
        self.codes = {
            name: Patterns.of(self.x[:, columns], w).of_row for name, columns in m.columns.items()
        }
        self.counts = patterns.households
        self.member = pp.nearest_class(score(self.x))
        self.weighted = np.column_stack([w, w[:, None] * self.x])
        self.tried: dict[Subset, float] = {}

    def agreement(self, subset: Subset) -> float:
        """The weighted share of households that keep their class."""
        if subset not in self.tried:
            self.tried[subset] = round(self._agreement(subset), 12)
        return self.tried[subset]

    def _agreement(self, subset: Subset) -> float:
        group = np.zeros(len(self.x), np.int64)
        size = len(self.x)
        for name in sorted(subset):
            joint = group * (int(self.codes[name].max()) + 1) + self.codes[name]
            group = np.unique(joint, return_inverse=True)[1]
        example = np.zeros(int(group.max()) + 1, int)
        columns = self.m.columns_of(sorted(subset))
        example[group] = np.arange(size)
        if self.neighbours and subset:
            summing = sparse.csc_array((np.ones(size), group, np.arange(size + 1)))
            sums = self._with_neighbours(
                summing @ self.weighted,
                np.bincount(group, self.counts).astype(float),
                self.scaled[:, columns][example],
            )
        else:
            sums = np.tile(self.weighted.sum(axis=0), (len(example), 1))
        blinded = sums[:, 1:] / sums[:, :1]
        blinded[:, columns] = self.x[:, columns][example]
        keeps_class = pp.nearest_class(self.score(blinded))[group] == self.member
        return float(self.weighted[:, 0] @ keeps_class)

    def _with_neighbours(self, sums: pp.Floats, counts: pp.Floats, points: pp.Floats) -> pp.Floats:
        """A pattern with too few households takes in the nearest others; ties all count."""
        assert self.neighbours is not None
        wanted = min(self.neighbours, counts.sum())
        pending = np.flatnonzero(counts < wanted)
        queried = self.neighbours + 2
        pooled = sums.copy()
        tree = cKDTree(points, balanced_tree=False) if len(pending) else None
        while tree is not None and len(pending):
            queried = min(queried, len(points))
            distance, nearest = tree.query(
                points[pending], queried, workers=2 if len(pending) > 2000 else 1
            )
            last = np.argmax(np.cumsum(counts[nearest], axis=1) >= wanted, axis=1)
            inside = distance <= distance[np.arange(len(nearest)), last][:, None] + 1e-12
            starts = np.arange(0, nearest.size + 1, queried)
            pooling = sparse.csr_array(
                (inside.ravel() * 1.0, nearest.ravel(), starts), (len(nearest), len(points))
            )
            pooled[pending] = pooling @ sums
            pending = pending[inside[:, -1] & (queried < len(points))]
            queried = 4 * queried
        return pooled


class BlindingSearch:
    """The best subset of each size: exhaustive while that is affordable, then forward-backward."""

    def __init__(self, blinding: Blinding, c: pp.Candidates) -> None:
        self.blinding = blinding
        self.keep = frozenset(c.keep)
        self.free = sorted(c.free)
        self.best: dict[int, Subset] = {0: self.keep}
        self.exhaustive = 0
        self._spent = 0.0

    def smallest(self, rate: float) -> Subset:
        """The smallest subset found whose agreement is at least `rate`, or else all of them."""
        size = 0
        while self.blinding.agreement(self.best[size]) < rate - 1e-12 and size < len(self.free):
            size += 1
            self._search(size)
            size = min(
                (n for n in self.best if self.blinding.agreement(self.best[n]) >= rate),
                default=size,
            )
        return self.best[size]

    def _search(self, size: int) -> None:
        if self.exhaustive == size - 1 and self._affordable(size):
            self._keep_best(
                size, (self.keep | set(names) for names in combinations(self.free, size))
            )
            self.exhaustive = size
            return
        current = size - 1
        while current < size:
            subset = self.best[current]
            additions = [subset | {name} for name in self.free if name not in subset]
            current += 1
            self._keep_best(current, additions)
            while current - 1 > self.exhaustive:
                subset = self.best[current]
                removals = [subset - {name} for name in sorted(subset - self.keep)]
                if not self._keep_best(current - 1, removals):
                    break
                current -= 1

    def _keep_best(self, size: int, subsets: Iterable[Subset]) -> bool:
        """Records the best subset of this size, and returns whether it changed."""
        before = self.best.get(size)
        self.best[size] = max(
            [*([before] if before else []), *subsets], key=self.blinding.agreement
        )
        return self.best[size] != before

    def _affordable(self, size: int) -> bool:
        rows = len(self.blinding.x)
        codes = self.blinding.codes
        if comb(len(self.free), size) * (rows + 2000) > _AFFORDABLE:
            return False
        levels = cache(lambda name: int(codes[name].max()) + 1)
        for names in combinations(self.free, size):
            self._spent += rows + 2000 + 40 * min(prod(map(levels, (*self.keep, *names))), rows)
        return self._spent <= _AFFORDABLE

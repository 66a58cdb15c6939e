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
    """Households with the same answers on a subset are blinded alike, so each is done once."""

    def __init__(self, m: pp.Matrix, score: pp.Score, neighbours: int | None) -> None:
        """With no `neighbours`, blinded indicators take their overall mean."""
        self.m, self.score, self.neighbours = m, score, neighbours
        patterns = Patterns.of(m.x, m.w)
        self.x, w = patterns.x, patterns.w
        self.scaled = self.x / np.ptp(self.x, axis=0).clip(min=1e-300)
        self.codes = {
            name: Patterns.of(self.x[:, own], w).of_row for name, own in m.columns.items()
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
        group, size = np.zeros(len(self.x), np.int64), len(self.x)
        for name in sorted(subset):
            joint = group * (int(self.codes[name].max()) + 1) + self.codes[name]
            group = np.unique(joint, return_inverse=True)[1]
        example, own = np.zeros(int(group.max()) + 1, int), self.m.columns_of(sorted(subset))
        example[group] = np.arange(size)
        if self.neighbours and subset:
            summing = sparse.csc_array((np.ones(size), group, np.arange(size + 1)))
            sums = self._with_neighbours(
                summing @ self.weighted,
                np.bincount(group, self.counts),
                self.scaled[:, own][example],
            )
        else:
            sums = np.tile(self.weighted.sum(axis=0), (len(example), 1))
        blinded = sums[:, 1:] / sums[:, :1]
        blinded[:, own] = self.x[:, own][example]
        return float(
            self.weighted[:, 0] @ (pp.nearest_class(self.score(blinded))[group] == self.member)
        )

    def _with_neighbours(self, sums: pp.Floats, counts: pp.Floats, points: pp.Floats) -> pp.Floats:
        """A pattern with too few households takes in the nearest others; ties all count."""
        assert self.neighbours is not None
        wanted = min(self.neighbours, counts.sum())
        waiting, reach, found = np.flatnonzero(counts < wanted), self.neighbours + 2, sums.copy()
        tree = cKDTree(points, balanced_tree=False) if len(waiting) else None
        while tree is not None and len(waiting):
            reach = min(reach, len(points))
            apart, near = tree.query(
                points[waiting], reach, workers=2 if len(waiting) > 2000 else 1
            )
            last = np.argmax(np.cumsum(counts[near], axis=1) >= wanted, axis=1)
            inside = apart <= apart[np.arange(len(near)), last][:, None] + 1e-12
            starts = np.arange(0, near.size + 1, reach)
            pooling = sparse.csr_array(
                (inside.ravel() * 1.0, near.ravel(), starts), (len(near), len(points))
            )
            found[waiting] = pooling @ sums
            waiting, reach = waiting[inside[:, -1] & (reach < len(points))], 4 * reach
        return found


class Search:
    """The best subset of each size: exhaustive while that is affordable, then forward-backward."""

    def __init__(self, blinding: Blinding, c: pp.Candidates) -> None:
        self.blinding, self.keep, self.free = blinding, frozenset(c.keep), sorted(c.free)
        self.best: dict[int, Subset] = {0: self.keep}
        self.exhaustive, self._spent = 0, 0.0

    def smallest(self, rate: float) -> Subset:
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
            self._offer(size, (self.keep | set(names) for names in combinations(self.free, size)))
            self.exhaustive = size
            return
        at = size - 1
        while at < size:
            self._offer(
                at + 1, (self.best[at] | {name} for name in self.free if name not in self.best[at])
            )
            at += 1
            while at - 1 > self.exhaustive and self._offer(
                at - 1, (self.best[at] - {name} for name in sorted(self.best[at] - self.keep))
            ):
                at -= 1

    def _offer(self, size: int, subsets: Iterable[Subset]) -> bool:
        """Whether one of them beats the best so far."""
        before = self.best.get(size)
        self.best[size] = max(
            [*([before] if before else []), *subsets], key=self.blinding.agreement
        )
        return self.best[size] != before

    def _affordable(self, size: int) -> bool:
        rows, codes = len(self.blinding.x), self.blinding.codes
        if comb(len(self.free), size) * (rows + 2000) > _AFFORDABLE:
            return False
        levels = cache(lambda name: int(codes[name].max()) + 1)
        for names in combinations(self.free, size):
            self._spent += rows + 2000 + 40 * min(prod(map(levels, (*self.keep, *names))), rows)
        return self._spent <= _AFFORDABLE

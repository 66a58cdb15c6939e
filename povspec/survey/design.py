"""Strata and clusters, and standard errors by linearisation over them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from povspec.arrays import Floats, Ints, Rows
from povspec.disk.array import collected, lookup
from povspec.disk.sizes import blocks, spans
from povspec.disk.sorting import changes
from povspec.survey.keys import dense

_DEALT = 65_536  # clusters shuffled together


@dataclass(frozen=True)
class Estimate:
    estimate: float
    se: float


@dataclass(frozen=True, eq=False)
class Design:
    """Without declared clusters, each household is its own."""

    cluster: Ints  # of each household
    stratum: Ints  # of each cluster

    @classmethod
    def of(cls, stratum: Ints, cluster: Ints) -> "Design":
        """From each household's stratum and its cluster, which must lie within that stratum."""
        if (order := _sorter(cluster)) is not None:
            ordered = cls.of(stratum[order], cluster[order])
            return cls(ordered.cluster[np.argsort(order)], ordered.stratum)
        first = changes(cluster)
        return cls(np.cumsum(first, dtype=np.int32) - 1, dense(stratum[first]).astype(np.int32))

    def take(self, rows: Rows) -> "Design":
        """These households as a survey of their own."""
        part = self.domain(rows)
        if len(part.occupied) == len(self.stratum):
            return part
        return Design.of(lookup(self.stratum, part.cluster), part.cluster)

    def domain(self, rows: Rows) -> "Design":
        """These households as part of this survey: clusters without any still count."""
        return Design(self.cluster[rows], self.stratum)

    @cached_property
    def sizes(self) -> Ints:
        """The number of clusters in each stratum."""
        return np.bincount(self.stratum)

    @cached_property
    def occupied(self) -> Ints:
        """The clusters that hold any of these households."""
        ordered = self.cluster if self._order is None else self.cluster[self._order]
        return ordered[changes(ordered)]

    @cached_property
    def _order(self) -> Ints | None:
        return _sorter(self.cluster)

    @property
    def degrees(self) -> int:
        """Those clusters, less their strata."""
        return max(len(self.occupied) - len(np.unique(lookup(self.stratum, self.occupied))), 1)

    def covariance(self, values: Callable[[Rows], Floats]) -> Floats:
        """Of the totals of weighted values, which are asked for some households at a time.

        Clusters are taken as drawn with replacement. A stratum's only cluster is centred on the
        mean of all clusters.
        """
        sizes = self.sizes
        scale = sizes / np.maximum(sizes - 1, 1)
        squares: Any = 0.0
        sums: Any = 0.0
        for clusters, totals in self._totals(values):
            stratum = self.stratum[clusters]
            scaled = totals * np.sqrt(scale[stratum, None])
            squares += scaled.T @ scaled
            sums += np.array([np.bincount(stratum, total, len(sizes)) for total in totals.T]).T
        lone = sums[sizes == 1] - sums.sum(axis=0) / sizes.sum()
        return np.asarray(squares - (sums.T * scale / sizes) @ sums + lone.T @ lone)

    def _totals(self, values: Callable[[Rows], Floats]) -> Iterator[tuple[Ints, Floats]]:
        """Some clusters at a time, with their totals. The last waits, as it may have more rows."""
        clusters, totals = self.cluster[:0], None
        for span in blocks(len(self.cluster)):
            rows = span if self._order is None else self._order[span]
            own = values(rows).reshape(span.stop - span.start, -1)
            totals = own if totals is None else np.concatenate([totals[-1:], own])
            clusters = np.append(clusters[-1:], self.cluster[rows])
            if len(starts := np.flatnonzero(changes(clusters))) < len(clusters):
                clusters, totals = clusters[starts], np.add.reduceat(totals, starts)
            done = slice(None if span.stop == len(self.cluster) else -1)
            yield clusters[done], totals[done]

    def mean(self, values: Floats, weights: Floats) -> Estimate:
        """The weighted mean of the values that are not missing, which form a domain."""
        weights = np.where(np.isnan(values), 0, weights)
        total, values = weights.sum(), np.nan_to_num(values)
        if not total > 0:
            return Estimate(np.nan, np.nan)
        mean = float(weights @ values / total)
        influence = weights * (values - mean) / total
        variance = max(self.covariance(influence.__getitem__)[0, 0], 0)
        return Estimate(mean, float(np.sqrt(variance)) if len(self.stratum) > 1 else np.nan)

    def folds(self, count: int, rng: np.random.Generator) -> Ints:
        """Each household's fold: whole clusters, dealt out at random within each stratum."""
        return lookup((self.places(rng) % count).astype(np.int16), self.cluster)

    def places(self, rng: np.random.Generator) -> Ints:
        """Each cluster's place in a shuffle that keeps strata together."""
        free = np.cumsum(self.sizes) - self.sizes  # each stratum's next place

        def shuffled(rows: slice) -> Ints:
            stratum = np.asarray(self.stratum[rows])
            order, here = rng.permutation(len(stratum)), np.bincount(stratum, minlength=len(free))
            if stratum.any():
                order = order[np.argsort(stratum[order], kind="stable")]
            places = np.empty(len(order), np.int32)
            places[order] = np.arange(len(order)) + np.repeat(free - np.cumsum(here) + here, here)
            free[:] += here
            return places

        return collected(map(shuffled, spans(len(self.stratum), _DEALT)))


def _sorter(cluster: Ints) -> Ints | None:
    """None where clusters are in order, as a Survey has them unless a method shuffles its rows."""
    return np.argsort(cluster, kind="stable") if (cluster[1:] < cluster[:-1]).any() else None

"""Each household's stratum and cluster. `variance` turns their totals into standard errors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Floats, Ints, Rows
from povspec.disk.array import collected, lookup
from povspec.disk.sizes import blocks, spans
from povspec.disk.sorting import changes
from povspec.survey import variance
from povspec.tables.keys import dense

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
        """Design degrees of freedom: the occupied clusters less their strata."""
        return variance.design_degrees(lookup(self.stratum, self.occupied))

    def covariance(self, values: Callable[[Rows], Floats]) -> Floats:
        """Of the totals of weighted values, which are asked for some households at a time."""
        batches = ((self.stratum[clusters], totals) for clusters, totals in self._totals(values))
        return variance.covariance_of_totals(batches, self.sizes)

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
        if not np.ptp(self.cluster[weights > 0]):
            return Estimate(mean, np.nan)  # one cluster says nothing of how clusters differ
        return Estimate(mean, float(np.sqrt(max(self.covariance(influence.__getitem__)[0, 0], 0))))

    def group_means(
        self, values: Floats, weights: Floats, group: Ints, groups: int
    ) -> variance.GroupMeans:
        """The weighted mean in each group, from 0. A missing value or a group of -1 is left out."""
        cells, sums = np.zeros(0, np.int64), np.zeros((0, len(variance.TERMS)))
        for cluster, member, totals in self._group_totals(values, weights, group, groups):
            cell = self.stratum[cluster].astype(np.int64) * groups + member
            cell, terms = _summed(cell, variance.cluster_terms(*totals.T))
            cells, sums = _summed(np.append(cells, cell), np.concatenate([sums, terms]))
        stratum, member = np.divmod(cells, groups)
        return variance.group_means(sums, member, self.sizes[stratum], groups)

    def _group_totals(
        self, values: Floats, weights: Floats, group: Ints, groups: int
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Some pairs of cluster and group at a time, with their households, weight and total."""
        largest = weights.max()
        pairs, totals = np.zeros(0, np.int64), np.zeros((0, 3))
        for span in spans(len(self.cluster)):
            rows = span if self._order is None else self._order[span]
            y, w, member, cluster = values[rows], weights[rows], group[rows], self.cluster[rows]
            used = (member >= 0) & (w > 0) & ~np.isnan(y)
            pair, w = cluster[used].astype(np.int64) * groups + member[used], w[used] / largest
            amounts = np.array([np.ones(len(w)), w, w * y[used]]).T
            pairs, totals = _summed(np.append(pairs, pair), np.concatenate([totals, amounts]))
            # The last cluster waits, as it may have more rows.
            is_last = span.stop == len(self.cluster)
            done = len(pairs) if is_last else np.searchsorted(pairs, int(cluster[-1]) * groups)
            yield pairs[:done] // groups, pairs[:done] % groups, totals[:done]
            pairs, totals = pairs[done:], totals[done:]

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


def _summed(keys: Ints, rows: Floats) -> tuple[Ints, Floats]:
    """The different keys in order, and the sum of each one's rows."""
    if (order := _sorter(keys)) is not None:
        keys, rows = keys[order], rows[order]
    starts = np.flatnonzero(changes(keys))
    return keys[starts], rows if len(starts) == len(keys) else np.add.reduceat(rows, starts)


def _sorter(cluster: Ints) -> Ints | None:
    """None where clusters are in order, as a Survey has them unless a method shuffles its rows."""
    return np.argsort(cluster, kind="stable") if (cluster[1:] < cluster[:-1]).any() else None

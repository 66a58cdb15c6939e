"""Each household's stratum and cluster. `variance` turns their totals into standard errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Floats, Ints, Rows
from povspec.sorting import dense_ranks, starts_of_runs
from povspec.survey import variance


@dataclass(frozen=True)
class Estimate:
    """A point estimate and its standard error, in the same units."""

    estimate: float
    se: float


@dataclass(frozen=True, eq=False)
class Design:
    """A stratified cluster design. Without declared clusters, each household is one."""

    cluster: Ints  # of each household
    stratum: Ints  # of each cluster
    # For a domain of a census, whose other clusters are too many to list: each stratum's clusters.
    census_sizes: Ints | None = None

    @classmethod
    def of(cls, stratum: Ints, cluster: Ints) -> "Design":
        """The design with each household's stratum and cluster. Clusters nest within strata."""
        _, first, number = np.unique(cluster, return_index=True, return_inverse=True)
        return cls(number, dense_ranks(stratum[first]))

    def take(self, rows: Rows) -> "Design":
        """These households as a survey of their own."""
        part = self.domain(rows)
        if len(part.occupied) == len(self.stratum) and self.census_sizes is None:
            return part
        return Design.of(self.stratum[part.cluster], part.cluster)

    def domain(self, rows: Rows) -> "Design":
        """These households as part of this survey: clusters without any still count."""
        return Design(self.cluster[rows], self.stratum, self.census_sizes)

    @cached_property
    def sizes(self) -> Ints:
        """The number of clusters in each stratum."""
        return np.bincount(self.stratum) if self.census_sizes is None else self.census_sizes

    @cached_property
    def occupied(self) -> Ints:
        """The clusters that hold any of these households."""
        return np.flatnonzero(np.bincount(self.cluster))

    @property
    def degrees(self) -> int:
        """Design degrees of freedom: the occupied clusters less their strata."""
        return variance.design_degrees(self.stratum[self.occupied])

    def covariance(self, scores: Floats) -> Floats:
        """The design covariance of the totals of `scores`, which have a row for each household."""
        clusters, totals = _summed(self.cluster, scores.reshape(len(scores), -1))
        return variance.covariance_of_totals([(self.stratum[clusters], totals)], self.sizes)

    def mean(self, values: Floats, weights: Floats) -> Estimate:
        """The weighted mean sum(w y) / sum(w), with its standard error by linearisation.

        The values that are not missing form a domain. The standard error is that of the total of
        w (y - mean) / sum(w).
        """
        weights = np.where(np.isnan(values), 0, weights)
        values = np.nan_to_num(values)
        total = weights.sum()
        if not total > 0:
            return Estimate(np.nan, np.nan)
        mean = float(weights @ values / total)
        influence = weights * (values - mean) / total
        if not np.ptp(self.cluster[weights > 0]):
            return Estimate(mean, np.nan)  # one cluster says nothing of how clusters differ
        return Estimate(mean, float(np.sqrt(max(self.covariance(influence)[0, 0], 0))))

    def group_means(
        self, values: Floats, weights: Floats, group: Ints, groups: int
    ) -> variance.GroupMeans:
        """The weighted mean in each group, from 0. A missing value or a group of -1 is left out."""
        used = (group >= 0) & (weights > 0) & ~np.isnan(values)
        scaled = weights[used] / weights.max()
        pair = self.cluster[used].astype(np.int64) * groups + group[used]
        terms = np.array([np.ones(len(scaled)), scaled, scaled * values[used]])
        pairs, totals = _summed(pair, terms.T)
        cluster, member = np.divmod(pairs, groups)
        cell = self.stratum[cluster].astype(np.int64) * groups + member
        cells, sums = _summed(cell, variance.cluster_terms(*totals.T))
        stratum, member = np.divmod(cells, groups)
        return variance.group_means(sums, member, self.sizes[stratum], groups)

    def folds(self, count: int, rng: np.random.Generator) -> Ints:
        """Each household's fold: whole clusters, dealt out at random within each stratum."""
        return (self.places(rng) % count)[self.cluster]

    def places(self, rng: np.random.Generator) -> Ints:
        """Each cluster's place in a shuffle that keeps strata together."""
        shuffled = rng.permutation(len(self.stratum))
        by_stratum = shuffled[np.argsort(self.stratum[shuffled], kind="stable")]
        places = np.empty(len(by_stratum), np.intp)
        places[by_stratum] = np.arange(len(by_stratum))
        return places


def _summed(keys: Ints, rows: Floats) -> tuple[Ints, Floats]:
    """The distinct keys in order, and the sum of each one's rows."""
    if (keys[1:] < keys[:-1]).any():
        order = np.argsort(keys, kind="stable")
        keys, rows = keys[order], rows[order]
    starts = np.flatnonzero(starts_of_runs(keys))
    return keys[starts], rows if len(starts) == len(keys) else np.add.reduceat(rows, starts)

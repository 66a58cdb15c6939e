"""Strata and clusters, and standard errors by linearisation over them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from povspec.arrays import Floats, Ints, Rows
from povspec.survey.keys import dense

_BLOCK = 50_000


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
        cluster = dense(cluster).astype(np.int32)
        strata = np.zeros(cluster.max(initial=-1) + 1, np.int32)
        strata[cluster] = dense(stratum)
        return cls(cluster, strata)

    def take(self, rows: Rows) -> "Design":
        """These households as a survey of their own."""
        part = self.domain(rows)
        if len(part.occupied) == len(self.stratum):
            return part
        return Design.of(self.stratum[part.cluster], part.cluster)

    def domain(self, rows: Rows) -> "Design":
        """These households as part of this survey: clusters without any still count."""
        return Design(self.cluster[rows], self.stratum)

    @property
    def sizes(self) -> Ints:
        """The number of clusters in each stratum."""
        return np.bincount(self.stratum)

    @cached_property
    def occupied(self) -> Ints:
        """The clusters that hold any of these households."""
        return np.flatnonzero(np.bincount(self.cluster))

    @property
    def degrees(self) -> int:
        """Those clusters, less their strata."""
        return max(len(self.occupied) - len(np.unique(self.stratum[self.occupied])), 1)

    def covariance(self, values: Callable[[Ints], Floats]) -> Floats:
        """Of the totals of weighted values, which are asked for some households at a time.

        Clusters are taken as drawn with replacement. A stratum's only cluster is centred on the
        mean of all clusters.
        """
        sizes = self.sizes
        scale = sizes / np.maximum(sizes - 1, 1)
        squares: Any = 0.0
        sums: Any = 0.0
        for rows, starts in self._whole_clusters:
            totals = values(rows).reshape(len(rows), -1)
            if len(starts) < len(rows):
                totals = np.add.reduceat(totals, starts)
            stratum = self.stratum[self.cluster[rows[starts]]]
            scaled = totals * np.sqrt(scale[stratum, None])
            squares += scaled.T @ scaled
            sums += np.array([np.bincount(stratum, total, len(sizes)) for total in totals.T]).T
        lone = sums[sizes == 1] - sums.sum(axis=0) / sizes.sum()
        return np.asarray(squares - (sums.T * scale / sizes) @ sums + lone.T @ lone)

    @cached_property
    def _whole_clusters(self) -> list[tuple[Ints, Ints]]:
        """Blocks of rows that split no cluster, each with the place where each cluster starts."""
        order = np.argsort(self.cluster, kind="stable").astype(np.int32)
        starts = np.flatnonzero(np.diff(self.cluster[order], prepend=-1)).astype(np.int32)
        blocks = np.split(starts, np.flatnonzero(np.diff(starts // _BLOCK)) + 1)
        ends = [*(block[0] for block in blocks[1:]), len(order)]
        return [(order[b[0] : end], b - b[0]) for b, end in zip(blocks, ends, strict=True)]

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
        return (self.places(rng) % count)[self.cluster]

    def places(self, rng: np.random.Generator) -> Ints:
        """Each cluster's place in a shuffle that keeps strata together."""
        order = rng.permutation(len(self.stratum))
        if self.stratum.any():
            order = order[np.argsort(self.stratum[order], kind="stable")]
        places = np.empty(len(order), np.int32)
        places[order] = np.arange(len(order))
        return places

"""Rao-Wu replicate weights, shared by every model so that their differences are paired."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from povspec.arrays import Floats, Ints, Rows
from povspec.disk import sizes as disk
from povspec.disk.array import arange, each, full, lookup
from povspec.exhibits import Figure
from povspec.survey.design import Design
from povspec.survey.keys import dense

MOST_UNITS = 4_000


@dataclass(frozen=True, eq=False)
class Replicates:
    unit: Ints  # of each household: its cluster, or a random group of clusters
    factors: Floats  # units by replicates; the first replicate is the sample itself

    def take(self, rows: Rows) -> "Replicates":
        return Replicates(self.unit[rows], self.factors)

    def totals(self, values: Floats, cell: Ints | None = None, cells: int = 1) -> Floats:
        """Cells by replicates: the total of the values of each cell's households."""
        cell, units = full(len(values), 0, int) if cell is None else cell, len(self.factors)
        if len(values) > min(cells * units, disk.HELD):
            by_unit = np.bincount(cell.astype(int) * units + self.unit, values, cells * units)
            return by_unit.reshape(cells, units) @ self.factors
        return sparse.csr_array((values, (cell, self.unit)), (cells, units)) @ self.factors

    def mean(self, values: Floats, weights: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(self.totals(weights * values)[0] / self.totals(weights)[0])


def rao_wu(design: Design, count: int, seed: int) -> Replicates:
    """Draw n - 1 of each stratum's n clusters, and scale their weights by n / (n - 1)."""
    rng = np.random.default_rng([seed, 1])
    stratum, unit = _pooled(design), arange(len(design.stratum))
    if len(unit) > MOST_UNITS:
        unit, stratum = _grouped(stratum, rng)
    count = count if len(stratum) > 1 else 0
    factors = np.ones((len(stratum), count + 1))
    order = np.argsort(stratum, kind="stable")
    for members in np.split(order, np.cumsum(np.bincount(stratum))[:-1]) if count else ():
        n = len(members)
        draws = rng.integers(n, size=(count, n - 1)) * count + np.arange(count)[:, None]
        times = np.bincount(draws.ravel(), minlength=n * count).reshape(n, count)
        factors[members, 1:] = times * n / (n - 1)
    return Replicates(lookup(unit, design.cluster), factors)


def _pooled(design: Design) -> Ints:
    """Strata with one cluster become one stratum; if there is just one, it joins the smallest."""
    sizes = design.sizes
    lone = np.flatnonzero(sizes == 1)
    if not len(lone):
        return design.stratum
    host = lone[0] if len(lone) > 1 else np.argmin(np.where(sizes > 1, sizes, sizes.max() + 1))
    return dense(np.where(lookup(sizes, design.stratum) == 1, host, design.stratum))


def _grouped(stratum: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Random groups of clusters within strata have the same variance, at a fixed cost."""
    sizes = np.bincount(stratum)
    groups = np.clip(np.round(sizes * MOST_UNITS / sizes.sum()).astype(int), 2, sizes)
    places = Design(np.arange(0), stratum).places(rng)
    first = np.cumsum(groups) - groups
    unit = each(lambda own, place: first[own] + place % groups[own], stratum, places)
    return unit, np.repeat(np.arange(len(sizes)), groups)


@dataclass(frozen=True, eq=False)
class Interval:
    """An estimate with its replicates, which give a 95% percentile interval."""

    draws: Floats  # the estimate, then each replicate

    @property
    def estimate(self) -> float:
        return float(self.draws[0])

    @property
    def _finite(self) -> Floats:
        return self.draws[1:][np.isfinite(self.draws[1:])]

    @property
    def low(self) -> float:
        return float(np.percentile(self._finite, 2.5)) if len(self._finite) else np.nan

    @property
    def high(self) -> float:
        return float(np.percentile(self._finite, 97.5)) if len(self._finite) else np.nan

    @property
    def se(self) -> float:
        return float(np.std(self._finite, ddof=1)) if len(self._finite) > 1 else np.nan

    def __sub__(self, other: "Interval") -> "Interval":
        return Interval(self.draws - other.draws)

    def figure(self, digits: int = 1) -> Figure:
        return Figure(self.estimate, digits, self.low, self.high)

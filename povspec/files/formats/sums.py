"""Compares rows with the sums and means of groups of households, column by column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from povspec.arrays import Flags, Floats, Ints

_MANY = 30  # households, whose sum no one household exceeds


@dataclass(frozen=True, eq=False)
class Match:
    """How each row compares with its group, in numbers of columns."""

    numbers: Ints
    sums: Ints  # leaving out those that chance would often give
    means: Ints  # likewise
    misses: Ints  # neither a sum, a mean nor a count
    addends: Floats  # the most numbers other than zero behind any of the sums


@dataclass(frozen=True, eq=False)
class Sums:
    """The numbers in some rows of a file. A group is the households from a start to a stop."""

    values: Floats  # NaN where a cell is not a number
    is_household: Flags  # as far as its looks go
    first: bool  # whether these rows start the file
    last: bool

    def groups_beside(self, rows: Ints) -> list[tuple[Ints, Ints]]:
        """For rows that are not households: the run above each, the run below, and everyone."""
        edges = np.diff(np.pad(self.is_household, 1).astype(int))
        starts, stops = np.flatnonzero(edges).reshape(-1, 2).T
        below = np.searchsorted(starts, rows)
        runs = [np.maximum(below - 1, 0), np.minimum(below, len(starts) - 1)]
        everyone = (np.zeros_like(rows), np.full_like(rows, len(self.values)))
        return [*((starts[run], stops[run]) for run in runs), everyone]

    def groups_from_the_ends(self) -> Ints:
        """Households that stand where a total could, with the start and stop of their groups."""
        households = np.flatnonzero(self.is_household)
        top = households[0]
        trials = [(row, 0, row) for row in households[-3:] if self.last]
        if self.first:
            sums = self._running[0]
            closing = _are_near(self._households, sums[:-1]) & (sums[:-1] != 0)
            opening = _are_near(self.values[top], sums - sums[top + 1]) & (self.values[top] != 0)
            trials += [(row, 0, row) for row in _with_most(closing)]
            stops = [*_with_most(opening), len(self.values)]
            trials += [(top, top + 1, stop) for stop in stops if stop > top]
        return np.array(trials, np.intp).reshape(-1, 3).T

    def totals_of_all_others(self, rows: Ints) -> Ints:
        """The row among these, if any, that sums up all other rows, the rest of these included."""
        if len(rows) < 2:
            return rows[:0]
        halves = _are_near(2 * self.values[rows], np.nansum(self.values, axis=0))
        row = rows[_with_most(halves & (self.values[rows] > self._largest))[:1]]
        if not len(row) or not (self.first and self.last):
            return rows[:0]
        others = Sums(self.values, np.arange(len(self.values)) != row[0], self.first, self.last)
        group = self.groups_beside(row)[-1]
        match = others.match(row, *group)
        is_better = match.misses < self.match(row, *group).misses
        return row[is_better & (match.sums > match.misses) & (match.addends >= 3)]

    def is_open(self, start: Ints, stop: Ints) -> Flags:
        """Whether each group may run on beyond these rows."""
        return ((start == 0) & (not self.first)) | ((stop == len(self.values)) & (not self.last))

    def is_outsize(self, rows: Ints, times: float = 1) -> Flags:
        """Whether some number of each row is over that many times any household's."""
        return np.any((self.values[rows] > times * self._largest) & (self._largest > 0), axis=1)

    def adjoin(self, rows: Ints, others: Ints) -> Flags:
        """Whether each row has one of the others near, with no household between."""
        households_above = np.cumsum(self.is_household)
        return np.isin(households_above[rows], households_above[others])

    def match(self, rows: Ints, start: Ints, stop: Ints) -> Match:
        """Compare each row with its own group."""
        values = self.values[rows]
        total, count, addends = self._running[:, stop] - self._running[:, start]
        is_sum = _are_near(values, total)
        is_mean = np.abs(values - total / np.maximum(count, 1)) <= _rounding(values)
        # Of an open group, the total is only known to be larger than what is here, and the mean
        # shows only as a fraction among whole numbers.
        is_open = self.is_open(start, stop)[:, None] & (count >= _MANY)
        is_sum |= is_open & (values > total) & (total > 0) & (addends >= _MANY)
        is_mean |= is_open & (values % 1 > 0) & self._is_whole
        sums = is_sum & (addends >= 2) & (values > self._common)
        means = is_mean & ~is_sum & (count >= 2) & ((values % 1 > 0) | (np.abs(values) >= 50))
        for i in np.flatnonzero(means.any(axis=0)).tolist():  # a household's number is no evidence
            means[:, i] &= self._times_seen(values[:, i], i) <= self.is_household[rows]
        # Nor is a match in small numbers alone, such as 2 + 3.
        is_telling = means | (sums & ((values >= 10) | (values % 1 > 0) | (addends >= 3)))
        sums &= is_telling.any(axis=1, keepdims=True)
        is_number = np.isfinite(values)
        return Match(
            numbers=is_number.sum(axis=1),
            sums=sums.sum(axis=1),
            means=means.sum(axis=1),
            misses=(is_number & ~is_sum & ~is_mean & (values != count)).sum(axis=1),
            addends=(addends * sums).max(axis=1, initial=0),
        )

    @cached_property
    def _households(self) -> Floats:
        return np.where(self.is_household[:, None], self.values, np.nan)

    @cached_property
    def _running(self) -> Floats:
        """Of the households above each position: their sums, their numbers, and those not zero."""
        columns = self._households.T
        is_number = np.isfinite(columns)
        filled = np.where(is_number, columns, 0)
        running = np.zeros((3, len(columns), len(self.values) + 1))
        for sums, terms in zip(running, (filled, is_number, filled != 0), strict=True):
            np.cumsum(terms, axis=1, out=sums[:, 1:])
        return running.mT

    @cached_property
    def _largest(self) -> Floats:
        return np.asarray(np.nan_to_num(self._households).max(axis=0))

    @cached_property
    def _common(self) -> Floats:
        """In each column, a size that a good share of the households reach."""
        sizes = np.nan_to_num(self.values[self.is_household][:1000])
        return np.asarray(np.quantile(sizes, 0.7, axis=0, method="lower"))

    @cached_property
    def _is_whole(self) -> Flags:
        return np.asarray(~(self._households % 1 > 0).any(axis=0))

    def _times_seen(self, values: Floats, column: int) -> Ints:
        ordered = np.sort(self._households[:, column])
        return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)


def _rounding(values: Floats) -> Floats:
    """How far each number may be from the one that was rounded to give it."""
    is_exact = [np.round(values, places) == values for places in range(4)]
    return np.select(is_exact, [0.5, 0.05, 0.005, 0.0005], 0.00005) * 1.001


def _are_near(values: Floats, totals: Floats) -> Flags:
    """Whether each is its total, allowing for the rounding of what a spreadsheet shows."""
    gaps = np.abs(values - totals)
    are_near = gaps <= np.abs(totals) / 2000
    is_close = gaps < 1  # few are, and their rounding is slow to find
    rounding = _rounding(np.broadcast_to(values, gaps.shape)[is_close])
    are_near[is_close] |= gaps[is_close] <= rounding
    return np.asarray(are_near)


def _with_most(matches: Flags) -> Ints:
    """The few rows that match in the most columns."""
    counts = matches.sum(axis=1)
    rows = np.argsort(-counts, kind="stable")[:5]
    return rows[counts[rows] > 0]

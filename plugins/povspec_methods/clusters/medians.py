"""The centres of k-medians, from each class's total weight at each answer.

Few households change class from one step to the next, so the totals are kept and corrected.
"""

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.partition import LEAST_GAIN, Partition, Patterns

_TIE = 1e-12  # of all the weight


class MedianClasses:
    """A division of the patterns into k classes, which starts with all of them in the first."""

    def __init__(self, patterns: Patterns, k: int) -> None:
        self._patterns = patterns
        self._levels = patterns.levels
        self._member: pp.Ints = np.zeros(len(patterns.x), np.intp)
        self._totals = np.zeros((k, len(self._levels.values)))
        self._totals[0] = self._levels.weights
        self._find_medians()

    def medians(self, member: pp.Ints) -> pp.Floats:
        """Puts the patterns in these classes, and gives each class's weighted medians."""
        self._move_to(member)
        self._find_medians()
        return self._levels.values[self._middle]

    def step(self, partition: Partition) -> pp.Floats:
        """Moves each median in turn to the next answer on one indicator, if that lowers the cost.

        The cost allows for the households that would then change class.
        """
        patterns = self._patterns
        centres = partition.centres.copy()
        to_centres = patterns.distances(centres, "l1")
        for index, centre in enumerate(centres):
            to_own, to_others = to_centres[index], np.delete(to_centres, index, axis=0).min(axis=0)
            columns, answers, changes = self._steps(index, centre, to_others - to_own)
            best = np.argmin((np.minimum(to_own, to_others) @ patterns.w + changes).round(11))
            if changes[best] < -LEAST_GAIN:
                centre[columns[best]] = answers[best]
                to_centres[index] = patterns.distances(centre[None], "l1")
        return centres

    def _steps(
        self, index: int, centre: pp.Floats, lead: pp.Floats
    ) -> tuple[pp.Ints, pp.Floats, pp.Floats]:
        """The column, new answer and change in cost of each step that this class's median can take.

        `lead` is how much nearer each pattern is to this centre than to any other.
        """
        levels, below = self._levels, self._below[index]
        columns, at, to = levels.next_to(self._middle[index])
        answers = levels.values[to]
        lengths = np.abs(answers - centre[columns])

        # If nobody changed class, those ahead would come nearer by the step, and the rest recede.
        first, last = below[levels.starts[columns]], below[levels.starts[columns + 1]]
        ahead = np.where(to > at, last - below[to], below[at] - first)
        changes = lengths * (last - first - 2 * ahead)

        # Only those within a step of the border can change class.
        is_member = self._member == index
        border = np.flatnonzero(np.where(is_member, lead, -lead) < lengths.max())
        x = self._patterns.x[border][:, columns]
        further = np.abs(x - answers) - np.abs(x - centre[columns])
        w, lead = self._patterns.w[border], lead[border]
        exact = w @ np.minimum(further, lead[:, None]) - w @ np.minimum(0, lead)
        return columns, answers, changes + exact - (w * is_member[border]) @ further

    def _move_to(self, member: pp.Ints) -> None:
        moved = np.flatnonzero(member != self._member)
        levels = self._levels.of_pattern[moved]
        w = np.repeat(self._patterns.w[moved], levels.shape[1])
        for classes, sign in ((self._member, -1), (member, 1)):
            cells = levels + len(self._levels.values) * classes[moved, None]
            moving = np.bincount(cells.ravel(), w, self._totals.size)
            self._totals += sign * moving.reshape(self._totals.shape)
        self._member = member

    def _find_medians(self) -> None:
        """For each class: its running total before each level, and the level of each median."""
        classes, levels = self._totals.shape
        below = np.zeros((classes, levels + 1))
        below[:, 1:] = self._totals.clip(min=0).cumsum(axis=1)
        starts = self._levels.starts
        halves = (below[:, starts[:-1]] + below[:, starts[1:]]) / 2 - _TIE  # a tie takes the lower
        passed = np.array([own.searchsorted(half) for own, half in zip(below, halves, strict=True)])
        self._below: pp.Floats = below
        self._middle: pp.Ints = np.maximum(passed - 1, starts[:-1])

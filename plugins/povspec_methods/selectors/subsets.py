"""The best subset of whole indicators by least squares, from one Gram matrix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import povspec.plugin as pp

_TINY = 1e-9


@dataclass(frozen=True)
class Step:
    chosen: tuple[str, ...]
    explained: float


class SubsetSearch:
    """Forward steps, each followed by the best swaps until none helps.

    `covariance` has the target last. `penalty` is charged for each column that an indicator adds.
    """

    def __init__(self, c: pp.Candidates, covariance: pp.Floats, penalty: float = 0.0) -> None:
        sd = np.sqrt(np.diag(covariance))
        self.r = covariance / np.outer(sd, sd).clip(min=1e-300)
        self.c, self.penalty = c, penalty
        self.columns = c.matrix.columns
        self._seen: dict[frozenset[str], dict[str, float]] = {}

    def with_each(self, chosen: Sequence[str]) -> dict[str, float]:
        """The share explained once each other indicator joins these."""
        if (key := frozenset(chosen)) not in self._seen:
            self._seen[key] = self._with_each(sorted(chosen))
        return self._seen[key]

    def _with_each(self, chosen: Sequence[str]) -> dict[str, float]:
        at = self.c.matrix.columns_of([*self.c.keep, *chosen])
        whitened = _whiten(self.r[np.ix_(at, at)], self.r[at])
        left = self.r - whitened.T @ whitened
        base, found = 1 - left[-1, -1] - self.penalty * len(whitened), {}
        for name in self.c.free:
            if name in chosen or not self.c.can_add(name, chosen):
                continue
            own = self.columns[name]
            if len(own) == 1:
                variance = left[own[0], own[0]]
                gains = [left[own[0], -1] ** 2 / variance] if variance > _TINY else []
            else:
                gains = list(_whiten(left[np.ix_(own, own)], left[own, -1:])[:, 0] ** 2)
            if gains:
                found[name] = round(float(base + sum(gains) - self.penalty * len(gains)), 12)
        return found

    def steps(
        self, fits: Callable[[Sequence[str]], bool], per_cost: bool = False
    ) -> Iterator[Step]:
        """The best set found at each size, for as long as another indicator `fits`."""
        step = Step((), 0.0)
        while options := {
            name: explained
            for name, explained in self.with_each(step.chosen).items()
            if fits([*step.chosen, name])
        }:
            costs = {name: self.c.cost(name) if per_cost else 1.0 for name in options}
            name = max(options, key=lambda name: (options[name] - step.explained) / costs[name])
            step = Step((*step.chosen, name), options[name])
            while (swapped := self._best_swap(step, fits)).explained > step.explained + 1e-11:
                step = swapped
            yield step

    def _best_swap(self, step: Step, fits: Callable[[Sequence[str]], bool]) -> Step:
        best = step
        for leaving in step.chosen:
            rest = tuple(name for name in step.chosen if name != leaving)
            for name, explained in (
                self.with_each(rest).items() if self.c.can_drop(leaving, rest) else ()
            ):
                if explained > best.explained and fits([*rest, name]):
                    best = Step((*rest, name), explained)
        return best


def _whiten(square: pp.Floats, rows: pp.Floats) -> pp.Floats:
    """`rows` in the independent directions of `square`, which may be singular."""
    values, vectors = np.linalg.eigh(square)
    return np.asarray((vectors[:, values > _TINY] / np.sqrt(values[values > _TINY])).T @ rows)


def path_table(title: str, measure: str, steps: Sequence[Step]) -> pp.Table:
    rows: list[list[pp.Cell]] = []
    for before, step in zip([Step((), 0), *steps], steps, strict=False):
        added = ", ".join(name for name in step.chosen if name not in before.chosen)
        dropped = ", ".join(name for name in before.chosen if name not in step.chosen)
        rows.append([len(step.chosen), added, dropped, pp.Figure(step.explained, 4)])
    return pp.Table(
        title, ["Questions", "Added", "Swapped out", measure], rows, "On all households."
    )


def too_few(selector: str, found: int, wanted: int) -> list[pp.Message]:
    """A note, if the selector found fewer indicators than were asked for."""
    if found >= wanted:
        return []
    template = "{selector} found only {found} of the {wanted} indicators asked for."
    return [
        pp.message("selection.too_few", template, selector=selector, found=found, wanted=wanted)
    ]

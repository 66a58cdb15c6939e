"""The best subset of whole indicators by least squares, from one Gram matrix."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

import povspec.plugin as pp

_TINY = 1e-9


@dataclass(frozen=True)
class ScoredSubset:
    """A set of indicators, with the share of the target's variance that it explains."""

    chosen: tuple[str, ...]
    explained: float


class SubsetSearch:
    """Forward steps, each followed by the best swaps until none helps.

    `covariance` has the target last. `penalty` is charged for each column that an indicator adds.

    A set of columns s explains R^2 = r_ys R_ss^-1 r_sy, in weighted correlations.
    """

    def __init__(self, c: pp.Candidates, covariance: pp.Floats, penalty: float = 0.0) -> None:
        sd = np.sqrt(np.diag(covariance))
        self.r = covariance / np.outer(sd, sd).clip(min=1e-300)
        self.c = c
        self.penalty = penalty
        # Indicators with equally many columns are tried at once, as a stack of small matrices.
        by_width: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for name in c.free:
            by_width[len(c.matrix.columns[name])][name] = c.matrix.columns[name]
        self._by_width = [(list(own), np.array([*own.values()])) for own in by_width.values()]
        self._seen: dict[frozenset[str], dict[str, float]] = {}

    def with_each(self, chosen: Sequence[str]) -> dict[str, float]:
        """The share explained once each other indicator joins these."""
        key = frozenset(chosen)
        if key not in self._seen:
            self._seen[key] = self._with_each(sorted(chosen))
        return self._seen[key]

    def _with_each(self, chosen: Sequence[str]) -> dict[str, float]:
        included = self.c.matrix.columns_of([*self.c.keep, *chosen])
        whitened = _whiten(self.r[np.ix_(included, included)], self.r[included])
        # Of the residual covariances, only the target's and each indicator's own are needed.
        with_target = self.r[-1] - whitened[:, -1] @ whitened
        base = 1 - with_target[-1] - self.penalty * len(whitened)
        explained: dict[str, float] = {}
        for names, columns in self._by_width:
            fitted = whitened.T[columns]
            residual = self.r[columns[:, :, None], columns[:, None, :]] - fitted @ fitted.mT
            variances, directions = np.linalg.eigh(residual)
            is_new = variances > _TINY
            squares = (with_target[columns][:, None, :] @ directions)[:, 0] ** 2
            gains = np.where(is_new, squares / variances.clip(min=_TINY) - self.penalty, 0)
            shares = (base + gains.sum(axis=1)).round(12).tolist()
            explained |= compress(zip(names, shares, strict=True), is_new.sum(axis=1))
        return {
            name: explained[name]
            for name in self.c.free
            if name in explained and name not in chosen and self.c.can_add(name, chosen)
        }

    def path(
        self, is_allowed: Callable[[Sequence[str]], bool], per_cost: bool = False
    ) -> Iterator[ScoredSubset]:
        """The best set found at each size, for as long as a larger one `is_allowed`.

        With `per_cost`, each forward step takes the largest gain per unit of cost.
        """
        subset = ScoredSubset((), 0.0)
        while True:
            additions = self.with_each(subset.chosen)
            options = {
                name: explained
                for name, explained in additions.items()
                if is_allowed([*subset.chosen, name])
            }
            if not options:
                return
            costs = {name: self.c.cost(name) if per_cost else 1.0 for name in options}
            name = max(options, key=lambda name: (options[name] - subset.explained) / costs[name])
            subset = ScoredSubset((*subset.chosen, name), options[name])
            swapped = self._best_swap(subset, is_allowed)
            while swapped.explained > subset.explained + 1e-11:
                subset = swapped
                swapped = self._best_swap(subset, is_allowed)
            yield subset

    def _best_swap(
        self, subset: ScoredSubset, is_allowed: Callable[[Sequence[str]], bool]
    ) -> ScoredSubset:
        best = subset
        for leaving in subset.chosen:
            rest = tuple(name for name in subset.chosen if name != leaving)
            if not self.c.can_drop(leaving, rest):
                continue
            for name, explained in self.with_each(rest).items():
                if explained > best.explained and is_allowed([*rest, name]):
                    best = ScoredSubset((*rest, name), explained)
        return best


def _whiten(square: pp.Floats, rows: pp.Floats) -> pp.Floats:
    """`rows` in the independent directions of `square`, which may be singular."""
    values, vectors = np.linalg.eigh(square)
    return np.asarray((vectors[:, values > _TINY] / np.sqrt(values[values > _TINY])).T @ rows)


def path_table(selector: str, measure: str, path: Sequence[ScoredSubset]) -> pp.Table:
    """What was added and swapped out at each size. `measure` heads the share explained."""
    rows: list[list[pp.Cell]] = []
    for before, subset in zip([ScoredSubset((), 0), *path], path, strict=False):
        added = ", ".join(name for name in subset.chosen if name not in before.chosen)
        dropped = ", ".join(name for name in before.chosen if name not in subset.chosen)
        rows.append([len(subset.chosen), added, dropped, pp.Figure(subset.explained, 4)])
    title = pp.phrase("The path of {selector}", selector=selector)
    header = [pp.phrase("Questions"), pp.phrase("Added"), pp.phrase("Swapped out"), measure]
    return pp.Table(title, header, rows, pp.phrase("On all households."))


def too_few(selector: str, chosen: int, wanted: int) -> list[pp.Message]:
    """A note, if the selector found fewer indicators than were asked for."""
    if chosen >= wanted:
        return []
    note = pp.message(
        "selection.too_few",
        "{selector} found only {found} of the {wanted} indicators asked for.",
        selector=selector,
        found=chosen,
        wanted=wanted,
    )
    return [note]

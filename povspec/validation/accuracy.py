"""The ten accuracy figures. All are percentages but `auc`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.plugin.ranking import Ranking
from povspec.sorting import starts_of_runs
from povspec.validation.bootstrap import PERCENT, Interval, Replicates, ratio

FIGURES = (
    "total_accuracy", "poverty_accuracy", "nonpoverty_accuracy", "undercoverage", "leakage",
    "inclusion_error", "pie", "bpac", "auc", "reach",
)  # fmt: skip
_BINS = 250
_BOUNDS = {"leakage": (0, np.inf), "pie": (-100, 100), "bpac": (-np.inf, 100), "auc": (0, 1)}


@dataclass(frozen=True, eq=False)
class Accuracy:
    figures: Mapping[str, Interval]
    confusion: Floats  # percent of all: poor selected, poor missed, others selected, others not
    headcount: Interval  # the share selected

    def __getitem__(self, name: str) -> Interval:
        return self.figures[name]


def _fractions(
    found: Floats, missed: Floats, leaked: Floats, spared: Floats
) -> tuple[dict[str, tuple[Floats, str]], dict[str, Floats]]:
    """Each ratio's numerator and the name of its base, then each base's weight."""
    numerators = {
        "total_accuracy": (found + spared, "everyone"),
        "poverty_accuracy": (found, "poor"),
        "nonpoverty_accuracy": (spared, "others"),
        "undercoverage": (missed, "poor"),
        "leakage": (leaked, "poor"),
        "inclusion_error": (leaked, "selected"),
        "pie": (leaked - missed, "everyone"),
        "bpac": (found - np.abs(missed - leaked), "poor"),
    }
    poor, others = found + missed, leaked + spared
    bases = {"everyone": poor + others, "poor": poor, "others": others, "selected": found + leaked}
    return numerators, bases


def ratios(found: Floats, missed: Floats, leaked: Floats, spared: Floats) -> dict[str, Floats]:
    """From the weight of the poor selected and missed, and of the others selected and not."""
    numerators, bases = _fractions(found, missed, leaked, spared)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = {name: part / bases[base] for name, (part, base) in numerators.items()}
    return {name: np.where(np.isfinite(v), 100 * v, np.nan) for name, v in shares.items()}


def accuracy(
    score: Floats, selected: Floats, poor: Floats, weight: Floats, fold: Ints, boot: Replicates
) -> Accuracy:
    """Ratios pool the decisions. `auc` and `reach` are means over folds, whose scores differ.

    Each figure has the degrees of freedom of the households that it is a percent of.
    """
    cells = boot.totals(weight, (2 * (1 - poor) + (1 - selected)).astype(int), 4)
    numerators, bases = _fractions(*cells)
    members = {"everyone": 1.0, "poor": poor, "others": 1 - poor, "selected": selected}
    samples = {base: boot.sample(weight * member) for base, member in members.items()}
    figures = {
        name: Interval(100 * ratio(part, bases[base]), samples[base], _BOUNDS.get(name, PERCENT))
        for name, (part, base) in numerators.items()
    }
    # BPAC is poverty accuracy less an absolute value, so it can never be the higher of the two.
    ceiling = float(np.fmin(figures["poverty_accuracy"].high, 100))
    figures["bpac"] = replace(figures["bpac"], bounds=(-np.inf, ceiling))
    auc, reach = _mean_over_folds(score, poor, weight, fold, boot)
    figures["auc"] = Interval(auc, samples["poor"], _BOUNDS["auc"])
    figures["reach"] = Interval(reach, samples["poor"], PERCENT)
    headcount = 100 * ratio(bases["selected"], bases["everyone"])
    confusion = 100 * cells[:, 0] / cells[:, 0].sum()
    return Accuracy(figures, confusion, Interval(headcount, samples["everyone"], PERCENT))


def _mean_over_folds(
    score: Floats, poor: Floats, weight: Floats, fold: Ints, boot: Replicates
) -> Floats:
    """`auc` and `reach` in each replicate, over the folds that hold both poor and others."""
    draws = boot.factors.shape[1]
    sums, total = np.zeros((2, draws)), np.zeros(draws)
    for k in np.unique(fold):
        rows = fold == k
        if np.ptp(poor[rows]):
            both, size = _ranking_figures(score[rows], poor[rows], weight[rows], boot.take(rows))
            size = np.where(np.isfinite(both).all(axis=0), size, 0)
            sums, total = sums + size * np.nan_to_num(both), total + size
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums / total


def _ranking_figures(
    score: Floats, poor: Floats, weight: Floats, boot: Replicates
) -> tuple[Floats, Floats]:
    """`auc` and `reach` in each replicate, and its total weight.

    The estimates are exact. Replicates group the scores in narrow bins, and keep only their
    distance from the binned estimate.
    """
    exact = Ranking.of(score, weight, poor)
    edges = exact.scores
    if len(edges) > _BINS:
        edges = edges[starts_of_runs((exact.selected[:-1] * _BINS).astype(int).clip(max=_BINS - 1))]
    cell, size = np.searchsorted(edges[1:], score, "right"), len(edges)
    totals = boot.totals(weight, cell + size * poor.astype(int), 2 * size)
    others, found = totals[:size], totals[size:]
    below, both = np.cumsum(found, axis=0), others + found
    rate = below[-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        auc = np.sum(others * (below - found / 2), axis=0) / (rate * others.sum(axis=0))
        taken = np.clip((rate - (np.cumsum(both, axis=0) - both)) / np.maximum(both, 1e-300), 0, 1)
        reach = 100 * np.sum(taken * found, axis=0) / rate
    auc, reach = auc - auc[0] + exact.auc, reach - reach[0] + exact.reach
    return np.array([auc.clip(0, 1), reach.clip(0, 100)]), both.sum(axis=0)

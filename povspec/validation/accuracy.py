"""The ten accuracy figures. All are percentages but `auc`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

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
    """How well a tool's decisions match poverty: each of `FIGURES`, with its interval."""

    figures: Mapping[str, Interval]
    confusion: Floats  # percent of all: poor selected, poor missed, others selected, others not
    headcount: Interval  # the share selected

    def __getitem__(self, name: str) -> Interval:
        return self.figures[name]


def _fractions(
    true_positive: Floats, false_negative: Floats, false_positive: Floats, true_negative: Floats
) -> tuple[dict[str, tuple[Floats, str]], dict[str, Floats]]:
    """Each ratio's numerator and the name of its base, then each base's weight."""
    numerators = {
        "total_accuracy": (true_positive + true_negative, "everyone"),
        "poverty_accuracy": (true_positive, "poor"),
        "nonpoverty_accuracy": (true_negative, "others"),
        "undercoverage": (false_negative, "poor"),
        "leakage": (false_positive, "poor"),
        "inclusion_error": (false_positive, "selected"),
        "pie": (false_positive - false_negative, "everyone"),
        "bpac": (true_positive - np.abs(false_negative - false_positive), "poor"),
    }
    poor, others = true_positive + false_negative, false_positive + true_negative
    bases = {
        "everyone": poor + others,
        "poor": poor,
        "others": others,
        "selected": true_positive + false_positive,
    }
    return numerators, bases


def ratios(
    true_positive: Floats, false_negative: Floats, false_positive: Floats, true_negative: Floats
) -> dict[str, Floats]:
    """The accuracy ratios in percent, from the weights in the cells of the confusion matrix.

    A positive is a selected household, and a true positive is also poor. A ratio whose base has no
    weight is NaN. `pie` is the poverty incidence error. `bpac` is the balanced poverty accuracy
    criterion (IRIS Center 2005): poverty accuracy - |undercoverage - leakage|.
    """
    numerators, bases = _fractions(true_positive, false_negative, false_positive, true_negative)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = {name: numerator / bases[base] for name, (numerator, base) in numerators.items()}
    return {
        name: np.where(np.isfinite(share), 100 * share, np.nan) for name, share in shares.items()
    }


def accuracy(
    score: Floats,
    selected: Floats,
    poor: Floats,
    weight: Floats,
    fold: Ints,
    replicates: Replicates,
) -> Accuracy:
    """A tool's weighted accuracy figures, with bootstrap intervals.

    Ratios pool the decisions. `auc` and `reach` are means over folds, whose scores differ in scale.
    Each figure has the degrees of freedom of the households that it is a percent of.

    Args:
        score: Each household's score. Lower is poorer.
        selected: 1 if the tool selects the household, and otherwise 0.
        poor: 1 if the household is poor, and otherwise 0.
        weight: The survey weights.
        fold: The fold in which each household was scored.
        replicates: The bootstrap replicates for these households.
    """
    cell = (2 * (1 - poor) + (1 - selected)).astype(int)  # in the order of `confusion`
    cells = replicates.totals(weight, cell, cells=4)
    numerators, bases = _fractions(*cells)
    members: dict[str, Floats | float] = {
        "everyone": 1.0,
        "poor": poor,
        "others": 1 - poor,
        "selected": selected,
    }
    samples = {base: replicates.sample(weight * member) for base, member in members.items()}
    figures = {
        name: Interval(
            100 * ratio(numerator, bases[base]), samples[base], _BOUNDS.get(name, PERCENT)
        )
        for name, (numerator, base) in numerators.items()
    }
    # BPAC is poverty accuracy less an absolute value, so it can never be the higher of the two.
    ceiling = float(np.fmin(figures["poverty_accuracy"].high, 100))
    figures["bpac"] = replace(figures["bpac"], bounds=(-np.inf, ceiling))
    auc, reach = _mean_over_folds(score, poor, weight, fold, replicates)
    figures["auc"] = Interval(auc, samples["poor"], _BOUNDS["auc"])
    figures["reach"] = Interval(reach, samples["poor"], PERCENT)
    headcount = 100 * ratio(bases["selected"], bases["everyone"])
    confusion = 100 * cells[:, 0] / cells[:, 0].sum()
    return Accuracy(figures, confusion, Interval(headcount, samples["everyone"], PERCENT))


def _mean_over_folds(
    score: Floats, poor: Floats, weight: Floats, fold: Ints, replicates: Replicates
) -> Floats:
    """`auc` and `reach` in each replicate, over the folds that hold both poor and others."""
    draws = replicates.factors.shape[1]
    sums = np.zeros((2, draws))
    total = np.zeros(draws)
    for number in np.unique(fold):
        rows = fold == number
        if np.ptp(poor[rows]):
            figures, size = _ranking_figures(
                score[rows], poor[rows], weight[rows], replicates.take(rows)
            )
            size = np.where(np.isfinite(figures).all(axis=0), size, 0)
            sums += size * np.nan_to_num(figures)
            total += size
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums / total


def _ranking_figures(
    score: Floats, poor: Floats, weight: Floats, replicates: Replicates
) -> tuple[Floats, Floats]:
    """`auc` and `reach` in each replicate, and its total weight.

    The estimates are exact. Replicates group the scores in narrow bins, and keep only their
    distance from the binned estimate.
    """
    exact = Ranking.of(score, weight, poor)
    edges = exact.scores
    if len(edges) > _BINS:
        quantile = (exact.selected[:-1] * _BINS).astype(int).clip(max=_BINS - 1)
        edges = edges[starts_of_runs(quantile)]
    bins = 1 + len(edges)  # the first is empty, so that running totals start from zero
    score_bin = 1 + np.searchsorted(edges[1:], score, "right")
    totals = replicates.totals(weight, score_bin + bins * poor.astype(int), cells=2 * bins)
    auc, reach, everyone = _binned_figures(others=totals[:bins], poor=totals[bins:])
    auc = auc - auc[0] + exact.auc
    reach = reach - reach[0] + exact.reach
    return np.array([auc.clip(0, 1), reach.clip(0, 100)]), everyone


def _binned_figures(others: Floats, poor: Floats) -> tuple[Floats, Floats, Floats]:
    """`auc`, `reach` and the total weight, from that in each bin (rows) and replicate (columns).

    Both tables are large, so they are overwritten with running totals.
    """
    found = _accumulated(poor)
    # The Mann-Whitney statistic, in which a tie counts as half.
    concordant = (
        sum(np.einsum("br,br->r", others[1:], ends) for ends in (found[:-1], found[1:])) / 2
    )
    selected = _accumulated(others)
    all_others, all_poor = selected[-1].copy(), found[-1]
    selected += found
    # Bins are selected from the lowest, until as many are selected as are poor.
    last_bin = np.count_nonzero(selected[:-1] <= all_poor, axis=0)
    before, after = ((row, np.arange(len(all_poor))) for row in (last_bin - 1, last_bin))
    in_last = np.maximum(selected[after] - selected[before], 1e-300)
    with np.errstate(invalid="ignore", divide="ignore"):
        share_of_last = ((all_poor - selected[before]) / in_last).clip(max=1)
        reach = 100 * (found[before] + share_of_last * (found[after] - found[before])) / all_poor
        return concordant / (all_poor * all_others), reach, selected[-1]


def _accumulated(rows: Floats) -> Floats:
    """The same array, with each row added to the next. `cumsum` is slow down columns."""
    for above, row in pairwise(rows):
        row += above
    return rows

"""The running totals of k-medians, against the definitions worked out afresh."""

import numpy as np
import pytest
from pytest import approx

from povspec_methods.clusters.medians import MedianClasses
from povspec_methods.clusters.partition import Partition, Patterns


def households(seed):
    """Yes/no items, a scale and an amount, with whole weights so that medians tie."""
    rng = np.random.default_rng(seed)
    x = np.column_stack(
        [rng.integers(2, size=(60, 4)), rng.integers(5, size=60) / 4, rng.random(60).round(2)]
    )
    return rng, x, rng.integers(1, 4, 60)


@pytest.mark.parametrize("seed", range(10))
def test_medians_are_the_lower_middle_of_repeated_rows_however_the_classes_change(seed):
    rng, x, w = households(seed)
    patterns = Patterns.of(x, w.astype(float))
    classes = MedianClasses(patterns, 3)
    for _ in range(20):
        member = rng.integers(3, size=len(patterns.x))
        repeated, of_row = np.repeat(x, w, axis=0), np.repeat(member[patterns.of_row], w)
        expected = [np.quantile(repeated[of_row == c], 0.5, 0, method="lower") for c in range(3)]
        assert np.array_equal(classes.medians(member), expected)


@pytest.mark.parametrize("seed", range(10))
def test_each_centre_takes_the_best_step_that_trying_them_all_finds(seed):
    rng, x, w = households(seed)
    patterns = Patterns.of(x, w.astype(float))
    classes = MedianClasses(patterns, 3)
    member = rng.integers(3, size=len(patterns.x))
    start = classes.medians(member)
    stepped = classes.step(Partition(start, member, np.nan))

    def cost(centres):
        return np.average(np.abs(x[:, None] - centres).sum(axis=2).min(axis=1), weights=w)

    for index in range(3):
        before = np.vstack([stepped[:index], start[index:]])
        costs = [cost(before)]
        for column, values in enumerate(map(np.unique, x.T)):
            rank = values.searchsorted(start[index, column])
            for answer in values[max(rank - 1, 0) : rank + 2]:
                tried = before.copy()
                tried[index, column] = answer
                costs.append(cost(tried))
        assert cost(np.vstack([stepped[: index + 1], start[index + 1 :]])) == approx(min(costs))

"""How far two groupings of the same households agree."""

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.survey import weighted


def cross_table(one: Ints, other: Ints, weight: Floats, k: int) -> Floats:
    """The k by k table of two groupings, in shares of all the weight. Classes count from 0."""
    table = weighted.joint_totals([one, other], (k, k), weight)
    return table / table.sum()


def matched(one: Ints, other: Ints, weight: Floats, k: int) -> Floats:
    """The cross-table, with the second grouping renumbered to agree most with the first."""
    table = cross_table(one, other, weight, k)
    favourites = table.argmax(axis=1)
    if len(set(favourites.tolist())) == k:  # no two want the same, which spares a slow import
        return table[:, favourites]
    from scipy.optimize import linear_sum_assignment

    return np.asarray(table[:, linear_sum_assignment(table, maximize=True)[1]])


def spearman(table: Floats) -> float:
    """Spearman's rank correlation between the rows and the columns of a cross-table."""
    rows, columns = np.indices(table.shape).reshape(2, -1).astype(float)
    return weighted.rank_correlation(rows, columns, table.ravel())

"""Leaves out columns on which a few households would have too much influence."""

import numpy as np

from povspec.errors import some
from povspec.limits import DOMINANT_SHARE, FEWEST_HOUSEHOLDS
from povspec.plugin.matrix import Matrix
from povspec.survey.anonymity import enough_differ


def without_dominated_columns(m: Matrix) -> tuple[Matrix, list[str]]:
    """Without the numbers in which one household holds nearly all the weighted variance.

    The mean and standard deviation of such a number give that household's amount, and its
    coefficient is set by that household alone. No column of `m` may be constant.
    """
    columns = [j for j, f in enumerate(m.features) if f.kind in ("number", "interaction")]
    if not columns:
        return m, []
    numbers = m.keeping(columns)
    moments = numbers.moments()
    largest, total = np.zeros(len(columns)), np.zeros(len(columns))
    for rows in numbers.blocks():
        standardised = (numbers.block(rows) - moments.x_mean) / moments.sd
        squares = np.asarray(numbers.w[rows])[:, None] * standardised**2
        largest = np.maximum(largest, squares.max(axis=0))
        total += squares.sum(axis=0)
    dominated = np.array(columns)[largest > DOMINANT_SHARE * total].tolist()
    reason = f"one household holds over {DOMINANT_SHARE:.0%} of its variance"
    return _without(m, dominated, reason, " Check the extreme amount, or use a log or a cap.")


def without_scarce_columns(m: Matrix, fewest: int) -> tuple[Matrix, list[str]]:
    """Without the columns on which fewer households differ from the rest than a method needs.

    Answers, bands and blanks are not checked: the encoder has pooled the scarce ones already.
    """
    if fewest <= FEWEST_HOUSEHOLDS:
        return m, []
    scarce = [
        j
        for j, feature in enumerate(m.features)
        if feature.kind in ("number", "binary", "interaction")
        and not _enough_differ_in(m.keeping([j]), fewest)
    ]
    return _without(m, scarce, f"it would rest on fewer than {fewest} households")


def _enough_differ_in(column: Matrix, fewest: int) -> bool:
    """Blanks are not counted, since their fill is the mean of the others."""
    question = column.features[0].question
    stored = column.survey.answers[question.name]
    answered = (column.block(rows)[~question.is_blank(stored[rows]), 0] for rows in column.blocks())
    return enough_differ(answered, fewest)


def _without(
    m: Matrix, columns: list[int], reason: str, cure: str = ""
) -> tuple[Matrix, list[str]]:
    if not columns:
        return m, []
    names = some([m.features[j].name for j in columns], 20)
    kept = [j for j in range(len(m.features)) if j not in columns]
    return m.keeping(kept), [f"Left out, as {reason}: {names}.{cure}"]

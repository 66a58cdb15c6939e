"""Leaves out columns whose coefficient would describe a household or two."""

from collections.abc import Iterator

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.errors import some
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.plugin.matrix import Matrix
from povspec.plugin.redundancy import independent_columns
from povspec.survey.anonymity import enough_differ

_NEARLY_ONE = 0.99
_NOTHING_LEFT = 1e-9  # of a column's variance
_LITTLE_LEFT = 0.02  # for a dummy, which the fills of a few blanks keep from being exactly 0 or 1


def without_thin_columns(m: Matrix) -> tuple[Matrix, list[str]]:
    """Without the columns on which all households but one or two agree."""
    # The encoder gives no column of its own to a rare answer, band or blank.
    checked = [at for at, f in enumerate(m.features) if f.kind not in ("answer", "band", "blank")]
    thin = [at for at in checked if not enough_differ(_answered_values(m.keeping([at])))]
    return _without(m, thin)


def _answered_values(column: Matrix) -> Iterator[Floats]:
    """A block at a time. Blanks are left out, since their fill is the mean of the others."""
    feature = column.features[0]
    stored = column.survey.answers[feature.question.name]
    for rows in column.blocks():
        values = column.block(rows)[:, 0]
        is_blank = feature.question.is_blank(stored[rows])
        yield values if feature.kind == "interaction" else values[~is_blank]


def without_singling_columns(m: Matrix) -> tuple[Matrix, list[str]]:
    """Without the columns that, with earlier ones, would fit a household or two exactly.

    Each column may be common enough, and yet two differ in one household, or an interaction's
    reference cell hold one. The difference of their coefficients is then that household's welfare.
    """
    singled_out = _singled_out(m.keeping(independent_columns(m.moments().correlation)))
    if not len(singled_out):
        return m, []
    others = np.ones(len(m), bool)
    others[singled_out] = False
    whole = m.moments()
    # Both matrices are factored column by column, to compare what is new in each column.
    matrices = [whole.correlation, np.zeros(whole.xx.shape)]
    if others.any():
        matrices[1] = m.take(others).moments().xx / np.outer(whole.sd, whole.sd)
    singling = []
    for at, feature in enumerate(m.features):
        among_all, among_others = (matrix[at, at] for matrix in matrices)
        least = _NOTHING_LEFT if feature.kind == "number" else _LITTLE_LEFT * among_all
        if among_all <= _NOTHING_LEFT:
            continue  # collinear, which the fit reports itself
        # A line through a handful of points rests on them all, though the rest cannot fix it.
        is_short_of_rows = feature.kind == "number" and others.sum() <= len(m.features)
        if among_others <= max(least, _NOTHING_LEFT) and not is_short_of_rows:
            singling.append(at)
            continue
        matrices = [_swept(matrix, at) for matrix in matrices]
    return _without(m, singling)


def _swept(covariance: Floats, column: int) -> Floats:
    """The covariances that are left once that column is regressed out."""
    if covariance[column, column] <= _NOTHING_LEFT:
        return covariance
    return (
        covariance - np.outer(covariance[column], covariance[column]) / covariance[column, column]
    )


def _singled_out(m: Matrix) -> Ints:
    """The households that a regression on these independent columns fits exactly, alone or paired.

    That is where the hat matrix has a diagonal entry, or a two-by-two block an eigenvalue, of one.
    One household of such a pair has a leverage of at least a half.
    """
    moments = m.moments()
    whitening = np.linalg.inv(np.linalg.cholesky(moments.correlation)) / moments.sd

    def hat_factor(rows: slice | Ints) -> Floats:
        """Rows of Z, where the hat matrix is Z Z'."""
        whitened = (m.block(rows) - moments.x_mean) @ whitening.T
        with_constant = np.column_stack([np.ones(len(whitened)), whitened])
        return with_constant * np.sqrt(m.w[rows] / moments.weight)[:, None]

    suspects = np.concatenate(
        [
            rows.start + np.flatnonzero(np.sum(hat_factor(rows) ** 2, axis=1) > _NEARLY_ONE / 2)
            for rows in m.blocks()
        ]
    )
    if not len(suspects):
        return suspects
    factor = hat_factor(suspects)
    leverage = np.sum(factor**2, axis=1)
    alone = leverage > _NEARLY_ONE
    found = [suspects[alone]]
    suspects, factor, leverage = suspects[~alone], factor[~alone], leverage[~alone, None]
    for rows in m.blocks() if len(suspects) else ():
        block, positions = hat_factor(rows), np.arange(rows.start, rows.stop)
        other = np.sum(block**2, axis=1)
        eigenvalue = (leverage + other) / 2 + np.hypot((leverage - other) / 2, factor @ block.T)
        is_pair = (eigenvalue > _NEARLY_ONE) & (other <= _NEARLY_ONE)
        is_pair &= suspects[:, None] != positions
        found += [suspects[is_pair.any(axis=1)], positions[is_pair.any(axis=0)]]
    return np.unique(np.concatenate(found))


def _without(m: Matrix, columns: list[int]) -> tuple[Matrix, list[str]]:
    if not columns:
        return m, []
    names = some([m.features[at].name for at in columns], 20)
    note = f"Left out, as it would rest on fewer than {FEWEST_HOUSEHOLDS} households: {names}."
    return m.keeping([at for at in range(len(m.features)) if at not in columns]), [note]

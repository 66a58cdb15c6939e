"""Coefficients that rest on one cluster, and so have no design-based standard error.

The residuals of an answer sum to zero. If it lies in one cluster, that cluster's total is zero too,
and the linearised variance leaves out the answer's own sampling error.
"""

from collections import defaultdict

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.plugin.matrix import Matrix

_DUMMIES = ("answer", "band", "binary", "code", "blank")


def single_cluster_terms(matrix: Matrix) -> tuple[str, ...]:
    """The terms whose answer, or whose reference answer, lies in a single cluster.

    The intercept is among them if any reference answer does.
    """
    dummies: dict[str, list[int]] = defaultdict(list)
    for column, feature in enumerate(matrix.features):
        if feature.kind in _DUMMIES:
            dummies[feature.question.name].append(column)
    is_single = _in_one_cluster(matrix, list(dummies.values()))
    holders, references = np.split(is_single, [len(matrix.features)])
    questions = {name for name, single in zip(dummies, references, strict=True) if single}
    terms = [
        feature.name
        for feature, single in zip(matrix.features, holders, strict=True)
        if single or any(piece.question in questions for piece in feature.pieces)
    ]
    return ("Intercept", *terms) if questions else tuple(terms)


def _in_one_cluster(matrix: Matrix, dummies: list[list[int]]) -> Flags:
    """For the holders of each column, then for the reference answer of each set of dummies."""
    is_dummy = np.array([feature.kind in _DUMMIES for feature in matrix.features], dtype=bool)

    def ends(part: Matrix) -> list[Floats]:
        """In each block of rows, the first and the last cluster that has each."""
        draws = part.survey.draws  # which name a census's clusters across its parts
        clusters = (part.design.cluster if draws is None else draws).astype(float)

        def of_block(x: Floats, rows: slice) -> Floats:
            members = _members(x, is_dummy, dummies)
            cluster = clusters[rows, None]
            first = np.where(members, cluster, np.inf).min(axis=0)
            last = np.where(members, cluster, -np.inf).max(axis=0)
            return np.array([[first, last]])

        return list(part.by_household(of_block))

    first, last = np.swapaxes(matrix.total(ends), 0, 1)
    return np.asarray(first.min(axis=0) == last.max(axis=0))


def _members(x: Floats, is_dummy: Flags, dummies: list[list[int]]) -> Flags:
    """A household with a question's average effect has neither an answer nor the reference."""
    holders = np.where(is_dummy, x == 1, x != 0)
    references = [~x[:, columns].any(axis=1) for columns in dummies]
    return np.column_stack([holders, *references])

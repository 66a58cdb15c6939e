"""Coefficients that rest on one cluster, and so have no design-based standard error.

The residuals of an answer sum to zero. If it lies in one cluster, that cluster's total is zero too,
and the linearised variance leaves out the answer's own sampling error.
"""

from collections import defaultdict

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.plugin.matrix import Matrix

_DUMMIES = ("answer", "band", "binary", "blank")


def single_cluster_terms(m: Matrix) -> tuple[str, ...]:
    """The terms whose answer, or whose reference answer, lies in a single cluster.

    The intercept is among them if any reference answer does.
    """
    dummies: dict[str, list[int]] = defaultdict(list)
    for j, feature in enumerate(m.features):
        if feature.kind in _DUMMIES:
            dummies[feature.question.name].append(j)
    is_single = _in_one_cluster(m, list(dummies.values()))
    holders, references = np.split(is_single, [len(m.features)])
    questions = {name for name, single in zip(dummies, references, strict=True) if single}
    terms = [
        feature.name
        for feature, single in zip(m.features, holders, strict=True)
        if single or any(piece.question in questions for piece in feature.pieces)
    ]
    return ("Intercept", *terms) if questions else tuple(terms)


def _in_one_cluster(m: Matrix, dummies: list[list[int]]) -> Flags:
    """For the holders of each column, then for the reference answer of each set of dummies."""
    is_dummy = np.array([feature.kind in _DUMMIES for feature in m.features], dtype=bool)
    count = len(m.features) + len(dummies)
    first, last = np.full(count, np.inf), np.full(count, -np.inf)
    for rows in m.blocks():
        members = _members(m.block(rows), is_dummy, dummies)
        cluster = np.asarray(m.design.cluster[rows])[:, None]
        first = np.minimum(first, np.where(members, cluster, np.inf).min(axis=0))
        last = np.maximum(last, np.where(members, cluster, -np.inf).max(axis=0))
    return np.asarray(first == last)


def _members(x: Floats, is_dummy: Flags, dummies: list[list[int]]) -> Flags:
    """A household with a question's average effect has neither an answer nor the reference."""
    holders = np.where(is_dummy, x == 1, x != 0)
    references = [~x[:, columns].any(axis=1) for columns in dummies]
    return np.column_stack([holders, *references])

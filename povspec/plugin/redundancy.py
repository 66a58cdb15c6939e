"""Columns that say nothing new: found, dropped in the user's order, and named."""

import numpy as np

from povspec.arrays import Floats
from povspec.messages import Message, listing, message
from povspec.plugin.matrix import Matrix

_TOLERANCE = 1e-9


def without_constants(m: Matrix, quietly: str = "") -> tuple[Matrix, list[Message]]:
    moments = m.moments()
    varies = moments.sd > 1e-10 * np.abs(moments.x_mean) + 1e-150
    dropped = [
        f.name for f, v in zip(m.features, varies, strict=True) if not v and f.indicator != quietly
    ]
    note = message(
        "columns.constant", "Constant, so left out: {names}.", names=listing(dropped, 20)
    )
    return m.keeping(np.flatnonzero(varies).tolist()), [note] if dropped else []


def without_copies(m: Matrix) -> tuple[Matrix, list[Message]]:
    """An index or a distance would count a copied indicator twice."""
    same = np.abs(m.moments().correlation) > 1 - _TOLERANCE
    kept: dict[str, list[int]] = {}
    notes = []
    for name, columns in m.columns.items():
        twins = [k for k, own in kept.items() if same[np.ix_(columns, own)].any(axis=1).all()]
        if twins:
            notes.append(
                message(
                    "columns.copy",
                    "{name} is a copy of {original}, so it was left out.",
                    name=name,
                    original=twins[0],
                )
            )
        else:
            kept[name] = columns
    return m.only(kept), notes


def without_complements(m: Matrix) -> Matrix:
    """With one dummy, the second, for a category that has two answers.

    Each is one less the other, so an index or a distance would count the question twice.
    """
    dummies: dict[tuple[str, str], list[int]] = {}
    for j, feature in enumerate(m.features):
        if feature.kind == "answer":
            dummies.setdefault((feature.indicator, feature.question.name), []).append(j)
    references = {columns[0] for columns in dummies.values() if len(columns) == 2}
    return m.keeping([j for j in range(len(m.features)) if j not in references])


def independent_columns(correlation: Floats) -> list[int]:
    """Those that the earlier ones do not span, as a Cholesky factor built in order shows."""
    factor = np.zeros(correlation.shape)
    kept: list[int] = []
    for at in range(len(correlation)):
        rest = correlation[at:, at] - factor[at:, : len(kept)] @ factor[at, : len(kept)]
        if rest[0] > _TOLERANCE:
            factor[at:, len(kept)] = rest / np.sqrt(rest[0])
            kept.append(at)
    return kept


def without_collinear(m: Matrix) -> tuple[Matrix, list[Message]]:
    kept = independent_columns(m.moments().correlation)
    # The same households often skip several questions, and one flag then serves for all.
    dropped = [f.name for at, f in enumerate(m.features) if at not in kept and f.kind != "blank"]
    note = message(
        "columns.collinear",
        "Collinear with earlier terms, so left out: {names}.",
        names=listing(dropped, 20),
    )
    return m.keeping(kept), [note] if dropped else []

"""Which end of an index, or which class, is the worse off. Where nothing settles it, we ask."""

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.errors import PovspecError
from povspec.messages import Message, message
from povspec.plugin.fit import Score
from povspec.plugin.matrix import Matrix
from povspec.survey import weighted
from povspec.tool.decision import nearest_class

UNSETTLED = (
    "cannot tell which end is better off. Give the spec a welfare, or give some indicators a "
    "sign: + if more means better off, - if less does"
)


def orientation_evidence(m: Matrix) -> tuple[Message, Floats]:
    """What orients this matrix, and the direction that it gives each column."""
    if m.welfare is not None:
        return message("orientation.welfare", "welfare"), np.zeros(len(m.features))
    if m.poor is not None:
        return message("orientation.target", "the target"), np.zeros(len(m.features))
    if any(feature.sign for feature in m.features):
        signs = np.array([float(feature.sign) for feature in m.features])
        return message("orientation.signs", "the declared signs"), signs
    signs = np.array([float(feature.kind == "binary") for feature in m.features])
    return message("orientation.yes", "taking yes to mean better off"), signs


def _better_off(m: Matrix) -> Floats | None:
    return m.welfare if m.welfare is not None or m.poor is None else -m.poor


def _verdict(correlations: Floats, signs: Floats) -> int:
    """The signed items must mostly agree, and at least one must follow the score."""
    votes = signs * correlations
    clear = np.abs(votes).max(initial=0) >= 0.1 and abs(votes.sum()) > np.abs(votes).sum() / 3
    return int(np.sign(votes.sum())) if clear else 0


def direction(m: Matrix, score: Score) -> int:
    """1 if a higher score is better off, -1 if it is worse off."""
    measure, signs = _better_off(m), orientation_evidence(m)[1]
    if measure is None and score.is_linear:
        moments, weights = m.moments(), score.weights[0]
        spread = moments.sd * np.sqrt(weights @ moments.xx @ weights)
        verdict = _verdict(moments.xx @ weights / np.where(spread > 0, spread, np.inf), signs)
    else:
        values = m.by_household(lambda x, _: score(x)[:, 0])
        if measure is None:
            verdict = _verdict(_correlations(m, values), signs)
        else:
            verdict = int(np.sign(round(weighted.correlation(values, measure, m.w), 12)))
    if not verdict:
        raise PovspecError(UNSETTLED)
    return verdict


def order_classes(m: Matrix, score: Score, *, must: bool = True) -> Ints:
    """The outputs from worst off to best. Unless it `must` be that, by size where unsettled."""
    distances = score(m.x)
    member, count = nearest_class(distances), distances.shape[1]
    measure, signs, sd = _better_off(m), orientation_evidence(m)[1], m.moments().sd
    standing = m.x @ (signs / np.where(sd > 0, sd, np.inf)) if measure is None else measure
    means = np.array([weighted.mean(standing[member == k], m.w[member == k]) for k in range(count)])
    settled = measure is not None or _verdict(_correlations(m, means[member]), signs) > 0
    if count > 1 and not settled and must:
        raise PovspecError(UNSETTLED)
    key = means if settled else -np.bincount(member, m.w, count)
    return np.argsort(np.round(key, 10), kind="stable")


def _correlations(m: Matrix, values: Floats) -> Floats:
    return np.array([weighted.correlation(column, values, m.w) for column in m.x.T])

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
    """What settles which end is better off, in words, and the sign expected of each column.

    The first that is known is used: welfare, who is poor, the declared signs, or else that yes is
    better off. With welfare or who is poor, the signs are not needed and are all zero.
    """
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
    """A measure on which higher is better off: welfare, or else minus being poor."""
    if m.welfare is not None:
        return m.welfare
    return None if m.poor is None else -m.poor


def _direction_by_signs(correlations: Floats, signs: Floats) -> int:
    """1 or -1 if the signed columns mostly agree and at least one follows the score; or else 0."""
    votes = signs * correlations
    one_follows = np.abs(votes).max(initial=0) >= 0.1
    most_agree = abs(votes.sum()) > np.abs(votes).sum() / 3
    return int(np.sign(votes.sum())) if one_follows and most_agree else 0


def direction(m: Matrix, score: Score) -> int:
    """1 if a higher score is better off, -1 if it is worse off."""
    measure = _better_off(m)
    _, signs = orientation_evidence(m)
    if measure is None and score.is_linear:
        moments = m.moments()
        weights = score.weights[0]
        spread = moments.sd * np.sqrt(weights @ moments.xx @ weights)
        sign = _direction_by_signs(
            moments.xx @ weights / np.where(spread > 0, spread, np.inf), signs
        )
    else:
        values = m.by_household(lambda x, _: score(x)[:, 0])
        if measure is None:
            sign = _direction_by_signs(_correlations(m, values), signs)
        else:
            sign = int(np.sign(round(weighted.correlation(values, measure, m.w), 12)))
    if not sign:
        raise PovspecError(UNSETTLED)
    return sign


def order_classes(m: Matrix, score: Score, *, must: bool = True) -> Ints:
    """The score's classes in order from worst off to best.

    Where nothing settles that order, it is an error if `must`, and otherwise the largest is first.
    """
    distances = score(m.x)
    member = nearest_class(distances)
    count = distances.shape[1]
    sd = m.moments().sd
    measure = _better_off(m)
    _, signs = orientation_evidence(m)
    standing = m.x @ (signs / np.where(sd > 0, sd, np.inf)) if measure is None else measure
    means = np.array([weighted.mean(standing[member == k], m.w[member == k]) for k in range(count)])
    settled = measure is not None or _direction_by_signs(_correlations(m, means[member]), signs) > 0
    if count > 1 and not settled and must:
        raise PovspecError(UNSETTLED)
    key = means if settled else -np.bincount(member, m.w, count)
    return np.argsort(np.round(key, 10), kind="stable")


def _correlations(m: Matrix, values: Floats) -> Floats:
    return np.array([weighted.correlation(column, values, m.w) for column in m.x.T])

"""How far from the cut an expected score must be, for the interview to end.

Distances are in residual standard deviations of their stage. There is one limit for selecting a
household, and one for turning it away, as in Wald's sequential test.
"""

import numpy as np
from scipy.special import ndtri

from povspec.arrays import Flags, Floats, Ints

_ROUNDS = 4  # each limit depends a little on the other
_NEAREST = (1.2, 1.3)  # below and above the cut, as multiples of the agreement's normal quantile
_CLEAR = 1e-4  # keeps a limit off any household's own distance


def nearest_limits(agreement: float) -> tuple[float, float]:
    """The nearest that the limits may be, in an interview that can end after any question.

    Limits that only count the changed decisions are often passed in the first few questions. The
    full score is then far from the cut, so those are the errors that cost most.
    """
    below, above = ndtri(agreement) * np.array(_NEAREST)
    return float(below), float(above)


def limits_of(
    distances: Floats, is_selected: Flags, weight: Floats, agreement: float
) -> tuple[float, float]:
    """The least distances below and above the cut at which to stop.

    They give the full interview's decision to `agreement` of those whom it selects, and to the same
    share of the rest. The limit for turning a household away is never the nearer of the two.

    Args:
        distances: Households by stages: the expected score less the cut. 0 where it may not stop.
        is_selected: By the full interview.
        weight: The survey weights.
        agreement: A share under 1.
    """
    below = above = float(ndtri(agreement))
    for _ in range(_ROUNDS):
        below = _limit(-distances[~is_selected], weight[~is_selected], above, agreement)
        above = _limit(distances[is_selected], weight[is_selected], below, agreement)
        above = max(above, below)
    return below, above


def _limit(distances: Floats, weight: Floats, other_limit: float, agreement: float) -> float:
    """The limit that few enough of these households pass, before the other one stops them.

    Positive distances are on the wrong side of the cut. The share that may pass is 1 - `agreement`
    less its standard error, so that the agreement holds for households that were not fitted.
    """
    share = 1 - agreement
    households = weight.sum() ** 2 / (weight @ weight) if len(weight) else 0.0  # Kish's
    has_ended = np.logical_or.accumulate(distances < -other_limit, axis=1)
    furthest = np.where(has_ended, 0, distances).max(axis=1, initial=0)
    if households * share < 1:  # too few to show such a share, so the normal curve must say
        return max(float(furthest.max(initial=0)), float(ndtri(agreement))) + _CLEAR
    allowed = share - np.sqrt(share * agreement / households)
    order = np.argsort(-furthest, kind="stable")
    passing = np.searchsorted(np.cumsum(weight[order]) / weight.sum(), allowed, side="right")
    return float(furthest[order[passing]]) + _CLEAR


def best_two_stops(goes_on: Flags, asked: Ints, in_full: int, weight: Floats) -> list[int]:
    """The one or two stages at which to stop, for the fewest questions on average.

    Args:
        goes_on: Households by stages: whether that stage alone leaves the household in doubt.
        asked: The number of questions by each stage.
        in_full: The number in the full interview.
        weight: The survey weights.
    """
    both = (goes_on.T * (weight / weight.sum())) @ goes_on  # the share in doubt at two stages
    first, second = asked[:, None], asked[None, :]
    mean = first + (second - first) * np.diag(both)[:, None] + (in_full - second) * both
    mean = np.where(second >= first, mean.round(9), np.inf)
    return sorted({int(stage) for stage in np.unravel_index(np.argmin(mean), mean.shape)})

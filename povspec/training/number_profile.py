"""Learns where a survey's answers to a number lay: its tails and its common values."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.tool.gates.baseline import RARE_SHARE, NumberProfile

_FEWEST_FOR_TAILS = 100  # answers other than 0
_NEARLY_ALL = 0.75


def learn_number_profile(values: Floats, is_poorest: Flags) -> NumberProfile:
    """The unweighted tails and common values of one number's answers.

    `values` has no blanks, and `is_poorest` marks those in the lowest fifth of the scores.
    """
    usual = {*_given_by(values, _NEARLY_ALL), *_given_by(values[is_poorest], _NEARLY_ALL)}
    return NumberProfile(
        answered=len(values),
        tails=_tails(values[values != 0]),
        common_values=_given_by(values, RARE_SHARE),
        usual_values=tuple(sorted(usual)),
    )


def _given_by(values: Floats, share: float) -> tuple[float, ...]:
    """The values that this share of households gave, and never fewer than three."""
    distinct, households = np.unique(values, return_counts=True)
    return tuple(distinct[households >= max(share * len(values), FEWEST_HOUSEHOLDS)].tolist())


def _tails(values: Floats) -> tuple[float, float] | None:
    """Two extreme quantiles, rounded outwards to two digits. Neither is among the last three."""
    if len(values) < _FEWEST_FOR_TAILS:
        return None
    ascending = np.sort(values)
    beyond = max(math.ceil(RARE_SHARE * len(values)), FEWEST_HOUSEHOLDS)
    return (
        _two_digits(ascending[beyond], ROUND_FLOOR),
        _two_digits(ascending[-1 - beyond], ROUND_CEILING),
    )


def _two_digits(number: float, rounding: str) -> float:
    return float(Context(prec=2, rounding=rounding).create_decimal(repr(float(number))))

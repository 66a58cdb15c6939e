"""Rounds a sheet's numbers so that they add up by hand, and fall on the right side of the cut."""

import math
from collections.abc import Sequence

import numpy as np

_DIGITS = 4  # of the largest number
_MOST_DECIMALS = 10  # at which a quota takes scores as tied


def decimals_for(points: Sequence[float], scores: Sequence[float], cut: float | None) -> int:
    """The decimals to print: few, but enough to tell the cut from any score that is not on it."""
    numbers = [*points, *scores, *([] if cut is None else [cut])]
    largest = max(map(abs, numbers), default=0) or 1
    usual = min(max(_DIGITS - math.floor(math.log10(largest)), 2), _MOST_DECIMALS)
    for decimals in range(usual):
        if all(abs(number - round(number, decimals)) < 1e-11 for number in numbers):
            return decimals
    for decimals in range(usual, _MOST_DECIMALS):
        if cut is None or all(_is_told_apart(score, cut, decimals) for score in scores):
            return decimals
    return _MOST_DECIMALS


def _is_told_apart(score: float, cut: float, decimals: int) -> bool:
    is_on_cut = abs(score - cut) < 0.6 * 10**-_MOST_DECIMALS
    return is_on_cut or round(score, decimals) != round(cut, decimals)


def rounded_to_total(points: Sequence[float], total: float, decimals: int) -> list[float]:
    """Each number rounded up or down, by largest remainder, to sum to the rounded total."""
    units = np.array(points) * 10**decimals
    whole = np.rint(units)
    short = round(round(total, decimals) * 10**decimals - whole.sum())
    step = 1 if short > 0 else -1
    whole[np.argsort(step * (whole - units), kind="stable")[: abs(short)]] += step
    return (whole / 10**decimals).tolist()

"""Rounding that keeps one household's amount out of a saved clustering."""

from decimal import ROUND_CEILING, Context

import numpy as np

import povspec.plugin as pp

_ROUND_NUMBERS = (10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 45, 50, 60, 70, 80, 90, 100)


def rounded_range(width: float) -> float:
    """The first round number at or above `width`: 23 becomes 25, and 63,457 becomes 70,000.

    Each is a ninth to a quarter above the last. Two significant digits would be too fine: they
    would keep the largest herd of 23 cows as it is.
    """
    leading, exponent = f"{rounded_up(width, 2):.1e}".split("e")
    two_digits = round(10 * float(leading))
    round_number = min(number for number in _ROUND_NUMBERS if number >= two_digits)
    return float(f"{round_number}e{int(exponent) - 1}")


def rounded_up(value: float, digits: int) -> float:
    """To that many significant digits: 1,234 becomes 1,300 at two."""
    without_noise = f"{value:.12g}"  # 0.1 + 0.2 must not become 0.31
    return float(Context(digits, ROUND_CEILING).create_decimal(without_noise))


def rounded_medians(medians: pp.Floats, deviations: pp.Floats) -> pp.Floats:
    """Each median, to the second significant digit of its class's mean absolute deviation.

    A median is some household's own amount. This moves it by at most a twentieth of the
    deviation. Where there is no deviation the whole class shares the value, and it is kept.
    """
    rounded = medians.copy()
    for cell in zip(*np.nonzero(deviations), strict=True):
        decimals = 1 - int(np.floor(np.log10(deviations[cell]) + 1e-9))
        rounded[cell] = round(float(f"{medians[cell]:.12g}"), decimals)
    return rounded

"""A chart's axis: its range, and round numbers along it that are few enough for a phone."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats


@dataclass(frozen=True)
class Axis:
    """The values at its two ends, and its ticks with their labels in English."""

    start: float
    end: float
    ticks: Sequence[tuple[float, str]] = ()
    is_log: bool = False

    def percent(self, values: Floats | float) -> Floats:
        """How far along it each value lies, from 0 to 100."""
        points = np.append([self.start, self.end], values)
        if self.is_log:
            points = np.log(np.where(points > 0, points, np.nan))
        return np.asarray(100 * (points[2:] - points[0]) / (points[1] - points[0]))


def linear_axis(values: Floats, *, is_whole: bool = False, characters: float = math.inf) -> Axis:
    """The shortest axis that holds the values, in steps of 1, 2 or 5 times a power of ten.

    `characters` is the room for all its labels.
    """
    values = values[np.isfinite(values)]
    least, most = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if most - least <= 1e-9 * max(abs(least), abs(most), 1e-6):
        margin = max(abs(most) / 10, 1.0)
        least, most = least - margin * (least != 0), most + margin
    for steps in (6, 4, 3, 2):
        step = max(_round_step((most - least) / steps), is_whole)
        first, last = math.floor(least / step + 1e-6), math.ceil(most / step - 1e-6)
        decimals = max(-math.floor(math.log10(step) + 1e-9), 0)
        ticks = [(k * step, f"{k * step + 0.0:,.{decimals}f}") for k in range(first, last + 1)]
        if len(ticks) * max(len(label) for _, label in ticks) <= characters:
            break
    return Axis(first * step, last * step, ticks)


def _round_step(at_least: float) -> float:
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= at_least * 0.999)


def log_axis(values: Floats) -> Axis:
    """A logarithmic axis over the positive values, with ticks at powers of ten if enough fit."""
    values = values[np.isfinite(values) & (values > 0)]
    least, most = (values.min() / 1.1, values.max() * 1.1) if len(values) else (1.0, 10.0)
    powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
    factors = (1,) if most / least > 100 else (1, 3) if most / least > 20 else (1, 2, 5)
    rounded = [(factor * 10.0**power, max(-power, 0)) for power in powers for factor in factors]
    ticks = [(tick, f"{tick:,.{decimals}f}") for tick, decimals in rounded if least <= tick <= most]
    return Axis(float(least), float(most), ticks, is_log=True)

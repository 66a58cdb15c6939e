"""Counts of where a file's answers to a number lie. They add up over the parts of the file."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from povspec.arrays import Floats
from povspec.tool.gates.baseline import NumberProfile

_KEPT_VALUES = 200


@dataclass(frozen=True, eq=False)
class NumberCounts:
    """Unweighted counts of a file's answers to one number, without blank or refused ones."""

    answered: int = 0
    not_zero: int = 0
    below: int = 0  # answers other than 0 under the survey's lower tail
    above: int = 0  # and over its upper tail
    least: float = math.inf
    greatest: float = -math.inf
    commonest: Counter[float] = field(default_factory=Counter)  # about how many gave each value

    def __add__(self, other: "NumberCounts") -> "NumberCounts":
        return NumberCounts(
            answered=self.answered + other.answered,
            not_zero=self.not_zero + other.not_zero,
            below=self.below + other.below,
            above=self.above + other.above,
            least=min(self.least, other.least),
            greatest=max(self.greatest, other.greatest),
            commonest=Counter(dict((self.commonest + other.commonest).most_common(_KEPT_VALUES))),
        )


def count_numbers(profile: NumberProfile, stored: Floats, step: int) -> NumberCounts:
    """Count one part of a file. The commonest values are estimated from every `step`-th row."""
    values = stored[~np.isnan(stored)]
    if not len(values):
        return NumberCounts()
    low, high = profile.tails or (-math.inf, math.inf)
    not_zero = values != 0
    distinct, households = np.unique(values[::step], return_counts=True)
    kept = np.argsort(-households, kind="stable")[:_KEPT_VALUES]
    return NumberCounts(
        answered=len(values),
        not_zero=int(np.count_nonzero(not_zero)),
        below=int(np.count_nonzero(not_zero & (values < low))),
        above=int(np.count_nonzero(not_zero & (values > high))),
        least=float(values.min()),
        greatest=float(values.max()),
        commonest=Counter({float(distinct[i]): step * int(households[i]) for i in kept}),
    )

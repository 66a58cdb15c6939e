"""The values that a numeric answer can take, and the default that a survey suggests."""

import math
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.files.odd_codes import NEGATIVE_CODES
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.translation import ENGLISH, Language

_LARGEST_SMALL_COUNT = 40
_LARGEST_AGE = 150
_LONG_TAIL = 3  # the whole span, over the span of the lower half of the distinct values

# Codes for no answer: 997, 998, 999, 9997 and so on. Shorter ones are often true answers.
POSITIVE_CODES = tuple(10.0**digits - short for digits in range(3, 10) for short in (3, 2, 1))


@dataclass(frozen=True)
class Range:
    """The possible answers to a numeric question. Both ends are allowed; None is no limit."""

    low: float | None = None
    high: float | None = None
    whole: bool = False
    ends_only: bool = False  # the survey had these two values and no other
    refuses_codes: bool = False  # whether -9, -99 and their like are refused inside the range
    positive_codes_from: float | None = None  # the least of 999 and its like that is refused
    own_codes: tuple[float, ...] = ()  # labelled answers that are no amounts, and are all allowed

    @property
    def refused_codes(self) -> tuple[float, ...]:
        """The missing-value codes that the ends alone would let through."""
        codes = list(NEGATIVE_CODES) if self.refuses_codes else []
        if self.positive_codes_from is not None:
            codes += [code for code in POSITIVE_CODES if code >= self.positive_codes_from]
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        return tuple(code for code in codes if low <= code <= high and code not in self.own_codes)

    def refuses(self, values: Floats) -> Flags:
        """Which values are impossible. A blank, which is NaN, is not."""
        refused = np.isinf(values)
        if self.low is not None:
            refused |= values < self.low
        if self.high is not None:
            refused |= values > self.high
        if self.whole:
            refused |= values > np.floor(values)
        if self.ends_only and self.low is not None and self.high is not None:
            refused |= (values > self.low) & (values < self.high)
        if self.refused_codes:
            suspect = np.flatnonzero((values < 0) | (values >= POSITIVE_CODES[0]))
            refused[suspect] |= np.isin(values[suspect], self.refused_codes)
        return refused & ~np.isin(values, self.own_codes) if self.own_codes else refused

    def __str__(self) -> str:
        return self.in_words(ENGLISH)

    def in_words(self, language: Language) -> str:
        """Such as "whole numbers from 1 to 30"."""
        text = self._amounts(language)
        for code in map(language.number, self.own_codes):
            text = language.say("{amounts}, or {code}", amounts=text, code=code)
        return text

    def _amounts(self, language: Language) -> str:
        say = language.say
        low, high = ("" if end is None else language.number(end) for end in (self.low, self.high))
        if self.ends_only:
            return language.either([low, high])
        text = say("whole numbers") if self.whole else say("numbers")
        if low and high:
            text = say("{numbers} from {low} to {high}", numbers=text, low=low, high=high)
        elif low:
            text = say("{numbers} from {low}", numbers=text, low=low)
        elif high:
            text = say("{numbers} up to {high}", numbers=text, high=high)
        negative = [code for code in self.refused_codes if code < 0]
        positive = [code for code in self.refused_codes if code > 0]
        all_nines = [code for code in positive if code % 10 == 9]
        examples = list(map(language.number, [*negative[:9][-1:], *(all_nines or positive)[:1]]))
        if not examples:
            return text
        codes = examples[0]
        if len(examples) > 1:
            codes = say("{one} and {other}", one=examples[0], other=examples[1])
        return say("{numbers} except codes such as {codes}", numbers=text, codes=codes)


def default_range(
    values: Floats, households: Ints, *, declared_number: bool, counts_members: bool
) -> Range:
    """The survey's own range, widened generously and rounded so that it reveals no household.

    Args:
        values: The survey's distinct answers, in ascending order. Weights play no part: an answer
            that any household gave is possible.
        households: How many households gave each.
        declared_number: Whether the spec says `type: number`, which allows a third value.
        counts_members: Whether this is the size of the household, which cannot be zero.
    """
    least, greatest = float(values[0]), float(values[-1])
    median = float(values[len(values) // 2])
    two_common_values = len(values) == 2 and households.min() >= FEWEST_HOUSEHOLDS
    if two_common_values and not (declared_number or counts_members):
        return Range(least, greatest, ends_only=True)

    if _is_small_count(values, counts_members):
        low = 1.0 if counts_members and least > 0 else 0.0
        return Range(low, max(_widened(greatest, max(greatest, 1)), 10.0), whole=True)

    span = (greatest - least) or abs(greatest)
    long_tailed = span > _LONG_TAIL * (median - least)
    if _is_count(values) and greatest <= _LARGEST_AGE and not long_tailed:
        return Range(0.0, _widened(greatest, span / 2))
    return Range(
        -_widened(-least, span) + 0.0,
        _widened(greatest, 9 * span if long_tailed else span),
        refuses_codes=not any((values == code).any() for code in _codes_from(least)),
        positive_codes_from=_first_code_above(values, households),
    )


def declared_range(
    ends: tuple[float | None, float | None],
    values: Floats,
    *,
    declared_number: bool,
    counts_members: bool,
) -> Range:
    """The spec's `range`. A small count stays whole, unless an end is fractional.

    The other arguments are those of `default_range`. `type: number` allows fractions too.
    """
    has_whole_ends = all(end is None or float(end).is_integer() for end in ends)
    is_small_count = len(values) > 0 and _is_small_count(values, counts_members)
    return Range(*ends, whole=is_small_count and has_whole_ends and not declared_number)


def _is_count(values: Floats) -> bool:
    return bool(values[0] >= 0 and (values == np.floor(values)).all())


def _is_small_count(values: Floats, counts_members: bool) -> bool:
    return _is_count(values) and bool(values[-1] <= _LARGEST_SMALL_COUNT or counts_members)


def _first_code_above(values: Floats, households: Ints) -> float | None:
    """The least positive code above the survey's greatest value that does not reveal that value.

    To refuse 999 and allow 998 says that someone answered 998, so several must have.
    """
    for code in POSITIVE_CODES:
        follows_a_code = code - 1 in POSITIVE_CODES
        is_revealing = follows_a_code and households[values >= code - 1].sum() < FEWEST_HOUSEHOLDS
        if code > values[-1] and not is_revealing:
            return code
    return None


def _codes_from(least: float) -> list[float]:
    return [code for code in NEGATIVE_CODES if code >= least]


def _widened(end: float, room: float) -> float:
    """`end + room`, rounded up to a step of 1, 2 or 5 times a power of ten, nearly `room` wide."""
    exponent = math.floor(math.log10(room))
    step = max(digit for digit in (1, 2, 5) if digit == 1 or digit * 10.0**exponent <= room)
    steps = math.ceil((end + room) / (step * 10.0**exponent) - 1e-9)
    return float(f"{steps * step}e{exponent}")

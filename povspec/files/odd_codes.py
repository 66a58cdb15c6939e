"""Codes that hide among a number's values, such as 999 for "don't know" or 996 for "at home"."""

import re
from collections.abc import Mapping

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.language import words

# What questionnaires use for "don't know", "refused" and "not asked".
NEGATIVE_CODES = (
    *(-float(digit) for digit in range(1, 10)),
    *(
        -float(code)  # -77, -88, -97, -98, -99, -777 and so on
        for length in range(2, 10)
        for code in ("7" * length, "8" * length, 10**length - 3, 10**length - 2, 10**length - 1)
    ),
)
_HIGH_CODES = tuple(  # 77, 88, 96 to 99, 777, 888, 996 to 999 and so on
    float(code)
    for length in range(2, 10)
    for code in ("7" * length, "8" * length, *range(10**length - 4, 10**length))
)
_CODES_BESIDE_YES_AND_NO = (7.0, 8.0, 9.0)
ALL_CODES = frozenset((*NEGATIVE_CODES, *_HIGH_CODES, *_CODES_BESIDE_YES_AND_NO))

_FEWEST_TO_JUDGE = 10  # households with ordinary values
_AND_ABOVE = re.compile(r"[+>]|\b(more|over|above|plus|mas|mais|older)\b")


def unlabelled_codes(values: Floats, households: Ints) -> list[float]:
    """The values that look like codes for no answer, and stand apart from all the others.

    Args:
        values: A number's distinct values in ascending order, without any that have a label.
        households: How many households gave each.
    """
    is_code = np.isin(values, (*NEGATIVE_CODES, *_HIGH_CODES))
    if households[~is_code].sum() < _FEWEST_TO_JUDGE:
        return []
    if {*values[~is_code]} - {*_CODES_BESIDE_YES_AND_NO} in ({0, 1}, {1, 2}):
        others = ~np.isin(values, (0, 1, 2))
        return [] if _is_a_scale(values) else values[others].tolist()
    ordinary = values[~is_code]
    if len(ordinary) < 2:
        return []
    codes = []
    if ordinary[0] >= 0 and not _is_a_scale(values):
        is_a_stray_loss = (values >= -7) & (values <= -2) & (households < 3)  # seldom used as codes
        codes += values[(values < 0) & ~is_a_stray_loss].tolist()
    # A possible code that is not far from the values below it is one of them.
    greatest = max(ordinary[-1], 1)
    for value, count in zip(values[is_code], households[is_code], strict=True):
        is_long_and_common = value > 900 and count >= 3 and value > 1.1 * greatest
        if value > 2 * greatest or is_long_and_common:
            codes.append(float(value))
        else:
            greatest = max(greatest, value)
    return codes


def _is_a_scale(values: Floats) -> bool:
    """Whether the values run through zero and are about as wide on each side, as -2 to 2 are."""
    has_no_gap = np.all(np.diff(values[values <= 1]) <= 2)
    return bool(
        np.isin((-1, 0, 1), values).all() and values[-1] <= values[0] ** 2 + 1 and has_no_gap
    )


def labelled_codes(labels: Mapping[str, str], unlabelled: Floats) -> list[float]:
    """The labelled values that are answers of their own, and no points on the number's scale.

    A top or bottom code, such as 98 for "98 or more" or 0 for "under one", is a point on it.

    Args:
        labels: The label of each code, apart from those for no answer.
        unlabelled: The number's other values, in ascending order.
    """
    if not len(unlabelled):
        return []
    least, greatest = unlabelled[0], unlabelled[-1]
    margin = max(greatest - least, 4) / 2
    codes = []
    for code, label in labels.items():
        if not words.is_numeral(code) or _names_its_number(code, label):
            continue
        value = float(code)
        # Zero is a natural bottom code, except among such numbers as years.
        is_far_below = value < least - (6 * margin if value == 0 else margin) or value < 0 <= least
        is_far = is_far_below or value > greatest + margin
        is_top_code = value < 100 and _AND_ABOVE.search(words.unaccented(label))
        is_usual_code = value in _HIGH_CODES and (value > greatest or value > 900)
        if is_far or (is_usual_code and not is_top_code):
            codes.append(value)
    return sorted(codes)


def _names_its_number(code: str, label: str) -> bool:
    """As "95 or more" does. In "996. At home", the number only repeats the code."""
    text = re.sub(rf"^\W?{re.escape(code)} ?[-.:=)\]] ?(?=\D)", "", words.fold(label))
    return code in re.findall(
        r"-?[0-9]+(?:\.[0-9]+)?", re.sub(r"(?<=\d)-|(?<=\d),(?=\d{3})", " ", text)
    )

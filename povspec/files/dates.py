"""Dates, which every reader gives as text, as whole days from 1 January 1970."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np

from povspec.arrays import Flags, Floats

DateOrder = Literal["dmy", "mdy"]

_TIME = r"(?:[ T]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/](\d\d?)[-/](\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}){_TIME}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAMED = re.compile(rf"(\d\d?)[- ]?({'|'.join(_MONTHS)})[- ]?(\d{{4}}){_TIME}", re.IGNORECASE)
_EPOCH = date(1970, 1, 1)


def looks_like_date(text: str) -> bool:
    """Whether it is written as 2024-03-01, 01/03/2024 or 01mar2024, with or without a time."""
    return any(form.fullmatch(text) for form in (_YEAR_FIRST, _YEAR_LAST, _MONTH_NAMED))


def is_iso(text: str) -> bool:
    """Whether it is a true date with the year first, as a spec must write one."""
    return bool(_YEAR_FIRST.fullmatch(text)) and not np.isnan(_day(text, "dmy"))


def possible_orders(texts: Sequence[str]) -> set[DateOrder]:
    """The orders of day and month that these dates allow. Both, if none of them shows which."""
    orders: set[DateOrder] = {"dmy", "mdy"}
    for match in filter(None, map(_YEAR_LAST.fullmatch, texts)):
        if int(match[1]) > 12 or match[2] == ".":
            orders.discard("mdy")
        if int(match[3]) > 12:
            orders.discard("dmy")
    return orders


def are_placeholders(days: Floats) -> Flags:
    """Which days are those that programs write for no date, such as 1900-01-01 or 9999-12-31."""
    return (days <= (date(1900, 1, 1) - _EPOCH).days) | (days >= (date(9000, 1, 1) - _EPOCH).days)


def swapped_by_excel(texts: Sequence[str], column: Sequence[str]) -> Flags:
    """Which texts are stored dates in a column whose other dates are all past the 12th, as text."""
    stored = [int(match[3]) for match in map(_YEAR_FIRST.fullmatch, column) if match]
    typed = [max(int(m[1]), int(m[3])) for m in map(_YEAR_LAST.fullmatch, column) if m]
    is_swapped = bool(stored and typed) and max(stored) <= 12 < min(typed)
    return np.array([is_swapped and bool(_YEAR_FIRST.fullmatch(text)) for text in texts], bool)


def days_of(texts: Sequence[str], order: DateOrder) -> Floats:
    """Each text as a day, without its time; NaN if it is no date."""
    return np.array([_day(text, order) for text in texts], dtype=float)


def _day(text: str, order: DateOrder) -> float:
    year_first, year_last = _YEAR_FIRST.fullmatch(text), _YEAR_LAST.fullmatch(text)
    named = _MONTH_NAMED.fullmatch(text)  # as Stata exports a date
    if named:
        day, month, year = named[1], str(_MONTHS.index(named[2].lower()) + 1), named[3]
    elif year_first:
        year, month, day = year_first.groups()
    elif year_last:
        first, _, second, year = year_last.groups()
        day, month = (first, second) if order == "dmy" else (second, first)
    else:
        return np.nan
    try:
        return (date(int(year), int(month), int(day)) - _EPOCH).days
    except ValueError:  # such as 31 February
        return np.nan


def part_of(days: Floats, part: str) -> Floats:
    """The "year" of each day, or its "month" from 1 to 12."""
    months = np.nan_to_num(days).astype("datetime64[D]").astype("datetime64[M]").astype(float)
    return np.where(
        np.isnan(days), np.nan, 1970 + months // 12 if part == "year" else months % 12 + 1
    )

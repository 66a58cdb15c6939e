"""Dates, which every reader gives as text, as whole days from 1 January 1970."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Literal

import numpy as np

from povspec.arrays import Floats

DateOrder = Literal["dmy", "mdy"]

_TIME = r"(?:[ T]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/](\d\d?)[-/](\d\d?){_TIME}")
_YEAR_LAST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}){_TIME}")
_EPOCH = date(1970, 1, 1)


def looks_like_date(text: str) -> bool:
    """Whether it is written as 2024-03-01 or 01/03/2024, with or without a time."""
    return bool(_YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text))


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


def days_of(texts: Sequence[str], order: DateOrder) -> Floats:
    """Each text as a day, without its time; NaN if it is no date."""
    return np.array([_day(text, order) for text in texts], dtype=float)


def _day(text: str, order: DateOrder) -> float:
    year_first, year_last = _YEAR_FIRST.fullmatch(text), _YEAR_LAST.fullmatch(text)
    if year_first:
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

"""Dates as ISO text and times as seconds, so that they mean the same from every format."""

import datetime as dt
from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats
from povspec.files.entries import as_floats
from povspec.language.words import code, is_numeral

DAY = 86_400  # seconds
_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
# A count that falls outside the Gregorian calendar is a code, such as 99 in an SPSS date.
_FIRST, _LAST = np.array(["1583-01-01", "9999-12-31T23:59:59"], "datetime64[s]").astype(float)
_UNANSWERED = -999_999_999  # in Survey Solutions; as milliseconds it would fall in 1959


def from_arrow(cells: pa.Array) -> pa.Array:
    """Arrow's dates and timestamps as ISO text, and its times and durations as seconds.

    A timestamp with a time zone gives the clock time in that zone. Parts of a second are dropped.
    """
    kind = cells.type
    if pa.types.is_date(kind):
        return cells.cast(pa.date32(), safe=False).cast(pa.string())
    if pa.types.is_timestamp(kind):
        moments = cells.view(pa.timestamp(kind.unit))
        seconds = pc.floor_temporal(moments, unit="second").cast(pa.timestamp("s"))
        if kind.tz and kind.tz != "UTC":  # by pandas, as on Windows Arrow may know no time zones
            zoned = seconds.view(pa.timestamp("s", kind.tz)).to_pandas()
            seconds = pa.array(zoned.dt.tz_localize(None), pa.timestamp("s"))
        return pc.replace_substring(seconds.cast(pa.string()), " 00:00:00", "")
    counts = cells.view(pa.int32() if kind.bit_width == 32 else pa.int64())
    return pc.divide(counts.cast(pa.float64(), safe=False), float(_A_SECOND[kind.unit]))


def from_counts(
    counts: pa.Array, seconds: Floats, codes: Collection[str], zone: str | None = None
) -> pa.Array:
    """Dates that a file stores as numbers, as ISO text. A code stays the number that it is.

    Args:
        counts: The numbers as stored.
        seconds: The same moments, in seconds since the start of 1970.
        codes: The values that are labelled or declared missing.
        zone: The time zone whose clock is wanted, if the seconds are universal time.
    """
    stored = as_floats(counts)
    is_date = (seconds >= _FIRST) & (seconds <= _LAST) & ~is_among(stored, codes)
    whole = np.floor(np.round(np.where(is_date, seconds, 0), 3)).astype(np.int64)
    texts = from_arrow(pa.array(whole, pa.timestamp("s", zone), mask=~is_date))
    is_code = np.isfinite(stored) & ~is_date
    spelled = pa.array([code(value) for value in stored[is_code]], pa.string())
    return pc.replace_with_mask(texts, pa.array(is_code), spelled)


def is_among(counts: Floats, codes: Collection[str]) -> Flags:
    """Whether each number in a column of dates or times is one of the codes."""
    return np.isin(counts, [_UNANSWERED, *(float(text) for text in codes if is_numeral(text))])


def iso_text(date: dt.date) -> str:
    """One date, with or without a time of day, as `from_arrow` spells it."""
    if isinstance(date, dt.datetime):
        return date.replace(tzinfo=None).isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return date.isoformat()

"""Which numbers Stata, SPSS and SAS mean as dates: only a display format says so."""

import re
from collections.abc import Collection

import numpy as np
import pyarrow as pa

from povspec.arrays import Floats
from povspec.files.entries import as_floats
from povspec.files.stored_dates import DAY, from_counts, is_among


def _seconds(dates: object) -> Floats:
    return np.asarray(dates, "datetime64[s]").astype(float)


_1960 = _seconds("1960-01-01")
_1582 = _seconds("1582-10-14")
_SPSS_DATE = re.compile(r"([AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS)[\d.]*")
_SAS_DATE = re.compile(
    r"(DATE|DAY|DOWNAME|JULDAY|JULIAN|MONNAME|MONTH|MONYY|QTRR?|YEAR|YYMON|WEEK(DAY|[UVW])"
    r"|(WEEK|WORD)DAT[EX]|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(B|E|IS)8601DA"
    r"|NLDATE[A-Z]*|EURDF(DD|DE|DN|DWN|MN|MY|WDX|WKX))[\d.]*"
)
_SAS_DATE_AND_TIME = re.compile(
    r"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|(B|E|IS)8601D[NTXZ]"
    r"|NLDATM[A-Z]*|EURDFDT)[\d.]*"
)
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_STATA_CLOCK_ONLY = re.compile(r"([Hh]{2}|MM|mm|SS|ss|\.s+|[aApP]\.?[mM]\.?|[:._ ])+")
_MONTHS = {"m": 1, "q": 3, "h": 6}
# Stata's %tC counts leap seconds. Each came just before one of these months.
_AFTER_LEAP_SECONDS = _seconds([
    "1972-07", "1973-01", "1974-01", "1975-01", "1976-01", "1977-01", "1978-01", "1979-01",
    "1980-01", "1981-07", "1982-07", "1983-07", "1985-07", "1988-01", "1990-01", "1991-01",
    "1992-07", "1993-07", "1994-07", "1996-01", "1997-07", "1999-01", "2006-01", "2009-01",
    "2012-07", "2015-07", "2017-01",
])  # fmt: skip


def stata_dates(cells: pa.Array, display: str, codes: Collection[str]) -> pa.Array:
    """Dates as ISO text; a week, month, quarter or half-year gives its first day.

    A time with no date gives seconds, as it does in SPSS and SAS. A year (%ty) stays a number.
    """
    match = _STATA_DATE.fullmatch(display)
    if not match:
        return cells
    unit = match[1] or "d"
    counts = as_floats(cells)
    if unit in "cC" and _STATA_CLOCK_ONLY.fullmatch(match[2]):
        is_code = is_among(counts, codes)
        if not (np.abs(counts[~is_code]) > 366 * DAY * 1000).any():  # or the display hides a date
            return pa.array(np.where(is_code, counts, counts / 1000), from_pandas=True)
    return from_counts(cells, _stata_seconds(counts, unit), codes)


def _stata_seconds(counts: Floats, unit: str) -> Floats:
    if unit == "d":
        return _1960 + np.floor(counts) * DAY
    if unit == "c":
        return _1960 + counts / 1000
    if unit == "C":
        seconds = _1960 + counts / 1000
        leaps = _AFTER_LEAP_SECONDS + np.arange(len(_AFTER_LEAP_SECONDS))
        return seconds - np.searchsorted(leaps, seconds, side="right")
    periods = np.floor(np.clip(np.nan_to_num(counts), -1e7, 1e7)).astype(np.int64)
    if unit == "w":  # every year has 52 weeks, of which the first starts on 1 January
        years, weeks = np.divmod(periods, 52)
        seconds = _seconds(np.datetime64("1960") + years) + weeks * 7 * DAY
    else:
        seconds = _seconds(np.datetime64("1960-01") + periods * _MONTHS[unit])
    return np.where(np.isnan(counts), np.nan, seconds)


def spss_dates(cells: pa.Array, display: str, codes: Collection[str]) -> pa.Array:
    """Dates as ISO text. SPSS counts seconds from the eve of the Gregorian calendar."""
    if _SPSS_DATE.fullmatch(display.upper()):
        return from_counts(cells, _1582 + as_floats(cells), codes)
    return cells


def sas_dates(cells: pa.Array, display: str, codes: Collection[str]) -> pa.Array:
    """Dates as ISO text. SAS counts days, or seconds, from 1960."""
    if _SAS_DATE.fullmatch(display.upper()):
        return from_counts(cells, _1960 + np.floor(as_floats(cells)) * DAY, codes)
    if _SAS_DATE_AND_TIME.fullmatch(display.upper()):
        return from_counts(cells, _1960 + as_floats(cells), codes)
    return cells

"""A date is the same ISO text from every format. Counts were worked out by hand from the epochs."""

import datetime as dt

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from povspec.files.formats.memory import source_of
from povspec.tables.table import read_whole
from reading import cells, columns, workbook

DAYS = 64 * 365 + 16 + 31 + 29  # from 1 January 1960 to 1 March 2024
SECONDS = DAYS * 86_400
SPSS = SECONDS + 137_775 * 86_400  # it counts from 14 October 1582
MORNING = 10 * 3600 + 30 * 60
WRITE = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}


def saved(suffix, display, counts, **options):
    table = pd.DataFrame({"x": counts, "n": 1.0}, dtype=float)
    WRITE[suffix](table, f"a.{suffix}", variable_format={"x": display}, **options)
    return f"a.{suffix}"


@pytest.mark.parametrize(
    ("suffix", "display", "count", "expected"),
    [
        ("dta", "%td", DAYS, "2024-03-01"),
        ("dta", "%-tdDD/NN/CCYY", -1, "1959-12-31"),
        ("dta", "%dD_m_Y", DAYS, "2024-03-01"),
        ("dta", "%tc", SECONDS * 1000, "2024-03-01"),
        ("dta", "%tc", (SECONDS + MORNING) * 1000 + 700, "2024-03-01 10:30:00"),
        ("dta", "%tC", (SECONDS + 27) * 1000, "2024-03-01"),
        ("dta", "%tw", 64 * 52 + 9, "2024-03-04"),
        ("dta", "%tm", 64 * 12 + 2, "2024-03-01"),
        ("dta", "%tq", 64 * 4 + 1, "2024-04-01"),
        ("dta", "%th", -1, "1959-07-01"),
        ("dta", "%ty", 2024, 2024),
        ("dta", "%tcHH:MM", MORNING * 1000, MORNING),
        ("dta", "%tcHH:MM", (SECONDS + MORNING) * 1000, "2024-03-01 10:30:00"),
        ("dta", "%9.0g", DAYS, DAYS),
        ("sav", "EDATE10", SPSS, "2024-03-01"),
        ("sav", "MOYR8", SPSS, "2024-03-01"),
        ("sav", "DATETIME20", SPSS + MORNING, "2024-03-01 10:30:00"),
        ("sav", "TIME8", MORNING, MORNING),
        ("sav", "MONTH3", 3, 3),
        ("xpt", "DDMMYY10.", DAYS, "2024-03-01"),
        ("xpt", "DATETIME20.", SECONDS + MORNING, "2024-03-01 10:30:00"),
        ("xpt", "TIME8.", MORNING, MORNING),
    ],
)
def test_display_formats(suffix, display, count, expected):
    assert cells(saved(suffix, display, [count, None]))["x"] == [expected, None]


def test_codes_among_dates_stay_codes():
    labels = {"x": {98: "Never visited"}}
    path = saved("dta", "%td", [DAYS, 98, 99, 99_999_999], variable_value_labels=labels)
    assert cells(path, missing=["99"])["x"] == ["2024-03-01", "98", "99", "99999999"]
    column = columns(path, missing=["99"])["x"]
    assert column.labels == {"98": "Never visited"}
    assert column.is_blank().tolist() == [False, False, True, False]
    assert cells(saved("dta", "%tc", [0, -999_999_999]))["x"] == ["1960-01-01", "-999999999"]
    assert cells(saved("sav", "DATE11", [SPSS, 99]))["x"] == ["2024-03-01", "99"]


MOMENTS = [dt.datetime(2024, 3, 1), dt.datetime(2024, 3, 1, 23, 30), None]
TEXTS = ["2024-03-01", "2024-03-01 23:30:00", None]


def test_parquet():
    table = {
        "moment": pa.array(MOMENTS, pa.timestamp("ns")),
        "lima": pa.array(pd.Series(MOMENTS).dt.tz_localize("America/Lima")),
        "day": pa.array([dt.date(2024, 3, 1), dt.date(1959, 12, 31), None]),
        "clock": pa.array([dt.time(10, 30), dt.time(0), None]),
        "walk": pa.array([dt.timedelta(minutes=5), dt.timedelta(days=1), None]),
    }
    pq.write_table(pa.table(table), "a.parquet")
    assert cells("a.parquet") == {
        "moment": TEXTS,
        "lima": TEXTS,
        "day": ["2024-03-01", "1959-12-31", None],
        "clock": [MORNING, 0, None],
        "walk": [300, 86_400, None],
    }


def test_pandas():
    table = pd.DataFrame(
        {
            "moment": MOMENTS,
            "category": pd.Categorical(MOMENTS),
            "objects": [dt.date(2024, 3, 1), MOMENTS[1], pd.NaT],
            "month": pd.PeriodIndex(["2024-03", "2024-04", None], freq="M"),
            "mixed": [MOMENTS[0], "never", None],
        }
    )
    read = read_whole(source_of(table), list(table)).columns
    assert {name: column.texts().to_pylist() for name, column in read.items()} == {
        **dict.fromkeys(["moment", "category", "objects"], TEXTS),
        "month": ["2024-03-01", "2024-04-01", None],
        "mixed": ["2024-03-01", "never", None],
    }


def test_a_workbook():
    rows = [["id", "visit"], *enumerate(MOMENTS)]
    assert cells(workbook("a.xlsx", rows))["visit"] == TEXTS

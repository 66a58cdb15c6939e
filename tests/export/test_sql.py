"""SQL finds columns as its database does, and reads untidy cells as `povspec score` does."""

import uuid
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg
import pytest

import povspec
from databases import ENGINES, TABLE, mariadb, postgresql, postgresql_cursor
from support import fit

TOWNS = ["Thiès", "Thies", "Saint Louis", "L'Île", "a\\b", "100%"]


@cache
def tool():
    """A score of the town's position plus the land, which has no upper limit."""
    town, land = np.indices((len(TOWNS), 30)).reshape(2, -1)
    survey = pd.DataFrame({"Town": np.take(TOWNS, town), "Land": land / 2, "HHID": range(180)})
    survey["y"] = np.exp(1 + town + land / 2 + np.tile([0.01, -0.01], len(town) // 2))
    settings = {"Land": {"range": [-5, None]}, "Town": None}
    line = "log(y) ~ Town + Land + Land^2, method=ols"
    return fit(line, survey, welfare="y", id="HHID", indicators=settings).tool


def query(dialect, scorer=None, table=TABLE, **options):
    povspec.export_tool(scorer or tool(), "sql", "t.sql", dialect=dialect, table=table, **options)
    return Path("t.sql").read_text(encoding="utf-8")


def households(towns=TOWNS, lands=()):
    rows = [*((town, "2") for town in towns), *(("Thies", land) for land in lands)]
    return pd.DataFrame(rows, columns=["Town", "Land"]).assign(HHID=range(len(rows)))


def assert_scores(found, expected):
    assert found["score"].astype(float).tolist() == pytest.approx(expected, abs=0.02, nan_ok=True)


UNTIDY_TOWNS = {
    "Thiès": 3, "Thies": 4, "THIÈS": 3, "Thie\u0300s": 3, "\tThies\r\n": 4, "\xa0Thies\xa0": 4,
    "\ufeffThies\u200b": 4, "Thies   ": 4, "saint       louis": 5, "Saint\xa0Louis": 5,
    "Saint\n\tLouis\u3000": 5, "L\u2019Île": 6, "a\\b": 7, "100%": 8, "100 x": np.nan, "\t": np.nan,
}  # fmt: skip
UNTIDY_LANDS = {
    "\t3\r": 5, "\xa03": 5, "\u22121": 1, "3e0": 5, "+.5": 2.5, "1e-999": 2, "1e+001": 12,
    "1e999": np.nan, "-1e999": np.nan, "1e99999999999": np.nan, "9" * 400: np.nan, "inf": np.nan,
    "3 ha": np.nan, "0x10": np.nan, "1e": np.nan, "-": np.nan,
}  # fmt: skip


@pytest.mark.parametrize("dialect", ENGINES)
def test_untidy_cells(dialect):
    data = households(UNTIDY_TOWNS, UNTIDY_LANDS)
    expected = [*UNTIDY_TOWNS.values(), *UNTIDY_LANDS.values()]
    scored = tool().score(data, accept=["Town", "Land"])
    assert_scores(scored, expected)
    found = ENGINES[dialect](data, query(dialect))
    assert_scores(found, expected)
    assert found["reason"].isna().tolist() == scored["reason"].isna().tolist()


@pytest.mark.parametrize("dialect", ENGINES)
@pytest.mark.parametrize("case", [str, str.lower])
def test_columns_are_found_with_their_capitals_or_without(dialect, case):
    found = ENGINES[dialect](households().rename(columns=case), query(dialect))
    assert found["HHID"].tolist() == list(range(6))
    assert_scores(found, [3, 4, 5, 6, 7, 8])


def test_postgresql_reads_a_table_made_without_quotes_and_misses_no_absent_column():
    with postgresql_cursor() as cursor:
        cursor.execute("CREATE TEMPORARY TABLE Registry (HHID int, TOWN char(20), Land real)")
        cursor.execute('CREATE TEMPORARY VIEW "Registry" AS SELECT hhid, town FROM Registry')
        cursor.execute("INSERT INTO Registry VALUES (7, 'Thies', 1.5)")
        (row,) = cursor.execute(query("postgresql", table="pg_temp.Registry")).fetchall()
        assert row[:2] == (7, pytest.approx(3.5, abs=0.02))
        with pytest.raises(psycopg.Error, match="there is no column Land"):
            cursor.execute(query("postgresql", table='"Registry"'))


def test_postgresql_in_latin_1():
    name = f"povspec_{uuid.uuid4().hex}"
    assert query("postgresql").isascii()  # so psql's own encoding cannot matter
    with postgresql_cursor(autocommit=True) as cursor:
        cursor.execute(f"CREATE DATABASE {name} ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
        try:
            found = postgresql(households(["THIÈS\xa0", "L'Île"]), query("postgresql"), dbname=name)
        finally:
            cursor.execute(f"DROP DATABASE {name}")
    assert_scores(found, [3, 6])


@pytest.mark.parametrize("mode", ["", "ANSI,NO_BACKSLASH_ESCAPES,TRADITIONAL"])
@pytest.mark.parametrize("charset", ["latin1", "utf8mb4"])
def test_mariadb_in_any_mode_and_character_set(mode, charset):
    found = mariadb(households(), query("mysql"), mode, charset)
    assert_scores(found, [3, 4, 5, 6, 7, 8])


@pytest.mark.slow
def test_a_question_of_many_codes():
    """MariaDB and MySQL allow about sixty stages in a query."""
    village = np.repeat(np.arange(800), 12)
    noise = np.tile([0.01, -0.01], 4800)
    survey = pd.DataFrame({"village": village, "y": np.exp(1 + village % 7 + noise)})
    scorer = fit("log(y) ~ C(village), method=ols", survey, welfare="y").tool
    for dialect, run in ENGINES.items():
        found = run(pd.DataFrame({"village": [0, 400, 799, 800]}), query(dialect, scorer))
        assert_scores(found, [1, 2, 2, np.nan])

"""Tools that the first release saved, held to the scores that the first release gave."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import povspec

FOLDER = Path(__file__).with_name("format-1")
HOUSEHOLDS = FOLDER / "households.csv"
ADDITIVE = [
    "sum", "derived", "typed", "groups", "card", "index", "index-by-group", "medians", "means",
    "percentiles", "blinding",
]  # fmt: skip


def assert_as_released(scores, name):
    released = pd.read_csv(FOLDER / f"{name}.csv")
    assert list(scores) == list(released)
    if "poor" in scores:  # a household with a blank may now be decided, though it has no score
        scores = scores.assign(poor=scores["poor"].where(scores["score"].notna()))
    numbers = released.columns.drop("reason")
    np.testing.assert_allclose(scores[numbers].astype(float), released[numbers], 0, 1e-9)


@pytest.mark.parametrize("name", [*ADDITIVE, "boost"])
def test_it_gives_the_same_scores_and_again_once_saved_anew(name):
    assert_as_released(povspec.score(FOLDER / f"{name}.json", HOUSEHOLDS), name)
    povspec.load(FOLDER / f"{name}.json").save("again.json")
    assert_as_released(povspec.score("again.json", HOUSEHOLDS), name)


@pytest.mark.parametrize("name", ADDITIVE)
def test_its_export_gives_the_same_scores(name):
    povspec.export_tool(FOLDER / f"{name}.json", "sql", "tool.sql")
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(HOUSEHOLDS, dtype=str).to_sql("households", database)
        assert_as_released(pd.read_sql(Path("tool.sql").read_text(), database), name)


def test_it_gives_the_same_poverty_rate():
    columns = ["households", "unscored", "rate", "model_se", "bias"]
    rates = povspec.estimate(FOLDER / "sum.json", HOUSEHOLDS, census=True)
    released = pd.read_csv(FOLDER / "sum-estimate.csv")
    np.testing.assert_allclose(rates[columns], released[columns], 0, 1e-9)

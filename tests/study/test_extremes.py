"""The deepest expressions that are allowed, and weights at the ends of floating point."""

import pickle
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import povspec
from povspec import limits
from povspec.exhibits import Chart, Figure, Table
from povspec.language.expressions import parse
from support import DESIGN, country, exhibits, fit

LONGEST = limits.EXPRESSION_DEPTH - 1
# Each leaves a number from 0 to 1000 as it is.
SHAPES = {
    "sum": lambda x: x + " + 0" * LONGEST,
    "remainder": lambda x: x + " % 1000" * LONGEST,
    "brackets": lambda x: "abs(" * 39 + x + ")" * 39,
    "signs": lambda x: "-" * 100 + x,
}


def spec_of(shape, levels):
    names = ["hhsize", *(f"d{level}" for level in range(levels))]
    return {
        "derive": {name: SHAPES[shape](names[at]) for at, name in enumerate(names[1:])},
        "welfare": "consumption",
        "lines": {"poor": 1000},
        "models": {"m": f"poor ~ tv + {names[-1]}, method=ols"},
        "validate": {"folds": 0, "bootstrap": 0},
    }


@cache
def plain_scores():
    return povspec.run(spec_of("sum", 0), data=country(60)).score(country(60))["score"].to_numpy()


@pytest.mark.parametrize(
    ("shape", "levels"),
    [("remainder", 4), ("brackets", 49), ("signs", 10)],
)
@pytest.mark.slow
def test_deep_expressions_built_on_each_other_are_fitted_and_scored(shape, levels):
    spec = spec_of(shape, levels)
    tool = povspec.run(spec, data=country(60)).tool
    scores = povspec.score(tool, country(60), spec=spec)
    np.testing.assert_allclose(scores["score"], plain_scores())


@pytest.mark.parametrize("shape", ["sum", "signs"])
def test_the_longest_expression_is_exported(shape):
    povspec.export_tool(povspec.run(spec_of(shape, 1), data=country(60)).tool, "sql", "tool.sql")
    with closing(sqlite3.connect(":memory:")) as base:
        country(60).to_sql("households", base)
        rows = base.execute(Path("tool.sql").read_text())
        score = [column[0] for column in rows.description].index("score")
        np.testing.assert_allclose([row[score] for row in rows], plain_scores())


def test_the_longest_expression_can_be_sent_to_a_worker():
    tree = parse(SHAPES["remainder"]("x"))
    assert pickle.loads(pickle.dumps(tree)) == tree


def test_one_level_too_many_is_one_line():
    with pytest.raises(povspec.PovspecError, match=r"^.*each other past 50 levels$"):
        povspec.check(spec_of("brackets", limits.DERIVED_DEPTH), data=country(60))


def test_a_derived_column_is_reported_as_undefined_only_outside_a_choice():
    spec = spec_of("sum", 0) | {"models": {"m": "poor ~ tv + b, method=ols"}}
    for formula, reported in (("ifelse(earners > 0, a, 0)", False), ("a + 1", True)):
        derive = {"a": "hhsize / earners", "b": formula}
        shown = repr(povspec.check(spec | {"derive": derive}, data=country(60)))
        assert ("undefined" in shown) == reported


METHODS = ["ols", "lpm", "probit", "logit", "pmt", "quantile", "pca", "spca"]
METHODS += ["khm, k=2", "cluster, k=2", "boost"]


@cache
def numbers_reported(factor, count):
    """Every number in the report's tables and charts, and each tool's scores."""
    data = country(300).assign(weight=lambda d: d["weight"] * factor)
    data.to_csv("hh.csv", index=False)
    models = [f"poor ~ hhsize + tv + fan + fridge, method={method}" for method in METHODS]
    results = fit(
        models if count == "people" else models[:1], "hh.csv",
        **DESIGN, count=count, folds=2, bootstrap=20, by="urban",
    )  # fmt: skip
    numbers = [score for tool in results.tools.values() for score in tool.score(data)["score"]]
    for exhibit in exhibits(results):
        if isinstance(exhibit, Table):
            figures = [cell for row in exhibit.rows for cell in row if isinstance(cell, Figure)]
            numbers += [n for f in figures for n in (f.value, f.low, f.high, f.se)]
        elif isinstance(exhibit, Chart):
            numbers += [n for series in exhibit.series for n in series.y]
    return np.array(numbers, float)


@pytest.mark.parametrize("count", ["households", "people"])
@pytest.mark.parametrize("factor", [1e300, 1e-300])
@pytest.mark.slow
def test_rescaling_the_weights_changes_nothing(factor, count):
    np.testing.assert_allclose(
        numbers_reported(factor, count), numbers_reported(1, count), rtol=1e-7, atol=1e-9
    )

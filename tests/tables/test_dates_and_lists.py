"""Dates and select-multiple answers, in expressions and in the tools that use them."""

import datetime as dt

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx

import povspec
from povspec import PovspecError
from povspec.files.formats.memory import source_of
from povspec.tables.evaluation import Scope
from povspec.tables.table import read_whole
from support import fit, model, write

NAN = np.nan


def evaluate(expression, **columns):
    source = source_of(pd.DataFrame(columns))
    scope = Scope(read_whole(source, list(columns)), strict=True)
    return scope.numbers(source.names.expression(expression)).tolist()


@pytest.mark.parametrize(
    "visit",
    [
        ["2024-02-29", "2024-03-01T23:10:00.000+03:00", None, "2023-12-31"],
        ["29/02/2024", "1/3/2024 23:10", None, "31/12/2023"],
        ["29feb2024", "01-Mar-2024", None, "31dec2023"],
        ["02/29/2024", "03/01/2024", None, "12/31/2023"],
        [dt.date(2024, 2, 29), dt.date(2024, 3, 1), None, dt.date(2023, 12, 31)],
    ],
)
@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("visit >= 2024-03-01", [0, 1, NAN, 0]),
        ('visit <= "2024-03-01" and visit != 2023-12-31', [1, 1, NAN, 0]),
        ("visit - 2024-01-01 + 1", [60, 61, NAN, 0]),
        ("100 * year(visit) + month(visit)", [202402, 202403, NAN, 202312]),
    ],
)
def test_dates_are_dates(expression, expected, visit):
    assert evaluate(expression, visit=visit) == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("expression", "visit", "fault"),
    [
        ("year(visit)", ["01/03/2024", "02/03/2024"], "dates: dmy"),
        ("year(visit)", ["2024-03-01", "2024-02-30"], 'row 2, column visit: "2024-02-30" is not a'),
        ("year(visit)", [45352, 45353], "is not a date"),
        ("year(visit)", ["2024-03-01", "9999-12-31"], "an unknown date"),
        ("year(visit)", ["2024-01-03", "13/03/2024", "2024-12-03"], "day and month swapped"),
        ("has(visit, 3)", [134, 3], "one option or several"),
        ("visit > 23000", ["2024-03-01"], "23000 is not a date"),
        ("visit / 365", ["2024-03-01"], "visit is a date, and a number is needed"),
        ('visit > "01/03/2024"', ["2024-03-01"], "year first"),
    ],
)
def test_what_is_no_clear_date_or_list_is_a_fault(expression, visit, fault):
    with pytest.raises(PovspecError, match=fault):
        evaluate(expression, visit=visit)


@pytest.mark.parametrize(("order", "kept"), [("dmy", 30), ("mdy", 10)])
def test_the_spec_settles_the_order_of_day_and_month(order, kept):
    rows = ["01/03/2024,0,1", "02/03/2024,1,1", "03/04/2024,1,0", "01/01/2024,0,0"] * 10
    write("s.csv", "visit,tv,fan\n" + "\n".join(rows))
    data = {"path": "s.csv", "dates": order, "where": "visit >= 2024-03-01"}
    spec = {"data": data, "models": {"m": "~ tv + fan, method=pca"}}
    assert f"Households read {kept} " in " ".join(repr(povspec.check(spec)).split())


@pytest.mark.parametrize("terms", ["visit", "late + I(visit - 2024-01-01)", "weeks"])
def test_a_tool_from_stata_scores_dates_from_spss(terms):
    day = np.arange(120)
    visits = [dt.date(2024, 1, 1) + dt.timedelta(int(days)) for days in day]
    data = pd.DataFrame({"visit": visits, "y": np.exp(5 + day / 100)})
    pyreadstat.write_dta(data, "survey.dta")
    pyreadstat.write_sav(data[::-1], "registry.sav")
    derive = {"late": "visit >= 2024-03-01", "weeks": "(visit - 2024-01-01) / 7"}
    fit(f"log(y) ~ {terms}, method=ols", "survey.dta", derive=derive).tool.save("tool.json")
    assert povspec.score("tool.json", "registry.sav")["score"].tolist() == approx(
        5 + day[::-1] / 100
    )


@pytest.mark.parametrize(
    ("cells", "option"),
    [
        (["1 3", "13", None, "3"], "3"),
        (["1,3", "2,13", None, "3"], "3"),
        (["tv radio", "radio_set", None, "Radio"], '"radio"'),
        (["TV; Mobile phone", "Phone", None, "Mobile phone"], '"mobile phone"'),
        (["Phone, TV", "Mobile phone", None, "Phone"], '"phone"'),
        (["Radio Mobile phone", "Radio", None, "Mobile phone"], '"Mobile phone"'),
        (["tv/car", "tv+cell", None, "car"], '"car"'),
        (["tv fan", "tv, radio", None, "radio bike fan"], '"fan"'),
        (["tv, fan", "tv, radio", None, "radio tv;fan"], '"fan"'),
        (["Mobile phone/TV", "Radio", None, "TV"], '"TV"'),
        (["ABX", "AX", None, "B"], '"B"'),
    ],
)
def test_has_finds_one_option_in_a_list(cells, option):
    assert evaluate(f"has(x, {option})", x=cells) == approx([1, 0, NAN, 1], nan_ok=True)


def test_a_misspelt_option_is_a_fault():
    with pytest.raises(PovspecError, match='Did you mean "radio"'):
        evaluate('has(x, "radios")', x=["tv radio", "tv"])


def test_a_tool_scores_a_list_that_its_survey_never_had():
    lists = ["tv", "radio", "fan", "radio fan", "dk"] * 10
    worth = {"tv": 2, "radio": 1, "fan": 0, "radio fan": 1, "dk": 4}
    pd.DataFrame({"assets": lists, "y": np.exp([worth[each] for each in lists])}).to_csv("s.csv")
    line = 'log(y) ~ has(assets, "tv") + has(assets, "radio"), method=ols'
    results = fit(line, {"path": "s.csv", "missing": "dk"})
    assert model(results)["coefficients"]['has(assets, "tv")']["estimate"] == approx(2)
    results.tool.save("tool.json")
    registry = pd.DataFrame({"assets": ["fan radio tv", "dk"]})
    assert povspec.score("tool.json", registry)["score"].tolist() == approx([3, NAN], nan_ok=True)
    with pytest.raises(PovspecError, match="is a formula, which nobody can be asked"):
        povspec.export_tool("tool.json", "html", "form.html")
    worded = {'has(assets, "tv")': "A TV?", 'has(assets, "radio")': "A radio?"}
    tool = fit(line, {"path": "s.csv", "missing": "dk"}, indicators=worded).tool
    povspec.export_tool(tool, "html", "form.html")


def test_a_list_with_an_unknown_word_is_not_taken_for_a_no():
    data = pd.DataFrame({"assets": ["tv", "fridge", "tv fridge"] * 10, "y": [1, 2, 3] * 10})
    tool = fit('log(y) ~ has(assets, "fridge"), method=ols', data).tool
    scores = tool.score(pd.DataFrame({"assets": ["tv refrigerator", "1", "fridge car", "tv"]}))
    assert scores["score"].notna().tolist() == [False, False, True, True]
    assert "[tv refrigerator]" in scores["reason"][0]


def test_a_date_as_an_indicator_has_a_range_and_no_export():
    visits = [f"2024-03-{day:02}" for day in range(1, 31)]
    tool = fit("log(y) ~ visit, method=ols", {"visit": visits, "y": range(1, 31)}).tool
    scores = tool.score(pd.DataFrame({"visit": ["2024-03-09", "2204-03-09"]}))
    assert scores["score"].notna().tolist() == [True, False]
    with pytest.raises(PovspecError, match="visit is a date"):
        povspec.export_tool(tool, "xlsx", "tool.xlsx")

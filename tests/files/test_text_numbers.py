"""A column's decimal mark comes from its own cells in its own file, or from the spec."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from pytest import approx

import povspec
from support import fit, write


def fitted_values(data, name="x"):
    """The column as a fit reads it. Weights keep their ratios, and the least is given as 1."""
    weights = sorted(fit("tv ~ 1, method=lpm", data, weight=name).study.survey.weight)
    return [weight / weights[0] for weight in weights]


@pytest.fixture(scope="module")
def identity():
    """A tool whose score is x."""
    survey = pd.DataFrame({"x": [1.5, 2, 3, 4] * 3}).assign(y=lambda table: np.exp(table["x"]))
    return fit("log(y) ~ x, method=ols", survey, indicators={"x": {"range": [0, None]}}).tool


def table(cells, separator=";", latitude="-3.25011"):
    rows = [f'"{cell}"{separator}{i % 2}{separator}"{latitude}"\n' for i, cell in enumerate(cells)]
    return separator.join(["x", "tv", "latitude\n"]) + "".join(rows)


@pytest.mark.parametrize(
    ("separator", "cells", "values"),
    [
        (",", ["540", "1.180"], [1.18, 540]),
        (";", ["540.5", "1.180"], [1.18, 540.5]),
        (";", ["540,5", "1,180"], [1.18, 540.5]),
        (";", ["1.180", "2.540,5"], [1180, 2540.5]),
        ("\t", ["1.180", "1.200.000"], [1180, 1200000]),
        (",", ["1,180", "1,20,000"], [1180, 120000]),
        (";", ["\u0665\u0660\u066b\u0665", "\u09e7\u09e8", "\uff17"], [50.5, 12, 7]),
        (";", ["2", "1,2", "0,5"], [1.2, 2, 0.5]),
        (";", ["12,5", "45,25", "80"], [12.5, 45.25, 80]),
    ],
)
@pytest.mark.parametrize("latitude", ["-3.25011", "-3,25011"])
def test_what_a_column_proves(separator, cells, values, latitude):
    write("hh.csv", table(["1", *cells], separator, latitude))
    expected = sorted(value / min(1, *values) for value in [1, *values])
    assert fitted_values("hh.csv") == approx(expected)


@pytest.mark.parametrize("separator", ";\t")
@pytest.mark.parametrize("cell", ["1.180", "1,180"])
@pytest.mark.parametrize("latitude", ["-3.25011", "-3,25011"])
def test_another_column_settles_nothing(separator, cell, latitude):
    write("hh.csv", table(["540", cell, "1"], separator, latitude))
    with pytest.raises(povspec.PovspecError, match=f'row 3, column x: .*"{cell}".*decimal'):
        fitted_values("hh.csv")
    cured = {"path": "hh.csv", "decimal": "," if "." in cell else "."}
    assert fitted_values(cured, "x + latitude + 3.25011") == approx([1, 540, 1180])


def test_two_marks_in_one_column():
    write("hh.csv", table(["540.5", "7.25", "80,5"]))
    with pytest.raises(povspec.PovspecError, match='row 4, column x: "80,5" has a different'):
        fitted_values("hh.csv")


@pytest.mark.parametrize(
    ("second", "values"), [(["2,5", "7"], [2.5, 7]), (["1.500", "2.000,5"], [1500, 2000.5])]
)
@pytest.mark.parametrize("name", ["a", "c"])
def test_each_part_reads_as_it_does_alone(second, values, name, identity):
    write("parts/b.csv", table(["1", "500.5"], ","))
    write(f"parts/{name}.csv", table(second))
    expected = approx(sorted([1, 500.5, *values]))
    assert fitted_values("parts") == expected
    assert sorted(povspec.score(identity, "parts")["score"]) == expected


@pytest.mark.parametrize("name", ["a", "c"])
def test_one_part_settles_nothing_for_another(name, identity):
    write("parts/b.csv", table(["1", "500.5"], ","))
    write(f"parts/{name}.csv", table(["700", "1.500"]))
    with pytest.raises(povspec.PovspecError, match=rf"{name}\.csv, row 3, column x.*decimal"):
        fitted_values("parts")
    assert fitted_values({"path": "parts", "decimal": ","}) == approx([1, 500.5, 700, 1500])
    scores = povspec.score(identity, {"path": "parts", "decimal": ","})["score"]
    assert sorted(scores) == approx([1, 500.5, 700, 1500])
    assert povspec.score(identity, "parts")["score"].isna().sum() == 1


def test_stored_numbers_are_never_thousands():
    write("parts/a.csv", "tv;x\n0;1.000,5\n1;2.500\n")
    pd.DataFrame({"tv": [0, 1], "x": [1.125, 1]}).to_parquet("parts/b.parquet")
    assert fitted_values("parts") == approx([1, 1.125, 1000.5, 2500])


def save_lists(name, cells):
    if name.endswith(".csv"):
        return write(name, table(cells))
    with xlsxwriter.Workbook(name) as book:
        sheet = book.add_worksheet()
        for i, row in enumerate([["x", "tv"], *([cell, i % 2] for i, cell in enumerate(cells))]):
            sheet.write_row(i, 0, row)
    return name


@pytest.mark.parametrize("name", ["hh.csv", "hh.xlsx"])
def test_lists_of_answers_are_not_decimals(name):
    save_lists(name, ["1", "2", "1,2", "2,3"] * 3)
    with pytest.raises(povspec.PovspecError, match=r'"1,2" could be a list.*category.*decimal'):
        fit("tv ~ x, method=lpm", name)
    tool = fit("tv ~ x, method=lpm", name, indicators={"x": {"type": "category"}}).tool
    assert sorted(answer.code for answer in tool.by_name["x"].answers) == ["1", "1,2", "2", "2,3"]
    assert fitted_values({"path": name, "decimal": ","})[::3] == approx([1, 1.2, 2, 2.3])


def test_lists_beside_a_workbook_s_true_numbers():
    with pytest.raises(povspec.PovspecError, match='"1,2" could be a list'):
        fit("tv ~ x, method=lpm", save_lists("hh.xlsx", [1, 2, 3, "1,2", "1,3"] * 3))

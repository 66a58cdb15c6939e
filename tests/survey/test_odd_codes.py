"""Codes that hide among a number's values never pass for amounts."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx

import povspec
from povspec import PovspecError
from povspec.language.words import means_no_answer
from support import coefficients, fit, table, write

WATER = {996: "On premises", -4: "Not asked"}


def water_survey():
    """Log welfare is 7 - 0.01 a minute; 7.5 on the premises; and 6 where it was not asked."""
    minutes = np.tile([5, 10, 20, 30, 45, 60, 996, 996, -4, 15], 30).astype(float)
    logged = np.select([minutes == 996, minutes == -4], [7.5, 6], 7 - 0.01 * minutes)
    return pd.DataFrame({"id": np.arange(300), "minutes": minutes, "y": np.exp(logged)})


def as_sav(data, labels):
    pyreadstat.write_sav(data, "survey.sav", variable_value_labels=labels)
    return "survey.sav"


def checked(data, **spec):
    models = {"m": "~ ., method=pca"}
    return " ".join(repr(povspec.check({"models": models, **spec}, data=data)).split())


def test_a_labelled_code_among_amounts_is_an_answer_of_its_own():
    data = water_survey()
    results = fit("log(y) ~ minutes, method=ols", as_sav(data, {"minutes": WATER}))
    assert coefficients(results)["minutes"] == approx(-0.01)
    assert {"minutes[On premises]", "minutes[Not asked]"} < set(coefficients(results))
    results.tool.save("tool.json")
    assert povspec.score("tool.json", "survey.sav")["score"].tolist() == approx(np.log(data["y"]))
    typed = pd.DataFrame({"minutes": ["on premises", "-4", "50", "-3"]})
    scores = povspec.load("tool.json").score(typed)
    assert scores["score"].tolist() == approx([7.5, 6, 6.5, np.nan], nan_ok=True)
    assert table(results, "The indicators")[0][3].startswith("mean 26.4")  # 185 / 7


@pytest.mark.parametrize("options", ["ols", "pmt, card=true", "pca", "cluster, k=2", "probit"])
def test_every_method_and_its_query_keep_the_code_off_the_scale(options):
    data = water_survey().assign(tv=np.arange(300) % 3 == 0)
    data["y"] *= np.exp(np.random.default_rng(1).normal(0, 0.3, 300))
    line = f"poor ~ minutes + tv, method={options}"

    def tool_with(code):
        moved = data.replace({"minutes": {996: code}}).astype({"tv": int})
        file = as_sav(moved, {"minutes": {code: "On premises", -4: "Not asked"}})
        return fit(line, file, welfare="y", line=900, id="id").tool, moved

    (tool, moved), (other, moved_further) = tool_with(996), tool_with(99_996)
    scores = tool.score(moved)["score"]
    assert scores.tolist() == approx(other.score(moved_further)["score"].tolist())
    povspec.export_tool(tool, "sql", "tool.sql")
    with sqlite3.connect(":memory:") as connection:
        moved.to_sql("households", connection)
        in_sql = pd.read_sql(Path("tool.sql").read_text(encoding="utf-8"), connection)
    assert in_sql.sort_values("id")["score"].tolist() == approx(scores.tolist())


@pytest.mark.parametrize(
    "labels", [{0: "Under one", 98: "98 or more"}, {0: "Menos de un año", 98: "98 y más"}]
)
def test_top_and_bottom_codes_stay_numbers(labels):
    data = pd.DataFrame({"age": [0, 10, 20, 30, 40, 98] * 5, "tv": [0, 1] * 15})
    shown = checked(as_sav(data, {"age": labels}), indicators=["age", "tv"])
    assert "mean 33; least 0, greatest 98" in shown


def test_arithmetic_on_a_labelled_code_is_refused_and_its_cure_works():
    file = as_sav(water_survey().query("minutes > 0"), {"minutes": WATER})
    with pytest.raises(PovspecError, match=r'996 for "On premises", which is no amount'):
        checked(file, indicators=["far"], derive={"far": "minutes > 30"})
    cured = {"walk": "ifelse(minutes == 996, 0, minutes)", "far": "walk > 30"}
    assert "least 0, greatest 60" in checked(file, indicators=["walk", "far"], derive=cured)


AGES = list(range(18, 91))
AMOUNTS = [0, 120, 450.5, 3000, 80] * 10


@pytest.mark.parametrize(
    ("values", "code"),
    [(AGES, 999), (AMOUNTS, -9), ([0, 1] * 20, 9), ([1, 2] * 20, 8), (list(range(1, 13)), 99)],
)
def test_an_unlabelled_code_is_a_fault_whose_cures_work(values, code):
    data = pd.DataFrame({"x": [*values, code]})
    with pytest.raises(PovspecError, match=rf"row {len(data)}: x is {code}.*missing.*range"):
        checked(data, indicators=["x"])
    assert f"greatest {max(values)}" in checked(
        data, indicators={"x": {"missing": [code], "type": "number"}}
    )
    assert "No faults" in checked(data, indicators={"x": {"range": [-10, 5000]}})


@pytest.mark.parametrize(
    "values", [[*AGES, 98, 99], [-2, -1, 0, 1, 2] * 5, [*AMOUNTS, -9, -350], list(range(1, 1000))]
)
def test_values_that_only_look_like_codes_are_left_alone(values):
    assert "No faults" in checked(pd.DataFrame({"x": values}), indicators=["x"])


def test_a_code_in_a_roster_is_a_fault_whose_cures_work():
    ages = [*range(10, 70), 999]
    pd.DataFrame({"id": np.arange(61) % 20, "age": ages}).to_csv("people.csv", index=False)
    pd.DataFrame({"id": range(20)}).to_csv("homes.csv", index=False)

    def oldest(summary="max(age)", **keys):
        join = {"path": "people.csv", "key": "id", "columns": {"x": summary}, **keys}
        return checked({"path": "homes.csv", "join": [join]}, indicators={"x": {"range": [0, 999]}})

    with pytest.raises(PovspecError, match=r"people.csv, row 62: age is 999.*recode"):
        oldest()
    assert "greatest 69" in oldest(recode={"age": {999: None}})
    assert "greatest 999" in oldest(recode={"age": {999: 999}})
    assert "least 3, greatest 3" in oldest("count(age < 900) + 0 * count()")


def test_survey_solutions_blanks_are_missing():
    rows = ["3\tIron", "5\tTile", "-999999999\t##N/A##", "4\tIron"] * 10
    write("export.tab", "rooms\troof\n" + "\n".join(rows))
    results = fit("~ rooms + roof, method=pca", "export.tab", indicators={"rooms": {"sign": "+"}})
    rooms, roof = table(results, "The indicators")
    assert rooms[3].startswith("mean 4;")
    assert (rooms[4], roof[3], roof[4]) == (25, "Iron, Tile", 25)


@pytest.mark.parametrize(
    "label",
    ["No sabe leer ni escribir", "Does not know how to read", "Ne sait pas lire", "Não sabe ler"],
)
def test_not_knowing_how_to_read_is_an_answer(label):
    assert not means_no_answer(label)


@pytest.mark.parametrize(
    "label", ["No sabe", "No sabe/No responde", "Não sabe", "Don't know how many", "[Refusé]"]
)
def test_not_knowing_the_answer_is_none(label):
    assert means_no_answer(label)


def test_check_says_when_a_mean_counts_people():
    data = pd.DataFrame({"size": [1, 3] * 10, "rooms": [1, 2, 3, 6] * 5})
    shown = checked(data, indicators=["rooms"], survey={"size": "size", "count": "people"})
    assert "mean 3.5; least 1, greatest 6" in shown  # (1 + 6 + 3 + 18) / 8
    assert "Means count people" in shown


def test_codes_that_are_equal_as_numbers_stay_apart():
    rows = ["1.1,100", "1.10,300", "1.2,200"] * 10
    write("survey.csv", "code,y\n" + "\n".join(rows))
    results = fit(
        "log(y) ~ code, method=ols", "survey.csv", indicators={"code": {"type": "category"}}
    )
    assert coefficients(results)["code[1.10]"] == approx(np.log(3))
    scores = results.tool.score(pd.DataFrame({"code": ["1.10", "1.20"]}))
    assert scores["score"].tolist() == approx(np.log([300, 200]))
    as_term = fit("log(y) ~ C(code), method=ols", "survey.csv").tool
    assert as_term.score(pd.DataFrame({"code": ["1.10"]}))["score"][0] == approx(np.log(300))
    with pytest.raises(PovspecError, match="takes for one number"):
        povspec.export_tool(results.tool, "sql", "tool.sql")


@pytest.mark.parametrize(
    "spec", [{"indicators": {"tv": {"yes": 1}}}, {"derive": {"x": "tv == 1"}, "indicators": ["x"]}]
)
def test_a_nine_is_not_taken_for_no(spec):
    pd.DataFrame({"tv": [1, 2] * 20 + [9]}).to_csv("s.csv")
    with pytest.raises(PovspecError, match=r"row 42: tv is 9.*recode: \{tv: \{9: null.*missing"):
        checked("s.csv", **spec)
    for cure in ({"recode": {"tv": {9: None}}}, {"missing": 9}):
        assert " 2.4 " in checked({"path": "s.csv", **cure}, **spec)  # percent missing: 1 of 41


def test_a_code_among_weights_is_a_fault():
    data = pd.DataFrame({"tv": [0, 1] * 20, "w": [*range(100, 139), 999_999]})
    with pytest.raises(PovspecError, match="w is 999999"):
        checked(data, indicators=["tv"], survey={"weight": "w"})


def test_zero_labelled_none_is_a_number():
    file = as_sav(pd.DataFrame({"years": [0, 6, 9, 12, 16] * 5}), {"years": {0: "None"}})
    assert "mean 8.6; least 0" in checked(file, indicators=["years"])


def test_a_registrys_codes_among_amounts_are_read_by_their_labels():
    tool = fit("log(y) ~ minutes, method=ols", as_sav(water_survey(), {"minutes": WATER})).tool
    registry = pd.DataFrame({"minutes": [10, 20, 30, 25, 96]})
    file = as_sav(registry, {"minutes": {25: "On premises", 96: "Delivered"}})
    scores = povspec.score(tool, file)["score"].tolist()
    assert scores == approx([6.9, 6.8, 6.7, 7.5, np.nan], nan_ok=True)


def test_a_code_that_ifelse_has_replaced_is_no_answer_of_the_result():
    file = as_sav(water_survey().query("minutes > 0"), {"minutes": {996: "On premises"}})
    derive = {"walk": "ifelse(minutes == 996, 0, minutes)"}
    tool = fit(
        "poor ~ walk, method=pmt, card=true", file, derive=derive, welfare="y", line=900
    ).tool
    assert not tool.by_name["walk"].own_answers

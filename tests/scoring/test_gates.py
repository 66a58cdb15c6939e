"""The gate for one household, and the gate for a file."""

import json
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx

import povspec
from povspec import PovspecError
from povspec.errors import RepeatedIdsWarning
from support import fit, write

ASSETS = ["tv", "fridge", "fan", "radio", "bed"]
TERMS = "hhsize + children + age + land + C(roof) + " + " + ".join(ASSETS)
ONE = {"hhsize": 5, "children": 2, "age": 40, "land": 1.5, "roof": 2} | dict.fromkeys(ASSETS, 1)


def households(size, seed):
    """Sizes 1 to 12, ages 18 to 90, 0 to 8 hectares, roofs 1 to 4, and 1 for yes and 2 for no."""
    rng = np.random.default_rng(seed)
    wealth = rng.normal(size=size)

    def noisy():
        return wealth + rng.normal(size=size)

    data = pd.DataFrame(
        {
            "hhid": np.arange(size),
            "hhsize": np.clip(np.round(5 - 1.5 * noisy()), 1, 12),
            "age": rng.integers(18, 91, size),
            "land": np.clip(np.exp(0.7 * noisy()) - 0.3, 0, 8).round(2),
            "roof": 1 + np.searchsorted([-1, 0.3, 1.8], noisy()),
            **{name: 2 - (noisy() > at / 2 - 1) for at, name in enumerate(ASSETS)},
        }
    )
    children = np.floor(data["hhsize"] * rng.random(size))
    return data.assign(
        children=children, y=1000 * np.exp(0.3 + 0.5 * wealth + rng.random(size) / 2)
    )


def fitted(survey=None, terms=TERMS, **keywords):
    survey = households(2000, 1) if survey is None else survey
    line = f"poor ~ {terms}, method=ols"
    return fit(line, survey, welfare="y", line=1300, id="hhid", **keywords).tool


@cache
def tool():
    return fitted()


def registry():
    return households(1500, 2)


def reason_for(tool, **change):
    """The reason for one changed household, whose neighbours are scored."""
    scored = tool.score(pd.DataFrame([ONE, ONE | change, ONE]))
    assert scored["score"][[0, 2]].notna().all()
    reason = scored["reason"].fillna("")[1]
    assert np.isnan(scored["score"][1]) == (bool(reason) and "pooled" not in reason)
    return reason


SIZES, AGES = "whole numbers from 1 to 30", "numbers from 0 to 140"
LAND = "numbers from -10 to 100 except codes such as -9"  # long-tailed: 8 + 9 x 8, rounded up


@pytest.mark.parametrize(
    ("name", "value", "allowed"),
    [
        *(("hhsize", size, SIZES) for size in (400, 55, 2.5, 0, -1)),
        *(("age", age, AGES) for age in (999, 1985, -9)),
        *(("land", land, LAND) for land in (-9, -1, 5900)),
    ],
)
def test_an_impossible_number_is_refused_with_what_is_allowed(name, value, allowed):
    reason = reason_for(fitted(size="hhsize"), **{name: value})
    assert reason == f'{name}: impossible answer "{value}" (allowed: {allowed})'


@pytest.mark.parametrize("change", [{"hhsize": 15}, {"land": 11}, {"age": 104}, {"land": -0.5}])
def test_a_number_beyond_the_surveys_may_be_possible(change):
    assert reason_for(tool(), **change) == ""


def test_a_long_tailed_amount_has_far_more_room_and_its_limit_is_nobodys_own():
    survey = households(2000, 1).assign(land=lambda d: (d["y"] / 200).round(2) ** 3)
    survey.loc[:3, "land"] = [987_654.32, 900_000, 800_000, 700_000]
    largest = survey["land"].max()
    saved = json.loads(Path(save(fitted(survey))).read_text())
    assert "987654" not in json.dumps(saved)
    high = next(q for q in saved["questions"] if q["name"] == "land")["allowed"]["high"]
    assert high == 10_000_000 > 10 * largest


def save(tool, name="tool.json"):
    tool.save(name)
    return name


def test_range_overrides_the_default():
    own = fitted(indicators={"hhsize": {"range": [1, 500]}, "land": {"range": [0, None]}})
    assert reason_for(own, hhsize=400) == ""
    assert reason_for(own, land=999) == reason_for(own, land=5900) == ""
    assert "(allowed: numbers from 0)" in reason_for(own, land=-0.5)
    with pytest.raises(PovspecError, match=r"hhsize is 1\d?, and its range allows .* 2 to 9"):
        fitted(indicators={"hhsize": {"range": [2, 9]}})


def test_valid_checks_one_answer_against_others():
    said = {"children": {"valid": "children < hhsize"}}
    expected = 'children: impossible answer "11" (the rule is children < hhsize)'
    assert reason_for(fitted(indicators=said), children=11) == expected
    assert reason_for(fitted(terms="children + tv", indicators=said), children=11) == expected
    assert reason_for(tool(), children=11) == ""
    with pytest.raises(PovspecError, match="the survey itself breaks the rule"):
        fitted(indicators={"children": {"valid": "children < hhsize - 1"}})


def test_two_values_allow_no_third_unless_declared_a_number():
    assert reason_for(tool(), tv=0) == 'tv: unknown answer "0" (allowed: 1 or 2)'
    assert reason_for(tool(), tv=1.5)
    assert reason_for(fitted(indicators={"tv": {"type": "number"}}), tv=0) == ""


def test_yes_cannot_list_every_answer():
    with pytest.raises(PovspecError, match="nobody says no"):
        fitted(indicators={"tv": {"yes": [1, 2]}})


def test_t_beside_y_is_never_yes():
    owns = households(2000, 1).assign(tv=lambda d: d["tv"].map({1: "Y", 2: "T"}))
    with pytest.raises(PovspecError, match="which of T, Y means yes"):
        fitted(owns, indicators={"tv": {"type": "binary"}})
    expected = tool().score(registry()[:8])["score"].tolist()
    typed = registry()[:8].assign(tv=lambda d: d["tv"].map({1: "Y", 2: "T"}))
    assert set(typed["tv"]) == {"Y", "T"}
    assert fitted(owns).score(typed)["score"].tolist() == approx(expected)
    in_words = fitted(owns.assign(tv=owns["tv"].map({"Y": "yes", "T": "no"})))
    assert in_words.score(typed)["score"].isna().tolist() == (typed["tv"] == "T").tolist()


ROOMS = {1: "0", 2: "1", 3: "2", 4: "3 or more"}


def rooms_tool():
    """The score is the code."""
    survey = pd.DataFrame({"rooms": [1, 2, 3, 4] * 3}).assign(y=lambda d: np.exp(d["rooms"]))
    pyreadstat.write_dta(survey, "hh.dta", variable_value_labels={"rooms": ROOMS})
    return fit("log(y) ~ rooms, method=ols", "hh.dta").tool


@pytest.mark.parametrize(
    ("cells", "scores"),
    [(["2", "0"], [3, 1]), (["2", "3 or more"], [3, 4]), (["2", "4"], [2, 4]), (["2", "1"], None),
     (["2", "0", "4"], None)],
)  # fmt: skip
def test_a_column_holds_labels_or_codes_and_not_both(cells, scores):
    own, data = rooms_tool(), pd.DataFrame({"rooms": cells})
    povspec.export_tool(own, "sql", "t.sql")
    with closing(sqlite3.connect(":memory:")) as base:
        data.to_sql("households", base)
        by_sql = pd.read_sql(Path("t.sql").read_text(), base)
    if scores:
        assert own.score(data)["score"].tolist() == approx(scores)
        assert by_sql["score"].tolist() == approx(scores)
    else:
        with pytest.raises(PovspecError, match="--labels rooms or --codes rooms"):
            own.score(data)
        assert "labels or codes" in by_sql["reason"][0]
        assert own.score(data[:1], labels="rooms")["score"][0] == approx(3)
        assert own.score(data[:1], codes="rooms")["score"][0] == approx(2)


def test_a_quoted_number_in_a_spec_is_not_taken_for_another_answers_code():
    rooms_tool()
    with pytest.raises(PovspecError, match='"2" is the label of code 3'):
        fit("log(y) ~ two, method=ols", "hh.dta", derive={"two": 'rooms == "2"'})


def swapped(data, names):
    return data.assign(**{name: 3 - data[name] for name in names})


MISCODED = {
    "square metres": (lambda d: d.assign(land=d["land"] * 10_000), "land", "unknown or impossible"),
    "1 and 0": (lambda d: d.assign(tv=2 - d["tv"]), "tv", "unknown or impossible"),
    "codes plus one": (lambda d: d.assign(roof=d["roof"] + 1), "roof", "unknown or impossible"),
    "year of birth": (lambda d: d.assign(age=2026 - d["age"]), "age", "unknown or impossible"),
    "all blank": (lambda d: d.assign(roof=np.nan), "roof", "are blank"),
    "all #REF!": (lambda d: d.assign(roof="#REF!"), "roof", "1,500 of 1,500 answers"),
    **{name: (lambda d, n=name: swapped(d, [n]), name, "has reversed") for name in ASSETS},
    "all swapped": (lambda d: swapped(d, ASSETS), ",".join(ASSETS), "codes are swapped"),
    "roofs reversed": (lambda d: d.assign(roof=5 - d["roof"]), "roof", "has reversed"),
}


@cache
def tool_with_one_blank_roof():
    survey = households(2000, 1).astype({"roof": float})
    survey.loc[0, "roof"] = np.nan
    return fitted(
        survey, TERMS.replace("C(roof)", "roof"), indicators={"roof": {"type": "category"}}
    )


@pytest.mark.parametrize("case", MISCODED)
@pytest.mark.parametrize("command", ["score", "estimate"])
def test_a_miscoded_column_stops_the_run_until_it_is_accepted(case, command, cli):
    change, column, cause = MISCODED[case]
    change(registry()).to_csv("new.csv", index=False)
    arguments = (command, save(tool_with_one_blank_roof()), "new.csv", "-o", "out.csv")
    said = cli(*arguments, status=2)
    assert cause in said
    assert "Survey File" in said
    assert said.count("miscoded") == 1
    assert f"--accept {column}" in said
    assert sorted(path.name for path in Path().iterdir()) == ["new.csv", "tool.json"]
    if command == "score":
        cli(*arguments, "--accept", column)
        assert len(pd.read_csv("out.csv")) == 1500


def test_shifted_codes_are_seen_in_a_poor_registry_that_has_few_of_the_best_answer():
    poor = registry().nsmallest(600, "y")
    assert 0 < (poor["roof"] == 4).sum() < 10
    with pytest.raises(PovspecError, match="moved up or down by one"):
        tool_with_one_blank_roof().score(poor.assign(roof=poor["roof"] + 1))


@pytest.mark.parametrize("rows", [1, 7, 150, 600])
@pytest.mark.parametrize("by", ["y", "score"])
def test_a_registry_may_be_far_poorer_than_the_country_and_very_short(rows, by):
    everyone = households(6000, 3)
    poorest = everyone.assign(score=tool().score(everyone)["score"]).nsmallest(rows, by)
    assert tool().score(poorest)["score"].notna().all()


def test_every_run_ends_with_counts_by_question_and_what_differs_most(cli):
    data = registry().astype({"roof": float})
    data.loc[:2, "roof"], data.loc[10:11, "hhsize"], data.loc[20, "age"] = np.nan, 400, 999
    data.loc[100:1200, "age"] = 85
    data.to_csv("new.csv", index=False)
    for command in ("score", "estimate"):
        said = cli(command, save(tool_with_one_blank_roof()), "new.csv", "-o", "out.csv")
        assert "Blank answers: roof 3. Refused answers: hhsize 2; age 1." in said
        assert "differ most from the survey's: age (" in said


def test_repeated_ids_are_reported_and_stop_a_quota(cli):
    data = pd.DataFrame([ONE | {"hhid": name} for name in "AABC"])
    data.to_csv("new.csv", index=False)
    arguments = ("score", save(tool()), "new.csv", "-o", "out.csv")
    assert "1 id is repeated, on 2 rows: A" in cli(*arguments, "--quota", 0.5, status=2)
    assert not Path("out.csv").exists()
    assert "1 id is repeated, on 2 rows: A" in cli(*arguments)
    assert "1 id is repeated" in cli("estimate", "tool.json", "new.csv")
    for score in (tool().score, lambda frame: povspec.score(tool(), frame)):
        with pytest.warns(RepeatedIdsWarning):
            score(data)


def test_scoring_through_a_spec_gives_the_faults_of_check(cli):
    registry().assign(extra=1).to_csv("new.csv", index=False)
    write(
        "s.yaml", "data: new.csv\nderive: {hhsize: hhsize + extra}\nmodels: {m: '~ tv, method=pca'}"
    )
    fault = cli("score", save(tool()), "--spec", "s.yaml", "-o", "out.csv", status=2)
    assert "cannot redefine it" in fault
    assert fault in cli("check", "s.yaml", status=2)


def test_the_cure_for_other_units_works(cli):
    data = registry()
    data.assign(m2=data["land"] * 10_000).drop(columns="land").to_csv("new.csv", index=False)
    write("s.yaml", "data: new.csv\nderive: {land: m2 / 10000}")
    cli("score", save(tool()), "--spec", "s.yaml", "-o", "out.csv")
    assert pd.read_csv("out.csv")["score"].tolist() == approx(tool().score(data)["score"].tolist())


def _places(document, path=()):
    """The path to every key of every object."""
    items = enumerate(document) if isinstance(document, list) else document.items()
    for key, value in items:
        if isinstance(document, dict) and path[:1] != ("provenance",):
            yield (*path, key)
        if isinstance(value, dict | list):
            yield from _places(value, (*path, key))


def test_a_tool_with_any_key_deleted_is_refused():
    text = Path(save(fitted(terms="hhsize + C(roof) + tv"))).read_text()
    places = list(_places(json.loads(text)))
    assert ("rule", "sums", 0, "effects", 0, "weight") in places
    for *parents, key in places:
        part = document = json.loads(text)
        for step in parents:
            part = part[step]
        del part[key]
        with pytest.raises(PovspecError, match=r"damaged|not a povspec tool"):
            povspec.load(write("tool.json", json.dumps(document)))

"""Answers that fit a question's range, and are wrong all the same."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from povspec import PovspecError
from support import fit, write

TERMS = "area + school + members + children + age + fridges + cars + job + wall + rural"
ONE = {"area": 50, "school": 6, "members": 4, "children": 1, "age": 40, "fridges": 1, "cars": 0}
ONE |= {"job": "farm", "wall": "mud", "rural": 1}


def households(size, seed):
    """Areas of 5 to 900, 0 to 17 years of school, 1 to 12 members, and ages 18 to 90."""
    rng = np.random.default_rng(seed)
    wealth = rng.normal(size=size)

    def noisy():
        return wealth + rng.normal(size=size)

    members = np.clip(np.round(4 - noisy()), 1, 12)
    data = pd.DataFrame(
        {
            "area": np.clip(np.round(40 * np.exp(0.6 * noisy())), 5, 900),
            "school": np.clip(np.round(9 + 3 * noisy()), 0, 17),
            "members": members,
            "children": np.floor(members * rng.random(size)),
            "age": rng.integers(18, 91, size).astype(float),
            "fridges": np.searchsorted([0, 2, 3], noisy()),
            "cars": np.searchsorted([1, 2, 3], noisy()),
            "job": np.where(noisy() > 0, "office", "farm"),
            "wall": np.where(noisy() > 0, "brick", "mud"),
            "rural": (noisy() < 0).astype(int),
        }
    )
    return data.assign(y=1000 * np.exp(0.5 * wealth + rng.random(size) / 2))


def survey():
    """It has rare jobs and walls, three blanks for school, and one area of 900."""
    data = households(3000, 1)
    data.loc[:5, "job"] = [f"job {letter}" for letter in "abcdef"]
    data.loc[6:11, "wall"] = [f"wall {letter}" for letter in "abcdef"]
    data.loc[12:14, "school"] = np.nan
    data.loc[15, "area"] = 900
    return data


def fitted(data=None, terms=TERMS, **keywords):
    data = survey() if data is None else data
    return fit(f"poor ~ {terms}, method=ols", data, welfare="y", line=1000, **keywords).tool


@cache
def tool():
    return fitted()


def registry():
    return households(2000, 2)


def outcome(own, **change):
    """Whether one changed household is scored, and the reason. The SQL export must agree."""
    data = pd.DataFrame([ONE | change])
    scored = own.score(data)
    povspec.export_tool(own, "sql", "t.sql")
    with closing(sqlite3.connect(":memory:")) as base:
        data.to_sql("households", base)
        by_sql = pd.read_sql(Path("t.sql").read_text(), base)
    reason, is_scored = scored["reason"].fillna("")[0], scored["score"].notna()[0]
    assert (by_sql["reason"].fillna("")[0], by_sql["score"].notna()[0]) == (reason, is_scored)
    return is_scored, reason


def every(step, value):
    return lambda column: column.mask(column.index % step == 0, value)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("area", lambda area: (area * 10.76).round(), "answers are above"),
        ("area", lambda area: area / 100, "answers are below"),
        ("area", lambda area: -area - 100, "2,000 of 2,000 answers are below"),
        ("school", lambda years: years // 5, "no answer is above 3"),
        ("children", lambda column: column * 0, "every answer is 0"),
        ("school", lambda column: column * 0, "every answer is 0"),
        ("members", lambda column: column * 0 + 1, "every answer is 1"),
        ("cars", lambda column: column * 0, "every answer is 0"),
        ("fridges", every(5, 9), "20% of the answers are 9, which the survey never"),
        ("age", every(5, 99), "20% of the answers are 99,"),
        ("members", every(5, 0), "20% of the answers are 0,"),
        ("age", every(5, 53.7), "20% of the answers are 53.7,"),
        ("area", every(5, 999), "400 of 2,000 answers .20%. are unknown or impossible"),
        ("school", every(25, np.nan), "80 of 2,000 answers .4%. are blank"),
    ],
)
def test_a_column_of_possible_answers_may_be_miscoded(name, change, cause):
    data = registry()
    data[name] = change(data[name])
    tool().save("tool.json")
    with pytest.raises(PovspecError, match=f"column {name} looks miscoded.*{cause}"):
        povspec.score("tool.json", data)
    assert len(tool().score(data, accept=name)) == 2000


@pytest.mark.parametrize(
    "kept", ["rural == 1", "job == 'farm'", "age >= 65", "y < 800", "y < 800 and cars == 0"]
)
def test_a_true_group_passes(kept):
    data = households(6000, 3).query(kept)
    assert len(data) > 200
    assert tool().score(data)["score"].notna().all()


def test_a_short_file_may_share_values_but_not_codes():
    village = registry()[:60]
    assert tool().score(village.assign(age=every(2, 53.7)(village["age"])))["score"].notna().all()
    with pytest.raises(PovspecError, match="50% of the answers are 99"):
        tool().score(village.assign(age=every(2, 99)(village["age"])))
    assert tool().score(registry()[:150].assign(children=0))["score"].notna().all()


@pytest.mark.parametrize("code", [997, 998, 999])
def test_a_positive_code_above_the_surveys_values_is_refused(code):
    is_scored, reason = outcome(tool(), area=code)
    assert not is_scored
    assert reason.startswith(f'area: impossible answer "{code}"')
    assert reason.endswith("except codes such as -9 and 999)")
    assert outcome(tool(), area=1000) == outcome(tool(), age=99) == (True, "")


@pytest.mark.parametrize(
    ("largest", "first"), [([1200], 9997), ([950, 998], 9997), ([950, 998, 998, 998], 999)]
)
def test_the_codes_refused_reveal_no_households_value(largest, first):
    data = survey()
    data.loc[: len(largest) - 1, "area"] = largest
    assert fitted(data).by_name["area"].allowed.positive_codes_from == first


def test_a_tool_keeps_no_value_that_only_two_households_gave():
    data = survey()[:200]
    data.loc[:1, "area"] = 8765.25
    fitted(data).save("tool.json")
    assert "8765.2" not in Path("tool.json").read_text()


def test_a_bare_code_among_words_is_refused_and_several_pooled_answers_are_told():
    refusal = 'wall: unknown answer "-9" (allowed: brick, mud)'
    assert outcome(tool(), wall=-9) == (False, refusal)
    pooled = "job: a rare or unknown answer, scored with the pooled effect"
    assert outcome(tool(), job="poet") == (True, pooled)
    both = outcome(tool(), job="poet", wall="tin")
    assert both == (True, f"{pooled}, as is at least one other answer")


@pytest.mark.parametrize(
    ("said", "is_scored"),
    [
        ({"range": [1, 20]}, False),
        ({"range": [1, None]}, False),
        ({"range": [0.5, 20]}, True),
        ({"range": [1, 20], "type": "number"}, True),
    ],
)
def test_a_small_count_stays_whole_under_a_range(said, is_scored):
    assert outcome(fitted(indicators={"members": said}), members=2.5)[0] == is_scored


def test_an_undefined_derived_question_is_explained():
    own = fitted(terms="share + rural", derive={"share": "children / members"})
    is_scored, reason = outcome(own, members=0)
    assert not is_scored
    assert reason.startswith("share: cannot be worked out from children, members (a blank, a div")


def test_a_column_that_the_tool_uses_is_never_suggested():
    names = {"fridges": "d_fuel_wood", "cars": "d_floor_wood"}
    own = fitted(survey().rename(columns=names), "d_fuel_wood + d_floor_wood")
    with pytest.raises(PovspecError, match="no column d_fuel_wood, which the tool needs"):
        own.score(pd.DataFrame({"d_floor_wood": [1]}))


def test_the_printed_cure_works(cli):
    tool().save("tool.json")
    in_feet = registry().assign(area=lambda data: data["area"] * 10.76)
    in_feet.to_csv("new.csv", index=False)
    said = cli("score", "tool.json", "new.csv", "-o", "out.csv", status=2)
    assert "rename the column there, and work area out under derive" in said
    in_feet.rename(columns={"area": "feet"}).to_csv("new.csv", index=False)
    write("s.yaml", "data: new.csv\nderive: {area: feet / 10.76}")
    cli("score", "tool.json", "--spec", "s.yaml", "-o", "out.csv")
    expected = tool().score(registry())["score"].tolist()
    assert pd.read_csv("out.csv")["score"].tolist() == approx(expected)


@pytest.mark.parametrize("key", ["school", "SCHOOL, absent", "sch*"])
def test_a_scoring_spec_declares_missing_codes(key):
    spec = {"indicators": {key: {"missing": [99]}}}
    scored = povspec.score(tool(), pd.DataFrame([ONE | {"school": 99}]), spec=spec)
    blank = tool().score(pd.DataFrame([ONE | {"school": np.nan}]))
    assert scored["score"].notna().all()
    assert scored["score"][0] == approx(blank["score"][0])


def test_a_weak_relation_is_tested_only_in_a_file_long_enough_to_show_a_swap():
    def cells(agreeing, differing):
        pairs = [(0, 0), (1, 1)] * agreeing + [(0, 1), (1, 0)] * differing
        data = pd.DataFrame(pairs, columns=["tv", "fan"])
        return data.assign(y=700 + 250 * (data["tv"] + data["fan"]) + data.index % 7)

    own = fitted(cells(585, 415), "tv + fan")  # a correlation of (585 - 415) / 1,000 = 0.17
    assert len(own.score(cells(42, 78))) == 240  # -0.3, but 0.17 x sqrt(240) is under 3
    with pytest.raises(PovspecError, match="A special group, such as one occupation, can truly"):
        own.score(cells(415, 585))

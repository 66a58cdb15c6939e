"""Nothing in a report or a tool rests on fewer than three households."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from support import coefficients, fit, model

WIDOW = "A widow of a named man"  # first in order, so she would be the reference
SETTINGS = {"welfare": "y", "line": 1000}


def survey(rare=1):
    """Log welfare over the line is about -0.5 for 60 farmers and 0.5 for 30 traders."""
    jobs = ["Farmer"] * 60 + ["Trader"] * 30
    logs = np.repeat([-0.5, 0.5], [60, 30]) + np.tile([-0.6, 0, 0.6], 30)
    data = pd.DataFrame({"job": jobs + [WIDOW] * rare, "y": 1000 * np.exp([*logs, *[3] * rare])})
    return data.assign(tv=1 * (data["y"] > 700), fan=np.arange(len(data)) % 2)


def contents(folder):
    for path in filter(Path.is_file, Path(folder).rglob("*")):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                yield from map(archive.read, archive.namelist())
        else:
            yield path.read_bytes()


@pytest.mark.parametrize("rare", [1, 2])
@pytest.mark.slow
def test_a_rare_answers_text_is_in_no_file(rare):
    methods = ["ols", "probit", "pmt, card=true", "pca", "cluster", "ols, by=job"]
    lines = [f"poor ~ job + tv + fan, method={method}" for method in methods]
    options = {"by": "job", "out": "out", "formats": "html,latex,xlsx"}
    results = fit(lines, survey(rare), **SETTINGS, **options)
    for to, suffix in {"card": "html", "xlsx": "xlsx", "xlsform": "xlsx", "sql": "sql"}.items():
        povspec.export_tool(results.tools["ols"], to, f"out/{to}.{suffix}")
    files = [content.lower() for content in contents("out")]
    assert sum(b"trader" in content for content in files) > 15
    assert not [content for content in files if b"widow" in content]


@pytest.mark.parametrize("labelled", [False, True])
def test_a_rare_answer_takes_the_questions_average_effect(labelled):
    said = {"job": {"labels": {WIDOW: WIDOW}}} if labelled else None
    results = fit("poor ~ job, method=ols", survey(), **SETTINGS, indicators=said)
    # She is fitted at the mean, so she lifts every score alike, by a 91st of her distance from it.
    mean, lift = -1 / 6, (3 + 1 / 6) / 91
    assert coefficients(results) == approx({"Intercept": -0.5 + lift, "job[Trader]": 1})
    scored = results.score(pd.DataFrame({"job": [WIDOW, "Fisher"]}))
    assert scored["score"][0] == approx(mean + lift)
    if labelled:
        assert scored["reason"].fillna("").str.contains("unknown answer").tolist() == [False, True]
        assert np.isnan(scored["score"][1])
    else:
        assert scored["score"][1] == scored["score"][0]
        assert set(scored["reason"]) == {
            "job: a rare or unknown answer, scored with the pooled effect"
        }


def test_three_households_have_an_effect_of_their_own():
    found = coefficients(fit("poor ~ job, method=ols", survey(3), **SETTINGS))
    assert found == approx({"Intercept": 3, "job[Farmer]": -3.5, "job[Trader]": -2.5})


def test_many_rare_answers_are_pooled_and_the_summary_counts_them(cli):
    data = survey(12)
    data.loc[90:, "job"] = [f"Craft {number}" for number in range(12)]
    results = fit("poor ~ job, method=ols", data, **SETTINGS)
    assert coefficients(results)["job[rare answers]"] == approx(3.5)
    results.tool.save("tool.json")
    data.to_csv("new.csv", index=False)
    said = cli("score", "tool.json", "new.csv", "-o", "out.csv")
    assert "Scored 102 of 102" in said
    assert "given the pooled effect: job 12" in said


@pytest.mark.parametrize(
    "terms", ["fan + boat", "fan + others", "fan + herd", "fan + nearly_fan", "job * odd"]
)
def test_no_column_or_pair_of_columns_gives_away_one_households_welfare(terms):
    """However rich the first household is, its own score moves by a small share of that."""
    data, first = survey(0), np.arange(90) == 0
    data = data.assign(boat=1 * first, others=1 - first, herd=23 * first)
    data = data.assign(nearly_fan=data["fan"] + first, odd=1 * (first | (data.index > 75)))
    scores = []
    for factor in (1, np.e):
        changed = data.assign(y=data["y"] * np.where(first, factor, 1))
        results = fit(f"poor ~ {terms}, method=ols", changed, **SETTINGS)
        scores.append(results.score(data[:1])["score"][0])
    assert 0 < scores[1] - scores[0] < 0.2
    assert "fewer than 3 households" in " ".join(model(results)["notes"])


def test_an_index_has_no_weight_or_mean_for_an_item_of_two_households():
    data = survey(0).assign(boat=lambda d: 1 * (d.index < 2))
    details = model(fit("~ tv + fan + job + boat, method=pca", data))["details"]
    assert "tv" in details["weights"]
    assert "boat" not in {*details["weights"], *details["means"]}


def test_the_median_that_fills_a_blank_is_nobodys_own_amount():
    data = survey(0).assign(savings=lambda d: d["y"] + np.arange(90) / 7)
    data.loc[:2, "savings"] = np.nan
    fit("poor ~ savings + tv, method=cluster", data, **SETTINGS).tool.save("tool.json")
    saved = Path("tool.json").read_text()
    assert not [amount for amount in data["savings"].dropna() if f"{amount:.3f}"[:-1] in saved]

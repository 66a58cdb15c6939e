import numpy as np
import pandas as pd
import pytest

from povspec.tool.listing import entries_of
from support import DESIGN, country, exhibits, fit, model

DATA = country(3000)
NAMES = ["hhsize", "head_schooling", "land", "roof", "toilet", "tv", "fridge", "bank", "region"]


def effects(results):
    return {
        e.question.name: {answer: v for answer, (v,) in e.rows} for e in entries_of(results.tool)
    }


def test_bands_find_a_shape_that_a_slope_cannot():
    rng = np.random.default_rng(1)
    age = rng.integers(18, 90, 3000)
    data = {"age": age, "y": np.exp(-np.abs(age - 54) / 20 + rng.normal(0, 0.3, 3000))}
    results = fit(
        {m: f"poor ~ age, method={m}" for m in ("pmt", "logit")},
        data,
        welfare="y",
        line=0.3,
        folds=3,
    )
    reach = {name: own["held_out"]["reach"]["estimate"] for name, own in results["models"].items()}
    assert reach["pmt"] > reach["logit"] + 25
    assert 3 <= len(entries_of(results.tools["pmt"])[0].rows) <= 8


def test_declared_signs_and_orders_hold_against_the_data():
    order = {name: name for name in ["None", "Slab", "Pit", "Flush"]}  # the middle two are swapped
    said = {
        "hhsize": {"sign": "-"},
        "tv": {"sign": "-"},
        "toilet": {"type": "ordinal", "labels": order},
    }
    found = effects(fit("poor ~ ., method=pmt", DATA, **DESIGN, indicators=said))
    assert "tv" not in found
    assert (np.diff(list(found["hhsize"].values())) < 0).all()
    toilet = found["toilet"]
    assert toilet["None"] < toilet["Slab"] == toilet["Pit"] < toilet["Flush"]


def test_a_rare_answer_is_merged_with_another():
    data = DATA.assign(roof=DATA["roof"].mask(DATA["consumption"].rank() <= 3, "Tarp"))
    roof = effects(fit("poor ~ roof + tv, method=pmt", data, **DESIGN))["roof"]
    assert roof["Tarp"] in [value for answer, value in roof.items() if answer != "Tarp"]


@pytest.mark.parametrize("method", ["pmt", "ols", "probit", "quantile", "pca"])
def test_a_card_has_whole_points_from_0_to_100_and_those_are_what_is_validated(method):
    lines = {"poor": 1000, "very_poor": 700}
    results = fit(
        f"poor ~ . + hhsize^2, method={method}, card=true",
        DATA,
        **{**DESIGN, "line": lines},
        indicators=NAMES,
    )
    points = [list(own.values()) for own in effects(results).values()]
    assert all(min(own) == 0 and own == np.round(own).tolist() for own in points)
    assert sum(map(max, points)) == 100
    lookups = results.tool.decision.lookups
    assert all((np.diff(own) <= 0).all() and len(own) == 101 for own in lookups.values())
    assert lookups["poor"][40] > lookups["very_poor"][40]
    scored, poor = results.score(DATA), DATA["consumption"] < 1000
    assert scored["probability"].tolist() == [
        lookups["poor"][int(total)] for total in scored["score"]
    ]
    found = 100 * np.average(scored["poor"][poor], weights=DATA["weight"][poor])
    assert model(results)["in_sample"]["poverty_accuracy"]["estimate"] == pytest.approx(found)


def test_a_target_without_welfare_serves_too():
    data = pd.DataFrame({"poor": DATA["consumption"] < 1000, "roof": DATA["roof"]})
    roof = effects(fit("poor ~ roof, method=pmt", data))["roof"]
    assert roof["Thatch"] < roof["Iron"] < roof["Tile"] < roof["Concrete"]


def test_accuracy_is_charted_against_the_number_of_questions():
    results = fit(
        "poor ~ ., method=pmt, select=best(4)", country(), **DESIGN, indicators=NAMES, folds=2
    )
    chart = next(e for e in exhibits(results) if "number of questions" in getattr(e, "title", ""))
    assert list(chart.series[0].x) == [1, 2, 3, 4]
    assert chart.series[0].y[-1] == pytest.approx(model(results)["held_out"]["reach"]["estimate"])

"""A short index, which imitates another model's index or a published score."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

import povspec
from support import country, fit, in_study_order, notes, table

ITEMS = "tv + fridge + fan + sofa + cooker + iron + phone + smartphone + motorbike + wardrobe"
DESIGN = {"id": "hhid", "weight": "weight", "strata": "region", "cluster": "cluster"}
WEALTH = f"~ {ITEMS}, method=pca"
THREE_GROUPS = {1: 0, 2: 0, 3: 1, 4: 2, 5: 2}


def test_held_out_kappa_is_that_of_refitting_both_indices_in_each_fold():
    data = in_study_order(country())
    lines = {"short": f"wealth ~ {ITEMS}, method=ols, select=maxr(4), card=true", "wealth": WEALTH}
    results = fit(lines, data, **DESIGN, folds=3)
    full, short = [], []
    for fold in range(3):
        rows = results.study.plan.folds == fold
        index = fit(WEALTH, data[~rows], **DESIGN).tool
        rest = data[~rows].assign(score=index.score(data[~rows])["score"])
        line = f"index(score) ~ {ITEMS}, method=ols, select=maxr(4), card=true"
        full.append(index.score(data[rows])["quintile"])
        short.append(fit(line, rest, **DESIGN).score(data[rows])["quintile"])
    full, short = (pd.concat(parts).sort_index() for parts in (full, short))
    weight = data["weight"]
    kappa = cohen_kappa_score(full.map(THREE_GROUPS), short.map(THREE_GROUPS), sample_weight=weight)
    details = results["models"]["short"]["details"]
    assert details["kappa"] == approx(kappa)
    assert details["same_quintile"] == approx(100 * np.average(full == short, weights=weight))
    by_length = table(results, "by the number of questions")
    assert [row[1] for row in by_length] == [1, 2, 3, 4] and by_length[-1][2] == approx(kappa)
    assert "On three groups (quintiles 1-2, 3 and 4-5), its kappa is" in notes(results)
    accuracy = results.accuracy().set_index("metric")
    assert set(accuracy["target"]) == {"wealth"} and set(accuracy["sample"]) == {"held_out"}
    assert accuracy["estimate"]["kappa_of_three_groups"] == approx(kappa)
    assert accuracy["estimate"]["same_quintile"] == approx(details["same_quintile"])


def test_groups_under_the_bar_are_named_and_the_groups_question_is_counted():
    data = country()
    # In the countryside, most of the published score is beyond the questions.
    data["hv271"] = data["head_age"] + (1 - data["urban"]) * (data["hhid"] * 37 % 61 - 30)
    line = "index(hv271) ~ head_age + fan + sofa, method=ols, select=maxr(2), by=urban"
    results = fit(line, data, **DESIGN, folds=3, by="urban")
    assert table(results, "Agreement with the full index")[0][5] == 3
    assert [row[1] for row in table(results, "by the number of questions")] == [2, 3]
    in_sample = fit(line, data, **DESIGN, by="urban")
    data["short"] = in_sample.score(data)["quintile"].map(THREE_GROUPS)
    order = data.sort_values("hv271")
    starts = [
        np.average(data["hv271"] < value, weights=data["weight"])
        + np.average(data["hv271"] == value, weights=data["weight"]) / 2
        for value in order["hv271"]
    ]
    data["full"] = pd.Series(np.digitize(starts, [0.4, 0.6]), order.index)
    kappas = [
        cohen_kappa_score(rows["full"], rows["short"], sample_weight=rows["weight"])
        for _, rows in data.groupby("urban")
    ]
    assert [row[3] for row in table(in_sample, "Agreement by urban")] == approx(kappas)
    assert kappas[0] < 0.75 < kappas[1]
    assert f"urban: no ({kappas[0]:.3f})" in notes(in_sample)
    assert "urban: no, on its own quintiles" in notes(in_sample)
    assert "urban: yes" not in notes(in_sample)


def test_a_published_score_in_any_units_with_some_missing():
    data = country()
    data["hv271"] = 1e5 * (data["land"] - 0.37 * data["head_age"] + 5 * data["tv"])
    data.loc[:9, "hv271"] = np.nan
    results = fit("index(hv271) ~ land + head_age + tv, method=ols", data, **DESIGN, folds=3)
    (short,) = results["models"].values()
    assert short["households"] == 1190 and short["details"]["same_quintile"] > 99.5
    assert "10 households have no hv271, and are left out" in notes(results)
    assert results.score(data)["score"][10:].tolist() == approx(data["hv271"][10:].tolist())


def test_quintiles_within_groups():
    data = country(3000)
    lines = {"wealth": WEALTH, "short": f"wealth ~ {ITEMS} + land + head_age, method=ols, by=urban"}
    results = fit(lines, data.assign(land=data["hhid"] / 7), **DESIGN)
    scores = results.tools["short"].score(data.assign(land=data["hhid"] / 7))
    shares = pd.crosstab(
        data["urban"], scores["group_quintile"], data["weight"], aggfunc="sum", normalize="index"
    )
    assert shares.to_numpy() == approx(0.2, abs=0.01)
    in_towns = scores["quintile"][data["urban"] == 1]
    assert (in_towns == 5).mean() > 0.27
    assert len(table(results, "Agreement with the full index")) == 3


def test_a_census_imitates_on_every_household(as_census):
    data = country(2000)
    lines = {"wealth": WEALTH, "short": "wealth ~ tv + fridge + sofa, method=ols"}
    whole = fit(lines, data, **DESIGN).tools["short"].score(data)
    with as_census(rows=500):
        in_parts = fit(lines, data, **DESIGN).tools["short"]
    pd.testing.assert_frame_equal(in_parts.score(data), whole)


def test_a_column_outranks_a_model_of_its_name():
    lines = {"tv": WEALTH, "m": "tv ~ fan + sofa, method=probit"}
    assert fit(lines, country(), **DESIGN)["models"]["m"]["target"] == "tv"


@pytest.mark.parametrize(
    ("lines", "fault"),
    [
        ({"a": "b ~ tv, method=ols", "b": "a ~ fan, method=ols"}, "in a circle"),
        ({"a": "b ~ tv, method=ols", "b": "~ tv + fan, method=cluster, k=2"}, "no quintiles"),
        ({"a": "index(urban) ~ tv, method=ols"}, "not its quintile"),
        ({"a": "index(land) ~ tv + land, method=ols"}, "land is the target"),
        ({"a": "index(land) ~ tv, method=probit"}, "needs a target"),
    ],
)
def test_what_cannot_be_imitated_is_refused(lines, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        fit(lines, country(300), **DESIGN)


def test_those_who_own_nothing_are_in_the_first_quintile_however_many():
    owned = np.repeat([0, 1, 2, 3], [50, 10, 20, 20])
    data = pd.DataFrame({name: 1 * (owned > at) for at, name in enumerate(["tv", "fan", "car"])})
    results = fit("~ tv + fan + car, method=pca", data)
    assert results.score(data)["quintile"].groupby(owned).max().tolist() == [1, 3, 4, 5]
    assert "hold these percentages: 50, 0, 10, 20, 20" in notes(results)

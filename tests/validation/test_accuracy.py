import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import povspec
from povspec.language.spec import Validation
from povspec.plugin.ranking import Ranking
from povspec.survey.design import Design
from povspec.validation import bootstrap
from povspec.validation.accuracy import FIGURES, accuracy
from povspec.validation.folds import assign_folds
from support import DESIGN, country, fit, in_study_order, model, table

CLUSTER = np.arange(900) // 10
DESIGNED = Design.of(CLUSTER // 30, CLUSTER)


def test_reach_shares_ties_in_proportion():
    # Two places: the first is poor, and the second goes to three tied, of whom one is poor.
    ranking = Ranking.of(np.array([1.0, 2, 2, 2, 3]), np.ones(5), np.array([1.0, 1, 0, 0, 0]))
    assert ranking.reach == approx(100 * (1 + 1 / 3) / 2)
    assert ranking.auc == approx(5 / 6)


def test_folds_are_whole_clusters_spread_over_strata():
    folds = assign_folds(DESIGNED, Validation()).reshape(3, 30, 10)
    assert not np.ptp(folds, axis=2).any()
    assert all(np.bincount(stratum[:, 0]).tolist() == [6] * 5 for stratum in folds)
    held = assign_folds(DESIGNED, Validation(holdout=0.33)).reshape(3, 30, 10) == 0
    assert held[:, :, 0].sum(axis=1).tolist() == [10, 10, 10]


@pytest.mark.parametrize("most", [4000, 45])
def test_rao_wu_has_the_variance_of_linearisation(most, monkeypatch):
    monkeypatch.setattr("povspec.survey.replicates.MOST_UNITS", most)
    rng = np.random.default_rng(1)
    y, w = CLUSTER // 30 * 5 + rng.normal(size=90)[CLUSTER], np.ones(900)
    boot = bootstrap.rao_wu(DESIGNED, 4000, 1)
    assert boot.factors.sum(axis=0) == approx(len(boot.factors))
    tolerance = 0.03 if most > 90 else 0.25
    assert bootstrap.Interval(boot.mean(y, w)).se == approx(DESIGNED.mean(y, w).se, rel=tolerance)


def test_replicates_of_auc_and_reach_match_the_direct_calculation():
    rng = np.random.default_rng(1)
    poor, w = 1.0 * (rng.random(900) < 0.3), rng.lognormal(0, 0.4, 900)
    score, boot = rng.normal(-poor), bootstrap.rao_wu(DESIGNED, 20, 1)
    found = accuracy(score, 1.0 * (score < 0), poor, w, np.zeros(900, int), boot)
    weights = [w * factors[boot.unit] for factors in boot.factors.T]
    assert found["auc"].draws == approx(
        [roc_auc_score(poor, -score, sample_weight=own) for own in weights], abs=3e-4
    )
    assert found["reach"].draws == approx(
        [Ranking.of(score, own, poor).reach for own in weights], abs=0.6
    )


def test_held_out_figures_are_those_of_tools_fitted_without_the_fold():
    data, line = in_study_order(country()), "poor ~ hhsize + tv + roof, method=probit"
    results = fit(line, data, **DESIGN, folds=3, bootstrap=200)
    poor, w, folds = data["consumption"] < 1000, data["weight"], results.study.plan.folds
    selected, areas = np.zeros(len(data)), []
    for held in (folds == k for k in range(3)):
        scored = fit(line, data[~held], **DESIGN).score(data[held])
        selected[held] = scored["poor"]
        areas.append(roc_auc_score(poor[held], -scored["score"].round(10), sample_weight=w[held]))
    found = model(results)["held_out"]
    assert tuple(found) == FIGURES
    assert found["poverty_accuracy"]["estimate"] == approx(
        100 * np.average(selected[poor], weights=w[poor])
    )
    assert found["auc"]["estimate"] == approx(np.average(areas, weights=np.bincount(folds, w)))
    assert found["auc"]["low"] < found["auc"]["estimate"] < found["auc"]["high"]
    for row in table(fit(line, data, **DESIGN, folds=3, by="head_sex"), "missed, by head_sex"):
        rows = poor & (data["head_sex"] == row[0])
        assert row[1:] == approx(
            [rows.sum(), 100 * np.average(1 - selected[rows], weights=w[rows])]
        )


def test_under_holdout_the_saved_tool_still_uses_every_household():
    line = "poor ~ hhsize + tv, method=ols"
    held, plain = (
        povspec.fit(line, country(), **DESIGN, holdout=0.33),
        fit(line, country(), **DESIGN),
    )
    assert model(held)["coefficients"] == model(plain)["coefficients"]
    assert model(held)["held_out"]
    assert not model(plain)["held_out"]


def test_the_verdict_is_a_winner_only_beyond_sampling_error():
    good = "poor ~ hhsize + tv + roof + toilet + water, method="
    clear = fit(
        {"weak": "poor ~ bicycle, method=ols", "good": good + "ols"},
        country(),
        **DESIGN,
        folds=5,
        bootstrap=200,
    )
    assert "good does best held out" in repr(clear)
    assert clear["best"]["poor"]["lead"]["low"] > 0
    level = fit(
        [good + "probit", good + "logit, cutoff=probability(0.8)"],
        country(),
        **DESIGN,
        folds=5,
        bootstrap=200,
    )
    assert "no clear winner" in repr(level)
    assert "differ mainly by their cut-off" in repr(level)


def test_row_order_does_not_matter_even_without_ids_or_clusters():
    data = country(400).assign(poor=lambda d: d["consumption"] < 1000)
    first, again = (
        fit("poor ~ tv + roof, method=logit", own, folds=5, bootstrap=50).summary
        for own in (data, data.sample(frac=1, random_state=1))
    )
    assert first == again
    assert (
        first != fit("poor ~ tv + roof, method=logit", data, folds=5, bootstrap=50, seed=2).summary
    )


def test_an_answer_that_a_folds_training_rows_lack_gets_the_average_effect():
    data = in_study_order(country(300))
    data.loc[0, "roof"] = "Tarp"
    results = fit("poor ~ roof, method=ols", data, **DESIGN, folds=2)
    rest = data[results.study.plan.folds != results.study.plan.folds[0]]
    expected = np.average(np.log(rest["consumption"] / 1000), weights=rest["weight"])
    assert results.study.models["ols"].held_out.columns["score"][0] == approx(expected)


def test_folds_with_hardly_any_poor_are_refused_or_flagged():
    with pytest.raises(povspec.PovspecError, match="fewer than 5 poor households in each"):
        fit("poor ~ tv, method=ols", country(600), **DESIGN, folds=40)
    assert "reach runs high" in repr(fit("poor ~ tv, method=ols", country(75), **DESIGN, folds=5))

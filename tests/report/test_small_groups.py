"""The report's intervals where a group, a holdout or a whole survey has few clusters."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

import povspec
from povspec.exhibits import Figure, Table
from povspec.report.sections.class_waves import class_waves
from povspec.report.sections.classes import classes
from povspec.report.sections.comparison import comparison
from povspec.report.sections.missed import missed
from povspec.report.sections.rates import rates
from povspec.study.class_dimensions import classes_of
from povspec.survey.design import Design
from povspec.validation.accuracy import FIGURES, accuracy
from povspec.validation.bootstrap import rao_wu
from support import fit, model

LINE = "poor ~ x, method=logit"


def survey(clusters, seed=1):
    """Twelve households a cluster, for which LINE is the true model."""
    rng, cluster = np.random.default_rng(seed), np.arange(12 * clusters) // 12
    x = rng.normal(size=len(cluster)) + rng.normal(0, 0.4, clusters)[cluster]
    poor = 1 * (rng.random(len(x)) < expit(-0.5 - x))
    return pd.DataFrame({"cluster": cluster, "x": x, "poor": poor})


def titled(exhibits, words):
    return next(e for e in exhibits if isinstance(e, Table) and words in e.title)


@pytest.mark.parametrize("clusters", [2, 3, 8])
@pytest.mark.slow
def test_a_correct_model_is_called_biased_in_about_one_group_in_twenty(clusters):
    data, flagged = survey(800 * clusters), []
    for column in range(8):  # a grouping has a limited number of groups
        data[f"by{column}"] = (data["cluster"] // clusters - 100 * column).clip(-1, 100)
    data[data.columns[3:]] = data[data.columns[3:]].map(lambda code: f"area {code}")
    results = fit(LINE, data, cluster="cluster", by=[*data.columns[3:]], bootstrap=2)
    for table in rates(results.study):
        if "Error of the estimated rate" in getattr(table, "title", ""):
            errors = [row[2] for row in table.rows if row[0] not in ("area -1", "area 100")]
            flagged += [not error.low <= 0 <= error.high for error in errors]
    assert len(flagged) == 800
    assert 0.025 < np.mean(flagged) < 0.075


def test_one_cluster_has_no_interval_and_no_share_has_an_empty_or_impossible_one():
    data = survey(40)
    areas = {0: "alone", 1: "rich", 2: "rich", 3: "poor", 4: "poor"}
    data["area"] = data["cluster"].map(areas).fillna("rest")
    for area, poor, x in (("rich", 0, 2), ("poor", 1, -2)):
        data.loc[data["area"] == area, ["poor", "x"]] = poor, x
    data.loc[data["area"] == "alone", "poor"] = [1, 0] * 6
    models = {"m": LINE, "c": "poor ~ x, method=cluster, k=2"}
    study = fit(models, data, cluster="cluster", by="area", bootstrap=20).study
    tables = [exhibit for exhibit in missed(study) if isinstance(exhibit, Table)]
    shares = [*tables, titled(classes(study)[0].exhibits, "Class 1 by area")]
    errors = titled(rates(study), "Error of the estimated rate")
    for table in [*shares, errors]:
        assert "one cluster has no interval" in table.note
        for area, *cells in table.rows:
            for cell in (cell for cell in cells if isinstance(cell, Figure)):
                if area == "alone":
                    assert not cell.spread
                else:
                    assert (-100 if table is errors else 0) <= cell.low < cell.high - 1 <= 99
    # None of 24 households in 2 of 40 clusters: Wilson's limit, with Student's t on one degree.
    t_squared = stats.t.ppf(0.975, 1) ** 2 * 2 / (40 / 39)
    _, rate, error, _ = next(row for row in errors.rows if row[0] == "rich")
    assert (rate.value, rate.low, rate.high) == approx((0, 0, 100 * t_squared / (24 + t_squared)))
    assert error.low < 0 < error.high


def test_a_class_that_a_wave_has_in_one_cluster_has_no_interval_there():
    first = survey(20).assign(x=lambda data: 10 * data["poor"] + data["x"])
    later = first.assign(x=np.where(first["cluster"] == 0, 10.0, 0.0) + survey(20, 2)["x"])
    first.to_csv("first.csv")
    later.to_csv("later.csv")
    spec = {
        "data": "first.csv",
        "survey": {"cluster": "cluster"},
        "welfare": "x",
        "models": {"m": "~ x, method=cluster, k=2"},
        "waves": {"later": {"data": "later.csv"}},
    }
    study = povspec.run(spec).study
    shares, *_, profiles = class_waves(study, study.models["m"], classes_of(study.models["m"]))
    for _, then, now, change in shares.rows:
        assert 0 < now.low < now.value < now.high < 100
        assert change.low < now.value - then.value < change.high
    has_interval = [[bool(cell.spread) for cell in row[1:]] for row in profiles.exhibits[1].rows]
    assert sorted(has_interval) == [[True, False, False], [True, True, True]]


def test_a_holdout_of_one_cluster_has_no_intervals_and_no_winner():
    models = {"good": LINE, "none": "poor ~ 1, method=logit"}
    results = povspec.fit(models, survey(4), cluster="cluster", holdout=0.25)
    held_out = results["models"]["good"]["held_out"]
    assert all(figure["low"] is figure["high"] is None for figure in held_out.values())
    assert results["models"]["good"]["in_sample"]["total_accuracy"]["low"] is not None
    assert "no clear winner" in repr(results)
    assert "one cluster has no interval" in titled(comparison(results.study), "Overall").note


def test_a_perfect_score_on_a_small_survey_is_not_called_certain():
    data = survey(5).assign(x=lambda data: 1 - data["poor"])
    figures = model(fit("poor ~ x, method=lpm", data, cluster="cluster", bootstrap=50))["in_sample"]
    assert all(figure["high"] - figure["low"] > 0.05 for figure in figures.values())
    assert (figures["leakage"]["low"], figures["bpac"]["high"]) == approx((0, 100))


def test_accuracy_on_a_survey_of_three_clusters_is_covered():
    def judged(data, replicates):
        x, poor, cluster = (data[name].to_numpy() for name in ("x", "poor", "cluster"))
        boot = rao_wu(Design.of(0 * cluster, cluster), replicates, 1)
        return accuracy(x, 1.0 * (x < 0), 1.0 * poor, np.ones(len(x)), 0 * cluster, boot)

    truth, covered = judged(survey(10_000, seed=0), 0), []
    for seed in range(1, 151):
        sample = judged(survey(3, seed), 100)
        covered.append([sample[n].low <= truth[n].estimate <= sample[n].high for n in FIGURES])
    assert np.mean(covered, axis=0).min() >= 0.92


def test_tied_welfare_is_named_by_the_deciles_that_it_fills():
    data = survey(50).assign(income=np.repeat([10, 20, 30, 40], [240, 60, 180, 120]))
    study = fit(LINE, data.drop(columns="poor"), welfare="income", line=15).study
    rows = titled(missed(study), "selected, by welfare decile").rows
    assert [row[:2] for row in rows] == [["1-4", 240], ["5", 60], ["6-8", 180], ["9-10", 120]]


def test_the_upper_limit_of_bpac_is_never_above_that_of_poverty_accuracy():
    for seed in range(5):
        results = fit(LINE, survey(8, seed), cluster="cluster", bootstrap=100)
        figures = model(results)["in_sample"]
        assert figures["bpac"]["estimate"] <= figures["bpac"]["high"]
        assert figures["bpac"]["high"] <= figures["poverty_accuracy"]["high"]

"""No fold's tool learns from its held-out households, and each check of that is able to fail."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from methods import test_conformance as conformance_tests
from povspec.study import cross_validation
from support import fit


@pytest.fixture
def leaking_folds(monkeypatch):
    """Every fold is trained on all households."""

    def leaking(survey, folds, number):
        return survey, survey.take(folds == number)

    monkeypatch.setattr(cross_validation, "split", leaking)


# These search many indicators for a relation with the target, so noise alone would fool them.
SEARCHES = [
    "method=ols, select=maxr(10)",
    "method=lpm, select=stepwise(0.1)",
    "method=probit, select=roc(10)",
    "method=pmt, select=best(10)",
    "method=quantile, select=same(first)",
]


def check_chance_on_noise(options):
    rng = np.random.default_rng(3)
    noise = pd.DataFrame(rng.integers(2, size=(600, 80))).add_prefix("x")
    data = noise.assign(y=rng.lognormal(size=600), id=range(600))
    lines = {"first": "poor ~ ., method=ols, select=maxr(10)", "m": f"poor ~ ., {options}"}
    results = fit(
        lines, data, welfare="y", line="percentile(30)", id="id", indicators="x*", folds=3
    )
    area = results["models"]["m"]["held_out"]["auc"]["estimate"]
    assert area == approx(0.5, abs=0.06), "leak"  # 2.3 standard errors
    assert "Little better than chance" in repr(results)


@pytest.mark.parametrize("options", SEARCHES)
def test_on_pure_noise_held_out_accuracy_is_chance(options):
    check_chance_on_noise(options)


@pytest.mark.parametrize("options", SEARCHES)
@pytest.mark.slow
def test_the_noise_check_sees_a_leak(options, leaking_folds):
    with pytest.raises(AssertionError, match=r"^leak"):
        check_chance_on_noise(options)


# These take little more than a direction from the target, which noise would hardly show.
DIRECTED = [
    "method=pca",
    "method=pca, select=screen(3)",
    "method=spca, items=3",
    "method=cluster, starts=2",
    "method=cluster, starts=2, select=blind(0.9, fill=mean)",
    "method=khm, k=2",
]


def with_a_reversed_holdout(options):
    """Assets mark the poor where tools are trained, and more strongly the rich where held out."""
    rng = np.random.default_rng(1)
    wealth = rng.normal(size=600)
    assets = pd.DataFrame(wealth[:, None] + rng.normal(0, 0.6, (600, 5)) > 0).add_prefix("x")
    data = assets.assign(id=range(600), y=rng.lognormal(size=600))
    settings = {"welfare": "y", "line": 1, "id": "id", "indicators": "x*"}
    settings |= {"folds": None, "holdout": 0.6}
    held_out = fit("poor ~ x0, method=ols", data, **settings).study.plan.folds == 0
    data["y"] = np.exp(np.where(held_out, 2, -0.5) * wealth + rng.normal(0, 0.7, 600))
    lines = {"first": "poor ~ ., method=ols, select=maxr(3)", "m": f"poor ~ ., {options}"}
    return fit(lines, data, **settings).study.models["m"]


def check_backwards_on_a_reversed_holdout(options):
    assert with_a_reversed_holdout(options).held_out.accuracy["auc"].estimate < 0.3, "leak"


@pytest.mark.parametrize("options", [*SEARCHES, *DIRECTED])
def test_a_relation_that_only_held_out_households_have_is_not_learned(options):
    check_backwards_on_a_reversed_holdout(options)


@pytest.mark.parametrize("options", [*SEARCHES, *DIRECTED])
@pytest.mark.slow
def test_the_reversed_check_sees_a_leak(options, leaking_folds):
    with pytest.raises(AssertionError, match=r"^leak"):
        check_backwards_on_a_reversed_holdout(options)


def check_shorter_tools_are_backwards_too():
    reach = with_a_reversed_holdout("method=pmt, select=best(3)").reach_by_length
    assert max(interval.estimate for interval in reach.values()) < 40, "leak"  # chance is 50


def test_reach_by_number_of_questions_is_held_out():
    check_shorter_tools_are_backwards_too()


def test_the_check_of_shorter_tools_sees_a_leak(leaking_folds):
    with pytest.raises(AssertionError, match=r"^leak"):
        check_shorter_tools_are_backwards_too()


@pytest.mark.parametrize("trial", conformance_tests.TUNED, ids=conformance_tests.name)
@pytest.mark.slow
def test_the_check_of_each_folds_tool_sees_a_leak(trial, monkeypatch, leaking_folds):
    check = conformance_tests.test_a_folds_tool_knows_nothing_of_its_held_out_households
    with pytest.raises(AssertionError, match=r"^leak"):
        check(trial, monkeypatch)

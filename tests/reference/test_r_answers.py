"""Against R and the papers, on real surveys."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
import yaml
from pytest import approx

import povspec
from povspec.validation.accuracy import ratios
from povspec_methods.indices.correlations import repaired
from povspec_methods.indices.elastic import sparse_components
from support import shared, table


def answers(name, file="r-answers.json"):
    return json.loads(shared(f"reference/{file}").read_text())[name]


def run(name, **changes):
    path = shared(f"specs/{name}.yaml")
    spec = yaml.load(path.read_text(), yaml.BaseLoader) | {"validate": {"folds": 0, "bootstrap": 0}}
    return povspec.run(spec | changes, data_dir=path.parent)


@cache
def unchanged(name):
    return run(name)


def test_poverty_rates():
    expected = answers("bolivia-2005")["poverty_rate"]
    assert unchanged("bolivia-2005")["lines"]["poor"]["rate"] == approx(
        expected["households"], abs=1e-6
    )
    survey = {
        "weight": "hhweight / hhsize",
        "size": "hhsize",
        "count": "people",
        "strata": "estrato",
        "cluster": "upm",
    }
    assert run("bolivia-2005", survey=survey)["lines"]["poor"]["rate"] == approx(
        expected["people"], abs=1e-6
    )


@pytest.mark.parametrize("method", ["ols", "lpm", "probit"])
def test_coefficients_and_standard_errors(method):
    found = unchanged("bolivia-2005")["models"][method]["coefficients"]
    for name, expected in answers("bolivia-2005")[method]["coefficients"].items():
        assert found[name.strip("()")] == approx(expected, abs=1e-6)


@pytest.mark.parametrize(("method", "cut"), [("ols", "at_the_line"), ("probit", "at_one_half")])
def test_accuracy(method, cut):
    expected, found = (
        answers("bolivia-2005")[method],
        unchanged("bolivia-2005")["models"][method]["in_sample"],
    )
    wanted = {**expected[cut], "auc": expected["auc"]}
    assert {name: found[name]["estimate"] for name in wanted} == approx(wanted, abs=1e-6)


def test_the_quantile_loss_the_wald_statistic_and_roc_areas():
    expected, results = answers("bolivia-2005"), unchanged("bolivia-2005")
    assert results["models"]["quantile"]["details"]["mean_check_loss"] == approx(
        expected["quantile"]["mean_check_loss"], abs=1e-9
    )
    coefficients, wald = (
        results.study.models["probit"].fit.equations[0].coefficients,
        expected["probit"]["wald"],
    )
    assert coefficients.wald(range(10)).chi_squared == approx(wald["chi_squared"], rel=1e-6)
    assert coefficients.degrees == wald["design_df"]
    areas = {row[0].removesuffix(" (%)"): row[3] for row in table(results, "Means among the poor")}
    assert areas == approx(expected["indicator_auc"], abs=1e-6)


def test_maxr_reaches_the_exhaustive_optimum():
    expected = answers("bolivia-2005")
    models = {method: f"poor ~ ., method={method}, select=maxr(10)" for method in ("ols", "lpm")}
    results = run("bolivia-2005", indicators=expected["candidates"], models=models)
    for method, best in expected["exhaustive_best_ten"].items():
        assert results["models"][method]["indicators"] == best["indicators"]
        assert results["models"][method]["details"]["r_squared"] == approx(
            best["r_squared"], abs=1e-6
        )


@pytest.mark.parametrize(
    "name", ["pearson", "pearson_weighted", "tetrachoric", "tetrachoric_weighted"]
)
def test_mexicos_indices(name):
    expected, found = answers("mexico-2014")[name], unchanged("mexico")["models"][name]["details"]
    tolerance = 1e-6 if "pearson" in name else 1e-4
    for key in expected.keys() & {"weights", "variance_explained", "kmo"}:
        assert found[key] == approx(expected[key], abs=tolerance)
    if "matrix" in expected:
        assert np.array(found["correlations"]) == approx(
            np.array(expected["matrix"]), abs=tolerance
        )


def test_polychoric():
    derive = {"rooms": "min(num_cuarto, 6)", "baths": "min(coalesce(bano_comp, 0), 3)"}
    items = {"rooms, baths": {"type": "ordinal"}, "fregadero, calent_gas": {"yes": 1}}
    results = run(
        "mexico",
        derive=derive,
        indicators=items,
        models={"m": "~ ., method=pca, corr=polychoric, weighted=false"},
    )
    expected = np.array(answers("mexico-2014")["polychoric"]["matrix"])
    assert np.array(results["models"]["m"]["details"]["correlations"]) == approx(expected, abs=1e-4)


def assert_same_up_to_sign(found, expected):
    expected = np.array(expected)
    assert found * np.sign(np.sum(found * expected, axis=0)) == approx(expected, abs=1e-3)


def test_spca_on_pitprops():
    expected = answers("pitprops", "spca-answers.json")
    r = pd.read_csv(shared("reference/pitprops-correlation.csv"), index_col=0).to_numpy()
    assert_same_up_to_sign(
        sparse_components(repaired(r, 0), expected["lasso"], expected["ridge"]),
        expected["loadings"],
    )


def test_spca_on_mexico():
    for expected in answers("mexico-2014-tetrachoric", "spca-answers.json"):
        line = (
            f"~ ., method=spca, corr=tetrachoric, weighted=false, lasso={expected['lasso']}, "
            "ridge=1"
        )
        found = run("mexico", models={"m": line})["models"]["m"]["details"]
        assert_same_up_to_sign(
            np.array([*found["weights"].values()])[:, None], expected["loadings"]
        )
        assert found["variance_explained"] == approx(expected["adjusted_variance"], abs=1e-3)


def test_the_vietnam_papers_bpac():
    rows = pd.read_csv(shared("reference/vietnam-accuracy-tables.csv"))
    rate, found, spared = (
        rows[name].to_numpy() / 100
        for name in ("poverty_rate", "poverty_accuracy", "nonpoverty_accuracy")
    )
    ours = ratios(rate * found, rate * (1 - found), (1 - rate) * (1 - spared), (1 - rate) * spared)
    assert len(rows) == 170
    assert ours["bpac"] == approx(rows["bpac"].to_numpy(), abs=0.05)

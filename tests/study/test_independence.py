"""A model's result depends on its line, the data and the seed, and on nothing else in the spec."""

from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
import povspec.plugin as pp
from povspec.survey import row_order
from povspec.tool.saved.storage import to_json
from support import country, fit


def households():
    """With no id, few different answers at the left, tied welfare, and some blanks."""
    data = country(360).drop(columns="hhid")
    data["flag"] = 1 * (data["consumption"] < 900)
    data["other_flag"] = 1 * (data["consumption"] < 1400)
    data["consumption"] = data["consumption"].round(-2)
    data.loc[::33, "fan"] = np.nan
    data["sofa"] = data["sofa"] * data["tv"]  # an empty cell, for the tetrachoric
    return data[["tv", "urban", *data.columns.drop(["tv", "urban"])]]


DATA = households()
ITEMS = "tv + fridge + fan + sofa + bank"
TERMS = f"{ITEMS} + hhsize"
MODELS = [
    f"poor ~ {TERMS}, method=ols, select=maxr(3)",
    f"poor ~ {TERMS}, method=quantile, tau=bpac",
    f"poor ~ {TERMS}, method=pmt, select=best(3)",
    f"poor ~ {ITEMS}, method=pca, corr=tetrachoric",
    f"flag ~ {TERMS}, method=lpm, select=stepwise(0.1)",
    f"flag ~ {TERMS}, method=probit, select=roc(3)",
    f"flag ~ {TERMS}, method=logit, select=maxr(3), by=urban",
    f"flag ~ {TERMS}, method=pmt, card=true",
    f"flag ~ {TERMS}, method=boost, rounds=5",
    "flag ~ 7 + 0.5 * tv - 0.1 * hhsize, method=fixed, scale=log_welfare, cutoff=line",
    f"flag ~ {TERMS}, method=pca, select=best(4)",
    f"flag ~ {TERMS}, method=pca, select=maxr(3)",
    f"flag ~ {TERMS}, method=pca, by=urban",
    f"flag ~ {TERMS}, method=spca, select=screen(3), ridge=1",
    f"flag ~ {ITEMS}, method=cluster, starts=2, select=blind(0.9)",
    f"flag ~ {ITEMS}, method=khm, k=2, starts=2",
    f"~ {ITEMS}, method=pca, corr=tetrachoric, select=screen(4)",
    f"~ {ITEMS}, method=spca, ridge=1",
]
DESIGNS = [{}, {"weight": "weight", "strata": "region"}, {"weight": "weight", "cluster": "cluster"}]


def spec_of(line, design):
    spec = {"data": "given", "survey": design, "models": {"m": line}}
    spec["validate"] = {"folds": 2, "bootstrap": 20, "sample": 300}
    if line.startswith("poor"):
        spec |= {"welfare": "consumption", "lines": {"poor": "percentile(40)"}}
    return spec


def additions(spec):
    """Each kind of thing that the model does not name, as keys to put into its spec."""
    line = spec["models"]["m"]
    earlier = {"a": "other_flag ~ roof + land, method=lpm", "b": f"~ {ITEMS}, method=pca"}
    kinds = {
        "a breakdown": {"report": {"by": ["head_sex"]}},
        "indicators": {"indicators": ["head_age", "walls"]},
        "a derived column": {"derive": {"crowding": "hhsize / rooms"}},
        "size": {"survey": spec["survey"] | {"size": "earners + 1"}},
        "a wave": {"waves": {"later": {"survey": {"weight": "hhsize"}}}},
        "earlier models": {"models": earlier | spec["models"]},
        "a regression": {
            "models": spec["models"] | {"z": "log(consumption) ~ roof + tv, method=ols"}
        },
    }
    if "select" in line:
        follower = "other_flag ~ tv, method=lpm, select=same(m)"
        kinds["a follower"] = {"models": spec["models"] | {"f": follower}}
    if not line.startswith("~"):  # a model with no target points the way of welfare
        lines = {"low": "0.5 * median()", **spec.get("lines", {})}
        kinds["welfare and a line"] = {"welfare": "consumption", "lines": lines}
    return kinds


def outcome(spec, data=DATA):
    """All that is the model's own. Accuracy on other lines and waves is theirs."""
    results = povspec.run(spec, data=data)
    assert not results.failures
    model = results.study.models["m"]
    theirs = ("other_lines", "waves")
    return {
        "summary": {k: v for k, v in results["models"]["m"].items() if not k.startswith(theirs)},
        "rate": results["lines"].get(model.target),
        "tool": to_json(replace(model.tool, provenance={})),
        "scores": {name: column.tobytes() for name, column in model.evaluation.columns.items()},
        "choices": model.fold_choices,
    }


@pytest.mark.parametrize(("seed", "line"), list(enumerate(MODELS)))
@pytest.mark.slow
def test_nothing_moves_when_unrelated_things_are_added(seed, line):
    rng = np.random.default_rng(seed)
    spec = spec_of(line, DESIGNS[seed % len(DESIGNS)])
    expected, kinds = outcome(spec), additions(spec)
    # In two random halves, so that every kind is tried with every method in few runs.
    for half in np.array_split(rng.permutation(list(kinds)), 2):
        larger = dict(spec)
        for kind in half:
            for key, value in kinds[kind].items():
                larger[key] = value | larger["models"] | value if key == "models" else value
        assert outcome(larger, DATA.sample(frac=1, random_state=seed)) == expected, half


def test_an_index_on_a_0_1_target_is_the_same_with_and_without_welfare():
    spec = spec_of("flag ~ ., method=pca, select=best(4)", {})
    spec["indicators"] = TERMS.split(" + ")
    assert outcome(spec | {"welfare": "consumption"}) == outcome(spec)


def test_best_aims_at_a_0_1_target_and_not_at_welfare():
    rng = np.random.default_rng(1)
    a, b = rng.integers(2, size=(2, 400))
    flag = np.where(rng.random(400) < 0.9, 1 - a, a)
    data = {"a": a, "b": b, "flag": flag, "y": np.exp(2 * b - 1 + rng.normal(0, 0.1, 400))}
    for selector in ("best(1)", "maxr(1)"):
        results = fit(f"flag ~ a + b, method=pca, select={selector}", data, welfare="y")
        assert results["models"]["pca"]["indicators"] == ["a"]


@pytest.mark.parametrize("options", ["", ", by=urban"])
def test_an_index_points_the_way_of_its_0_1_target(options):
    data = DATA.assign(rich=1 - DATA["flag"])
    results = fit(f"rich ~ {ITEMS}, method=pca{options}", data, welfare="consumption")
    assert results["models"]["pca"]["in_sample"]["auc"]["estimate"] > 0.7


SPEC = spec_of(f"flag ~ {TERMS}, method=logit", {})


@pytest.mark.parametrize("suffix", ["csv", "parquet", "dta", "xlsx"])
def test_folds_without_an_id_are_the_same_in_any_format_and_row_order(suffix):
    data = DATA.assign(urban=DATA["urban"] == 1)
    data = data[["roof", "fan", *data.columns.drop(["roof", "fan"])]]
    shuffled, path = data.sample(frac=1, random_state=1), Path(f"survey.{suffix}")
    if suffix == "dta":
        shuffled.to_stata(path, write_index=False)
    else:
        getattr(shuffled, "to_" + suffix.replace("xlsx", "excel"))(path, index=False)
    assert outcome(SPEC | {"data": str(path)}, None) == outcome(SPEC, data)


def test_a_first_column_that_is_an_id_need_not_be_declared():
    data = country(300).assign(flag=lambda d: d["consumption"] < 900)
    declared = outcome(SPEC | {"survey": {"id": "hhid"}}, data)
    assert outcome(SPEC, data)["scores"] == declared["scores"]


def test_unreadable_columns_that_nothing_uses_are_passed_over():
    odd = pd.DataFrame({"lists": [[1, 2]] * len(DATA), "bytes": b"\xff", "complex": 1j})
    assert outcome(SPEC, pd.concat([odd, DATA], axis=1)) == outcome(SPEC)
    pd.concat([odd[["lists", "bytes"]], DATA], axis=1).to_parquet("odd.parquet")
    assert outcome(SPEC | {"data": "odd.parquet"}, None) == outcome(SPEC)
    twice = pd.DataFrame(np.ones((len(DATA), 2)), columns=["note", "note"])
    pd.concat([twice, DATA], axis=1).to_csv("twice.csv", index=False)
    assert outcome(SPEC | {"data": "twice.csv"}, None) == outcome(SPEC)


@pytest.mark.parametrize("cells", [1, 10**6])
def test_rows_go_in_dictionary_order_however_many_columns_that_takes(cells, monkeypatch):
    monkeypatch.setattr(row_order, "_CELLS_A_READ", cells)
    rng = np.random.default_rng(1)
    twins = rng.integers(3, size=(100, 70)).repeat(2, axis=0)  # too many patterns for 64 bits
    data = pd.DataFrame(twins).add_prefix("x").assign(y=rng.permutation(200) + 1)
    survey = fit("log(y) ~ x5, method=ols", data).study.survey
    assert survey.welfare == approx(data.sort_values(list(data))["y"])


def test_a_wave_without_an_id_does_not_depend_on_its_row_order():
    def on_wave(data):
        data.to_csv("later.csv", index=False)
        spec = SPEC | {"waves": {"later": {"data": "later.csv"}}}
        return povspec.run(spec, data=DATA)["models"]["m"]["waves"]

    assert on_wave(DATA) == on_wave(DATA.sample(frac=1, random_state=1))


def test_a_method_that_edits_its_moments_does_not_change_another_model():
    def vandal(m):
        moments = m.moments()
        moments.covariance[:-1, -1] *= 2
        return pp.Fit(pp.Score.linear(np.linalg.solve(moments.xx, moments.xy), 0.0))

    plugin = ModuleType("vandal")
    plugin.povspec_methods = pp.hookimpl(lambda: [pp.Method("vandal", vandal, learns="welfare")])
    data = country(500)
    lines = {name: f"poor ~ hhsize + tv, method={name}" for name in ("vandal", "ols")}
    results = fit(lines, data, welfare="consumption", line=1000, plugins=[plugin])
    x = np.column_stack([np.ones(len(data)), data["hhsize"], data["tv"]])
    expected = np.linalg.lstsq(x, np.log(data["consumption"] / 1000))[0]
    found = [own["estimate"] for own in results["models"]["ols"]["coefficients"].values()]
    assert found == approx(expected)

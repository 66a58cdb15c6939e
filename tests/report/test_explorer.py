"""The explorer's figures are those of a run with that quota, and show no household."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import yaml
from pytest import approx

import povspec
from povspec.exhibits import Explorer
from povspec.study.budgets import budget_effects
from povspec.study.explorer import explore
from support import DESIGN, country, exhibits, fit, in_study_order, notes, table

TERMS = "hhsize + roof + tv + fridge + head_age"
MODELS = {
    "ols": f"poor ~ {TERMS}, method=ols, select=maxr(4), cutoff=line",
    "card": "poor ~ hhsize + roof + tv, method=pmt, card=true",
    "groups": f"poor ~ {TERMS}, method=probit, cut_by=urban",
    "areas": f"poor ~ {TERMS}, method=ols, area=region",
    "index": f"poor ~ {TERMS}, method=pca",
}
SPEC = {
    "survey": {
        "id": "hhid", "weight": "weight", "size": "hhsize", "cluster": "cluster", "population": 1e6,
    },
    "welfare": "consumption",
    "lines": {"poor": 1000},
    "validate": {"folds": 3, "bootstrap": 0},
    "report": {"by": "urban"},
}  # fmt: skip
TRANSFER = {"transfer": "100 * hhsize", "screening": 7}


def run(models, size=2400, **keys):
    results = povspec.run({**SPEC, "models": models, **keys}, data=country(size))
    assert not results.failures
    return results


def with_quota(line, share):
    return f"{line.removesuffix(', cutoff=line')}, cutoff=quota({share})"


@pytest.fixture(scope="module")
def results():
    return run(MODELS, programmes=TRANSFER)


def at(results, name, quota):
    explored = explore(results.study, results.study.models[name])
    return explored, explored.quotas.tolist().index(quota)


@pytest.mark.parametrize(
    "keys",
    [
        {"programmes": TRANSFER},
        {"programmes": {"budget": 5e7, "screening": 7}, "validate": {"holdout": 0.4}},
        {"survey": {**SPEC["survey"], "count": "people"}, "validate": {"folds": 0}},
    ],
    ids=["transfer", "budget, holdout", "people, in sample"],
)
def test_the_figures_are_those_of_a_run_with_that_quota(keys):
    keys = {**keys, "validate": {**keys.get("validate", {"folds": 3}), "bootstrap": 0}}
    own = run(MODELS, 1200, **keys)
    again = run({name: with_quota(line, 0.3) for name, line in MODELS.items()}, 1200, **keys)
    for name, model in again.study.models.items():
        explored, step = at(own, name, 30)
        assert explored.cuts[step] == approx(model.tool.decision.cut)
        assert explored.found[step] == approx(model.accuracy["poverty_accuracy"].estimate)
        assert explored.inclusion_error[step] == approx(model.accuracy["inclusion_error"].estimate)
        if "programmes" in keys:
            paid = next(each for each in again.study.programmes.options if each.name == name)
            compared = {figure: figure for figure in ("cost", "mean_transfer", "headcount", "gap")}
        else:
            paid = budget_effects(again.study, "poor").as_selected[name]
            compared = {"cost": "cost_per_head", "mean_transfer": "mean_transfer", "gap": "gap"}
        for ours, theirs in compared.items():
            assert getattr(explored.costs, ours)[step] == approx(paid[theirs].estimate), name


def test_a_census_gets_the_cut_of_all_its_households(as_census):
    spec = {"welfare": "consumption", "lines": {"poor": 1000}, "validate": {"bootstrap": 0}}
    country(1200).to_csv("census.csv", index=False)
    line = "poor ~ hhsize + head_age + tv, method=ols"
    models = {"own": line, "quota": with_quota(line, 0.3)}
    with as_census(rows=500, sample=400):
        results = povspec.run({**spec, "data": "census.csv", "models": models})
    assert len(results.study.survey) < 1200
    explored, step = at(results, "own", 30)
    assert explored.cuts[step] == approx(results.tools["quota"].decision.cut)


def test_an_interview_that_stops_is_taken_in_full():
    line = f"poor ~ {TERMS}, method=pmt"
    results = run({"stops": f"{line}, stop=0.9", "full": with_quota(line, 0.2)}, 1200)
    explored, step = at(results, "stops", 20)
    in_full = results["models"]["full"]["held_out"]
    assert explored.found[step] == approx(in_full["poverty_accuracy"]["estimate"])
    assert "full interview" in exhibit(results).views[0].note


def exhibit(results):
    return next(each for each in exhibits(results) if isinstance(each, Explorer))


def test_a_tool_with_a_cut_of_its_own_is_named_and_left_out(results):
    results.tools["card"].save("old.json")
    models = {
        "ols": MODELS["ols"],
        "old": 'poor ~ ., method=saved, tool="old.json"',
        "types": "poor ~ tv + fan + roof, method=cluster, k=2",
    }
    mixed = run(models, 600)
    assert [view.name for view in exhibit(mixed).views] == ["ols"]
    assert "take no quota: old, types." in notes(mixed)


def test_neighbouring_quotas_never_differ_by_one_or_two_of_the_poor(results):
    for model in results.study.models.values():
        first, poor = model.quotas.first_percent, results.study.survey.poor["poor"] == 1
        quotas = explore(results.study, model).quotas
        assert 30 < len(quotas) < 99
        for low, high in pairwise([0, *quotas, 100]):
            added = (low < first) & (first <= high)
            assert not {(added & poor).sum(), (added & ~poor).sum()} & {1, 2}


def test_a_small_group_has_bands_wider_than_its_households_and_a_tiny_one_none():
    data = in_study_order(country(1200))
    poor = data.index[data["consumption"] < 1000]
    data["village"] = "large"
    data.loc[poor[:8], "village"] = "tiny"
    data.loc[poor[8::6], "village"] = "small"
    results = fit(f"poor ~ {TERMS}, method=ols", data, **DESIGN, by="village")
    (model,) = results.study.models.values()
    explored = explore(results.study, model)
    groups = {group.label: group for group in explored.groups["village"]}
    assert groups["tiny"].missed is None
    small, bands = data[data["village"] == "small"], groups["small"].missed
    assert bands.width >= 100 * max(small["weight"].max() / small["weight"].sum(), 3 / len(small))
    assert not (bands.percents % bands.width).any()
    score = results.tool.score(small)["score"]
    for cut, foot in zip(explored.cuts, bands.percents, strict=True):
        missed = 100 * np.average(score >= cut, weights=small["weight"])
        assert foot - 1e-6 <= missed <= foot + bands.width + 1e-6


def test_a_survey_of_a_few_dozen_households_has_no_explorer():
    results = fit("poor ~ tv, method=ols", country(60), **DESIGN)
    assert not [each for each in exhibits(results) if isinstance(each, Explorer)]


@pytest.mark.parametrize(("name", "width"), [("ols", 1280), ("card", 390)])
def test_the_slider_shows_what_its_spec_line_gives(results, browser, name, width):
    results.write("o", "html")
    browser.set_viewport_size({"width": width, "height": 800})
    browser.goto(Path("o/report.html").resolve().as_uri())
    browser.select_option(".explorer select", name)
    browser.fill(".explorer input", "20")
    browser.press(".explorer input", "ArrowRight")
    view = browser.locator(".view:visible")
    line = yaml.safe_load(view.locator("code").inner_text())
    share = int(browser.input_value(".explorer input"))
    assert 20 < share <= 25
    assert line == {name: with_quota(MODELS[name], share / 100)}

    again = run(line, programmes=TRANSFER)
    texts = view.locator(".headlines strong").all_inner_texts()
    _, found, wrong, cut, cost, _, headcount, gap = (
        float(text.replace(",", "").replace("\N{MINUS SIGN}", "-")) for text in texts
    )
    held_out = again["models"][name]["held_out"]
    assert found == approx(held_out["poverty_accuracy"]["estimate"], abs=0.05)
    assert wrong == approx(held_out["inclusion_error"]["estimate"], abs=0.05)
    paid = again.study.programmes.options[0]
    assert cost == approx(paid["cost"].estimate, abs=0.5)
    assert [headcount, gap] == approx([paid["headcount"].estimate, paid["gap"].estimate], abs=0.005)
    data = country(2400)
    scored = again.tool.score(data)
    if name == "card":
        assert ((scored["score"] <= cut) == scored["poor"]).all()
    else:
        assert cut == approx(again.tool.decision.cut, rel=1e-4)

    poor = again.predictions().join(data[["urban"]]).query("poor == 1")
    shown = view.locator(".groups tbody td:nth-child(2)").all_inner_texts()[1:]
    for text, (_, group) in zip(shown, poor.groupby("urban"), strict=True):
        missed = 100 - 100 * np.average(group["selected"], weights=data["weight"][group.index])
        ends = [int(number) for number in re.findall(r"\d+", text)]
        assert ends[0] - 0.5 <= missed <= ends[-1] + 0.5


def test_the_tables_say_the_same_as_the_slider(results):
    view = exhibit(results).views[0]
    row = next(row for row in table(results, "ols under each quota") if row[0] == 20)
    on_slider = [each.figure.texts[view.shares.index(20)] for each in view.accuracy]
    assert row[1:5] == approx([float(text) for text in on_slider], abs=0.05)

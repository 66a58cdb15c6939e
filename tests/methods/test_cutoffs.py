from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import povspec
from support import DESIGN, country, fit, model, write

DATA = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], "poor": [1, 1, 0, 0, 1, 0, 0, 1, 0, 0]})


def selected(cutoff, data=DATA):
    return fit(f"poor ~ x, method=fixed, cutoff={cutoff}", data).score(data)["poor"]


@pytest.mark.parametrize(
    ("cutoff", "expected"),
    [
        ("bpac", 4),
        ("accuracy", 2),
        ("quota(0.3)", 3),
        ("coverage(0.75)", 5),
        ("coverage(0.76)", 8),
        ("below(7)", 6),
    ],
)
def test_cuts(cutoff, expected):
    assert selected(cutoff).tolist() == [1] * expected + [0] * (10 - expected)


def test_rate_averages_ten_households_on_each_side():
    # The 30th of 100 is the anchor, and its twenty neighbours average 930 + 1100 / 2 = 1488.5.
    x = np.arange(1, 101) ** 2 + 1100 * (np.arange(1, 101) > 30)
    data = pd.DataFrame({"x": x, "poor": np.arange(100) < 30})
    assert selected("rate", data).sum() == 30
    data["x"] = np.where(
        np.arange(100) == 39, 10**4, np.arange(100) + 10**4 * (np.arange(100) > 39)
    )
    assert selected("rate", data).sum() == 39  # one far neighbour drags the mean past nine others


def test_bpac_is_the_best_of_all_distinct_scores():
    data = country(300)
    scored = fit("poor ~ hhsize + tv + roof, method=probit", data, **DESIGN).score(data)
    poor, w = data["consumption"] < 1000, data["weight"]

    def bpac(chosen):
        return w[chosen & poor].sum() - abs(w[chosen].sum() - w[poor].sum())

    assert bpac(scored["poor"] == 1) == max(bpac(scored["score"] <= cut) for cut in scored["score"])


@pytest.mark.parametrize(("cutoff", "p"), [("line", 0.5), ("probability(0.35)", 0.35)])
@pytest.mark.parametrize("method", ["ols", "probit", "pca", "pmt, card=true"])
def test_probability_cuts(method, cutoff, p):
    data = country(600)
    scored = fit(
        f"poor ~ hhsize + tv + roof, method={method}, cutoff={cutoff}", data, **DESIGN
    ).score(data)
    assert scored["poor"].tolist() == (scored["probability"] > p).tolist()


def test_tied_households_are_treated_alike():
    data = pd.DataFrame({"x": [1, 2, 2, 2, 2, 3], "poor": [1, 1, 0, 1, 0, 0]})
    assert selected("quota(0.4)", data).tolist() == [1, 0, 0, 0, 0, 0]
    assert selected("quota(0.6)", data).tolist() == [1, 1, 1, 1, 1, 0]


def test_a_quota_counts_households_whose_status_is_unknown():
    assert selected("quota(0.4)", DATA.assign(poor=DATA["poor"].where(DATA["x"] <= 5))).sum() == 4


# 10*hhsize - 20*tv is -10, 0, 10, 20, 30, 40, 50, 50, 60, 70.
HOMES = pd.DataFrame(
    {
        "hhsize": [1, 2, 3, 2, 5, 4, 5, 7, 6, 7],
        "tv": [1, 1, 1, 0, 1, 0, 0, 1, 0, 0],
        "poor": [0, 0, 0, 0, 0, 0, 1, 0, 1, 1],
    }
)


def typed(options, formula="10*hhsize - 20*tv", **keywords):
    return fit(f"poor ~ {formula}, method=fixed, {options}", HOMES, **keywords)


@pytest.mark.parametrize("scale", ["poorer", "probit", "logit"])
@pytest.mark.parametrize("cutoff", ["above(50)", "below(-50)"])
def test_above_selects_strictly_above_and_so_does_below_on_the_negated_score(scale, cutoff):
    scored = typed(f"scale={scale}, cutoff={cutoff}").score(HOMES)
    assert scored["poor"].tolist() == [0] * 8 + [1, 1]


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("scale=poorer, cutoff=below(50)", r"everyone.*write above\(50\), which selects 20%"),
        ("scale=poorer, cutoff=below(-500)", r"no one.*from -10 to 70: write above\(x\)"),
        ("scale=poorer, cutoff=above(70)", "selects no one. The formula runs from -10 to 70"),
        ("scale=poorer, cutoff=above(-11)", "selects everyone"),
        ("scale=poorer, cutoff=probability(0.999999)", "selects no one. The probabilities run"),
        ("cutoff=above(50)", "scale=poorer. Where a higher score is better off, use below"),
        ("scale=log_welfare, cutoff=above(50)", "needs a typed formula on which higher is poorer"),
    ],
)
def test_a_typed_cut_that_cannot_be_meant_is_a_fault(options, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        typed(options)


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("poor ~ tv, method=ols, cutoff=below(1000)", "selects everyone. The scores run"),
        ("poor ~ tv + hhsize, method=pmt, card=true, cutoff=below(0)", "selects no one"),
        ("~ tv + fan, method=pca, cutoff=below(-9)", "selects no one"),
        ("poor ~ tv, method=probit, cutoff=above(0)", "use below"),
        ("poor ~ 0.3*tv, method=fixed, scale=log_welfare, cutoff=line", "selects everyone"),
    ],
)
def test_so_it_is_for_any_method(line, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        fit(line, country(300), **DESIGN)


def test_below_zero_on_a_negated_score_warns_as_any_other_number_does():
    (warning,) = typed("scale=poorer, cutoff=below(0)").study.models["fixed"].fit.warnings
    assert "cutoff=below(0) selects 80%" in str(warning)
    assert "write above(0)" in str(warning)


def test_the_fault_has_its_place_and_status_2(cli):
    HOMES.to_csv("homes.csv", index=False)
    line = "poor ~ 10*hhsize - 20*tv, method=fixed, scale=poorer, cutoff=below(50)"
    spec = write("s.yaml", f"data: homes.csv\nmodels:\n  old: {line}\nvalidate: {{folds: 0}}\n")
    printed = cli("run", spec, status=2)
    assert "s.yaml:3" in printed
    assert "write above(50)" in printed


def test_below_that_selects_far_too_many_where_above_would_not_is_a_fault():
    # The formula runs from -40 to 40, and 30% are poor.
    with pytest.raises(povspec.PovspecError, match=r"selects 80%.*above\(25\), which selects 20%"):
        typed("scale=poorer, cutoff=below(25)", "10*hhsize - 20*tv - 30")
    kept = typed("scale=poorer, cutoff=above(-25)", "10*hhsize - 20*tv - 30")
    assert kept.score(HOMES)["poor"].sum() == 8


def test_any_other_below_on_a_negated_formula_says_what_it_selects():
    results = typed("scale=poorer, cutoff=below(-25)", "10*hhsize - 20*tv - 30")
    (warning,) = results.study.models["fixed"].fit.warnings
    assert "selects 20%" in str(warning)
    assert "write above(-25), which selects 80%" in str(warning)
    assert not typed("scale=poorer, cutoff=above(50)").study.models["fixed"].fit.warnings


def test_a_quota_that_ties_reduce_to_no_one_is_called_out():
    results = fit("poor ~ x, method=fixed, cutoff=quota(0.01)", DATA)
    assert "cutoff=quota(0.01) selects no one." in model(results)["notes"]


@pytest.mark.parametrize(
    "line",
    [
        "poor ~ 0.1*a + 0.2*b, method=fixed, scale=poorer, cutoff=above(0.3)",
        "poor ~ -0.1*a - 0.2*b, method=fixed, cutoff=below(-0.3)",
        "poor ~ 0.1*a + 0.2*b - 0.3, method=fixed, scale=logit, cutoff=above(0)",
    ],
)
@pytest.mark.parametrize("surveyed", [0.5, 1], ids=["none on the cut", "one on the cut"])
def test_a_typed_cut_stays_where_it_was_typed_whatever_the_survey_holds(line, surveyed):
    survey = pd.DataFrame({"a": [0, surveyed, 9.5], "b": [0.5, 1, 9], "poor": [0, 0, 1]})
    # In floating point, 0.1 + 0.2 is above 0.3.
    registry = pd.DataFrame({"a": [0.999, 1, 1.001], "b": 1})
    assert fit(line, survey).score(registry)["poor"].tolist() == [0, 0, 1]


def test_the_line_of_a_typed_index_is_not_moved_by_a_household_on_it():
    survey = pd.DataFrame({"x": [0.5, 3, 9], "poor": [0, 0, 1]})
    results = fit("poor ~ x - 3, method=fixed, scale=logit, cutoff=line", survey)
    assert results.score(pd.DataFrame({"x": [3, 3.1]}))["poor"].tolist() == [0, 1]


def test_a_fold_or_a_wave_in_which_it_selects_no_one_is_no_fault():
    data = pd.DataFrame({"x": np.arange(40) + 0.5, "y": 100 - np.arange(40)})
    data.assign(x=data["x"] / 2).to_csv("later.csv", index=False)
    spec = {
        "welfare": "y",
        "lines": {"poor": 80, "poorest": 70},
        "models": {"m": "poor ~ x, method=fixed, scale=poorer, cutoff=above(39)"},
        "validate": {"folds": 2, "bootstrap": 0},
        "waves": {"later": {"data": "later.csv"}},
    }
    results = povspec.run(spec, data=data)
    assert not results.failures
    # The cut takes one household, of 19 poor and 9 poorest, so one fold learns without it.
    found = model(results)
    assert found["held_out"]["poverty_accuracy"]["estimate"] == pytest.approx(100 / 19)
    other = found["other_lines"]["poorest"]["held_out"]
    assert other["poverty_accuracy"]["estimate"] == pytest.approx(100 / 9)
    assert found["waves_fresh_cut"]["later"]["poverty_accuracy"]["estimate"] == 0


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("poor ~ 10*hhsize - 20*tv, method=fixed, scale=poorer, cutoff=above(50)", "below -50"),
        ("poor ~ hhsize - 5, method=fixed, scale=logit, cutoff=above(0)", "below 0"),
        ("poor ~ tv, method=lpm, card=true, cutoff=below(100)", "99 or less"),
    ],
)
def test_the_card_prints_a_typed_cut_as_typed(line, limit):
    fit(line, HOMES).tool.save("tool.json")
    povspec.export_tool("tool.json", "card", "card.html")
    assert f"Selected as poor (total {limit})" in Path("card.html").read_text()

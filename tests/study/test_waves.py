import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx

import povspec
from support import country, model, notes, table

ROOFS = ["Thatch", "Iron", "Tile", "Concrete"]
LATER = country(900, seed=2)
SPEC = {
    "data": "first.dta",
    "survey": {"weight": "weight", "cluster": "cluster"},
    "derive": {"good_roof": "roof == 4"},
    "welfare": "consumption",
    "lines": {"poor": 1000, "very_poor": "lower_half(poor)"},
    "models": {"m": "poor ~ hhsize + tv + roof + good_roof:hhsize, method=ols"},
    "validate": {"folds": 2, "bootstrap": 50},
}


def save(data, name, roofs=ROOFS, labels=None):
    coded = data.assign(roof=data["roof"].map({roof: at for at, roof in enumerate(roofs, 1)}))
    pyreadstat.write_dta(
        coded, name, variable_value_labels={"roof": dict(enumerate(labels or roofs, 1))}
    )


def run(**wave):
    save(country(), "first.dta")
    return povspec.run({**SPEC, "waves": {"later": wave}})


def test_a_wave_is_judged_at_the_frozen_cut_and_at_a_fresh_one():
    save(later := LATER.assign(consumption=LATER["consumption"] * 1.3), "later.dta")
    results = run(data="later.dta", lines={"poor": 1100})
    poor, selected = later["consumption"] < 1100, results.score(later)["poor"]
    expected = 100 * np.average(selected[poor], weights=later["weight"][poor])
    assert model(results)["waves"]["later"]["poverty_accuracy"]["estimate"] == approx(expected)
    assert model(results)["waves"]["later"]["pie"]["low"] > 0
    assert model(results)["waves_fresh_cut"]["later"]["pie"]["estimate"] == approx(0, abs=2)


def test_codes_that_changed_between_waves_are_matched_by_label():
    save(LATER, "later.dta")
    expected = model(run(data="later.dta"))["waves"]
    save(LATER, "later.dta", ROOFS[::-1])
    assert model(run(data="later.dta"))["waves"] == expected


def test_a_code_with_a_new_label_is_never_rescored_as_the_old_answer():
    save(LATER, "later.dta", labels=["Plastic", *ROOFS[1:]])
    results = run(data="later.dta")
    assert model(results)["waves_unscored"]["later"] == (LATER["roof"] == "Thatch").sum()
    assert 'roof: unknown answer "Plastic"' in notes(results)
    save(LATER, "later.dta", labels=["Paja", "Calamina", "Teja", "Losa"])
    assert "cannot be scored" in run(data="later.dta").failures["m, on wave later"]


def test_another_welfare_measure_is_a_wave_on_the_same_file():
    found = model(run(welfare="consumption * 2", lines={"poor": 2000}))
    assert found["waves"]["later"] == found["in_sample"]


def test_the_indicator_that_drifted_most_comes_first():
    save(LATER.assign(tv=1), "later.dta")
    assert table(run(data="later.dta"), "drifted most")[0][::2] == ["tv (%)", approx(100)]


def test_a_wave_that_lacks_an_indicator_is_refused_before_any_fit():
    save(LATER.drop(columns="tv"), "later.dta")
    with pytest.raises(povspec.PovspecError, match=r"wave later: later\.dta: no column tv"):
        run(data="later.dta")


def test_a_tool_is_judged_against_the_other_lines_with_its_cut_set_again():
    other = model(run())["other_lines"]["very_poor"]
    assert other["in_sample"]["pie"]["estimate"] == approx(0, abs=1)
    assert pd.notna(other["held_out"]["reach"]["low"])


@pytest.mark.parametrize(
    "options", ["quantile, tau=0.2, cutoff=line", "probit, cutoff=line", "lpm"]
)
def test_on_the_same_survey_a_fresh_cut_is_the_frozen_one(options):
    spec = {
        **SPEC,
        "derive": {},
        "models": {"m": f"poor ~ hhsize + tv, method={options}"},
        "waves": {"w": {}},
    }
    found = model(povspec.run(spec, data=country()))
    assert found["waves_fresh_cut"]["w"] == found["in_sample"]

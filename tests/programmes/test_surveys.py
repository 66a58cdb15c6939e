"""Programmes on whole surveys, against a separate calculation in pandas."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml
from pytest import approx

import povspec
from povspec.failures import Failures
from povspec.study.budgets import budget_effects
from povspec.study.programmes import with_programmes
from programmes.by_hand import area_rate, chance, estimates, figures, percentile
from support import ROOT, country, in_study_order, notes, shared, table, write

BUDGET = 60e6
SPEC = {
    "survey": {
        "id": "hhid", "weight": "weight", "size": "hhsize", "strata": "region",
        "cluster": "cluster", "population": "weights",
    },
    "welfare": "consumption",
    "lines": {"poor": 1000},
    "models": {"m": "poor ~ hhsize + tv + fridge + roof, method=ols"},
    "validate": {"bootstrap": 30},
    "programmes": {
        "budget": BUDGET,
        "transfer": 800,
        "options": {"pmt": {"rank": "m"}, "children": {"eligible": "children > 1"}},
    },
    "report": {"by": "head_sex"},
}  # fmt: skip


def run(data=None, **keys):
    results = povspec.run({**SPEC, **keys}, data=country() if data is None else data)
    assert not results.failures
    return results


def frame_of(results):
    """The simulated country for the calculation by hand, with the model's scores and folds."""
    study = results.study
    frame = in_study_order(country()).rename(columns={"hhsize": "size", "consumption": "welfare"})
    score = study.models["m"].evaluation.full_score
    return frame.assign(line=1000, score=score, fold=study.plan.folds)


def test_bolivia_2019():
    folder = shared("data/bolivia-2019")
    spec = yaml.safe_load((ROOT / "specs/bolivia-2019.yaml").read_text(encoding="utf-8"))
    spec["models"] = {"card": "poor ~ members + fridge + most_schooling, method=pmt, card=true"}
    spec |= {"indicators": {}, "validate": {"bootstrap": 0}}
    results = povspec.run(spec, data_dir=folder)

    people = pd.read_csv(
        folder / "EH2019_Pers_csv.csv.gz", sep=";", decimal=",", encoding="latin-1",
        usecols=["folio", "s02a_03", "yhogpc", "z"], na_values=" ",
    )  # fmt: skip
    members = people.assign(child=people["s02a_03"] < 15).groupby("folio")
    homes, _ = pyreadstat.read_sav(
        folder / "EH2019_Vivienda.sav", usecols=["folio", "depto", "area", "factor"]
    )
    frame = homes.rename(columns={"factor": "weight"}).join(
        members.agg(
            size=("z", "size"), children=("child", "sum"), welfare=("yhogpc", "max"),
            line=("z", "max"),
        ),
        on="folio",
    )  # fmt: skip
    frame = frame.iloc[results.study.plan.input_rows.position]
    frame["score"] = results.study.models["card"].evaluation.full_score
    frame["fold"] = results.study.plan.folds
    all_households = frame["weight"].sum()
    frame = frame.dropna(subset="welfare")
    frame["weight"] *= all_households / frame["weight"].sum()

    def spending(order, transfer=350, screened=False):
        screening = 3 * frame["weight"][order.notna()].sum() * screened
        paid = chance(order, frame["weight"] * transfer, 300e6 - screening)
        return figures(frame, paid, transfer, screening)

    relative = frame["welfare"] / frame["line"]
    expected = {
        "by_card": spending(percentile(frame), screened=True),
        "by_department": spending(-area_rate(frame, "depto")),
        "rural_by_card": spending(percentile(frame).where(frame["area"] == 2), screened=True),
        "child_grant": spending(
            frame["children"].clip(upper=1).replace(0, np.nan), 80 * frame["children"]
        ),
        "universal": figures(frame, 1, 300e6 / all_households),
        "perfect": spending(relative.where(relative < 1)),
    }
    assert list(results["programmes"]) == list(expected)
    for name, figures_by_hand in expected.items():
        assert estimates(results["programmes"][name]) == approx(figures_by_hand, rel=1e-6), name


def test_areas_of_pure_noise_do_no_better_than_chance():
    rng = np.random.default_rng(1)
    households = 6000
    data = pd.DataFrame(
        {"area": np.arange(households) % 150, "size": 1, "x": rng.random(households)}
    )
    data["y"] = np.where(rng.random(households) < 0.3, 50, 150)
    spec = {
        "survey": {"size": "size", "population": 1e5},
        "welfare": "y",
        "lines": {"poor": 100},
        "programmes": {"budget": 3e5, "transfer": 10, "options": {"it": {"areas": "area"}}},
        "validate": {"bootstrap": 0},
    }

    def to_poor(**keys):
        return povspec.run(spec | keys, data=data)["programmes"]["it"]["to_poor"]["estimate"]

    assert to_poor() == approx(30, abs=3)
    assert to_poor(validate={"folds": 0, "bootstrap": 0}) > 36
    default = {
        "programmes": None,
        "models": {"m": "poor ~ x, method=ols"},
        "report": {"by": "area"},
    }
    rows = {row[0]: row for row in table(povspec.run(spec | default, data=data), "Covering as")}
    assert rows["poorest groups (area)"][-1] == approx(30, abs=3)


def test_each_replicate_spends_the_budget_again():
    options = {
        "pmt": {"rank": "m", "transfer": 800, "screening": 20},
        "lottery": {"eligible": "children > 1", "transfer": 800},
        "shared": {"eligible": "children > 1"},
    }
    results = run(programmes={"budget": BUDGET, "options": options})
    frame = frame_of(results)
    order = percentile(frame)
    has_children = frame["children"] > 1
    replicates = results.study.replicates
    draws = {name: [] for name in options}
    for factor in replicates.factors[replicates.unit].T:
        again = frame.assign(weight=frame["weight"] * factor)
        weight = again["weight"] + 1e-12
        screening = 20 * weight.sum()
        paid = chance(order, 800 * weight, BUDGET - screening)
        draws["pmt"].append(figures(again, paid, 800, screening))
        households = weight[has_children].sum()
        draws["lottery"].append(figures(again, has_children * BUDGET / 800 / households, 800))
        draws["shared"].append(figures(again, has_children, BUDGET / households))
    draws = {name: pd.DataFrame(each) for name, each in draws.items()}

    def se(by_hand):
        return np.sqrt(((by_hand[1:] - by_hand[0]) ** 2).mean())

    outcomes = {outcome.name: outcome for outcome in results.study.programmes.options}
    for name, outcome in outcomes.items():
        assert estimates(results["programmes"][name]) == approx(draws[name].iloc[0].to_dict())
        for figure, by_hand in draws[name].items():
            # Ours are linearised where they are ratios.
            assert outcome[figure].se == approx(se(by_hand), rel=0.1, abs=1e-6), (name, figure)
    paired = results["programmes"]["pmt"]["less"]["lottery"]["gap"]
    margin = 2 * se(draws["pmt"]["gap"] - draws["lottery"]["gap"])
    assert paired["high"] - paired["estimate"] == approx(margin, rel=0.1)


def test_who_gains():
    results = run()
    frame = frame_of(results)
    paid = chance(percentile(frame), 800 * frame["weight"], BUDGET)
    people = frame["weight"] * frame["size"]
    ordered = people[frame["welfare"].sort_values().index]
    quintile = (5 * (ordered.cumsum() - ordered / 2) / ordered.sum()).astype(int)
    for title, groups in {"welfare quintile": quintile, "head_sex": frame["head_sex"]}.items():
        covered = 100 * (people * paid).groupby(groups).sum() / people.groupby(groups).sum()
        money = 100 * 800 * (frame["weight"] * paid).groupby(groups).sum() / BUDGET
        assert [row[1] for row in table(results, f"Who is paid, by {title}")] == approx(
            list(covered)
        )
        assert [row[1] for row in table(results, f"money goes, by {title}")] == approx(list(money))
    again = pickle.loads(pickle.dumps(results))
    assert again["programmes"] == results["programmes"]
    assert "programme pmt cuts the gap most, clearly ahead" in repr(results)


def test_a_household_with_no_score_is_not_paid():
    results = run(validate={"bootstrap": 0}, report={"budget": 50})
    frame = frame_of(results)
    frame.loc[:9, "score"] = np.nan
    model = results.study.models["m"]
    blanked = {"score": frame["score"].to_numpy(), "poor": model.evaluation.columns["poor"]}
    model = replace(model, held_out=replace(model.held_out, columns=blanked))
    study = with_programmes(replace(results.study, models={"m": model}), Failures())
    order = percentile(frame.dropna(subset="score")).reindex(frame.index)
    expected = figures(frame, chance(order, 800 * frame["weight"], BUDGET), 800)
    outcome = study.programmes.options[0]
    assert {name: outcome[name].estimate for name in expected} == approx(expected)
    assert "cannot score 10 household" in str(outcome.warnings[0])
    assert "m cannot score 10 household" in str(budget_effects(study, "poor").notes[0])


def test_a_holdout_stands_for_everyone():
    results = run(validate={"holdout": 0.4, "bootstrap": 0})
    frame = frame_of(results)
    held = frame[frame["fold"] == 0].copy()
    held["weight"] *= frame["weight"].sum() / held["weight"].sum()
    paid = chance(percentile(held), 800 * held["weight"], BUDGET)
    assert estimates(results["programmes"]["pmt"]) == approx(figures(held, paid, 800))
    assert "480 households that were held out" in notes(results)


@pytest.mark.parametrize("weight", ["weight", None])
def test_the_sample_of_a_census_stands_for_all_of_it(as_census, weight):
    survey = {**SPEC["survey"], "weight": weight, "count": "people"}
    programmes = {"transfer": 10, "options": {"all": None}}
    with as_census(sample=500):
        results = run(survey=survey, models={}, programmes=programmes)
    assert results["census_sample"] < 600
    households = country()["weight"].sum() if weight else 1200
    assert results["programmes"]["all"]["cost"]["estimate"] == approx(10 * households)


def test_an_index_with_no_cut_covers_about_as_many_as_are_poor():
    models = {"m": "~ tv + fridge + roof + fan + head_age, method=pca"}
    entry = run(models=models, programmes={"transfer": 800})["programmes"]["m"]
    data = country()
    rate = np.average(data["consumption"] < 1000, weights=data["weight"] * data["hhsize"])
    assert entry["percent_of_people"]["estimate"] == approx(100 * rate, abs=0.5)
    assert (entry["rationing"], entry["in_sample"]) == ("rate", True)


def test_areas_that_only_their_own_cluster_could_rate_draw_lots():
    programmes = {**SPEC["programmes"], "options": {"it": {"areas": "cluster"}, "lottery": {}}}
    results = run(models={}, programmes=programmes)
    found = results["programmes"]
    assert estimates(found["it"]) == approx(estimates(found["lottery"]))
    assert "1,200 household(s) are in no area, or in one whose" in notes(results)


def test_no_figure_gives_away_a_household():
    data = country().assign(village=["tiny"] * 3 + ["large"] * 1197)
    options = {"one": {"eligible": "hhid == 7"}, "all": {}}
    programmes = {"transfer": 800, "options": options}
    results = run(data, models={}, programmes=programmes, report={"by": "village"})
    assert set(estimates(results["programmes"]["one"]).values()) == {None}
    assert "one" not in [row[0] for row in table(results, "Effects by coverage")]
    assert table(results, "Who is paid, by village")[-1] == ["tiny", "*"]


@pytest.mark.parametrize(("budget", "is_said"), [({"budget": 1e6}, True), ({}, False)])
def test_a_ranking_past_the_cut_says_what_the_model_loses(budget, is_said):
    line = "poor ~ hhsize + roof + tv + fan, method=ols, cut_by=urban, stop=0.99"
    said = notes(run(models={"m": line}, programmes={"transfer": 100, **budget}))
    assert ("cut_by plays no part" in said) == ("must be finished" in said) == is_said


def test_the_first_screen_passes_over_a_tiny_option_and_names_a_larger_one():
    options = {
        "tiny": {"eligible": f"consumption <= {country()['consumption'].nsmallest(5).max()}"},
        "small": {"eligible": "consumption < 600"},
        "large": {"eligible": "consumption < 1500"},
    }
    said = notes(run(models={}, programmes={"transfer": "100 * hhsize", "options": options}))
    assert "For its cost, programme small cuts the gap most" in said
    assert "Programme large costs more, and cuts the gap further" in said
    assert "tiny: It pays only" in said


def test_a_failed_model_costs_only_its_own_option():
    data = country().assign(rare=lambda frame: frame["hhid"] == 1)
    models = {"m": "poor ~ rare, method=pca", "other": "poor ~ tv, method=ols"}
    results = povspec.run({**SPEC, "models": models}, data=data)
    assert results.failures["programme pmt"] == "it ranks by m, which failed"
    assert list(results["programmes"]) == ["children", "universal", "perfect"]


def test_a_spec_with_no_models_is_checked_and_reported(cli):
    spec = {**SPEC, "data": "example:simulated:600", "models": {}}
    spec["programmes"] = {"transfer": 800, "options": {"children": {"eligible": "children > 1"}}}
    write("s.yaml", yaml.safe_dump(spec))
    assert "No faults" in cli("check", "s.yaml")
    assert "Programme children reduces poverty. It pays" in cli("run", "s.yaml", "--format", "xlsx")

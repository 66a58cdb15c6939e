"""The first screen: the rule of recommendation, and each kind of brief."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
from pytest import approx

import povspec
from povspec.exhibits import Chart, Headlines, Note, Part, Portraits, Table
from povspec.study.objections import objections
from povspec.study.recommendation import recommendation_for
from povspec.tool.interview import Interview
from povspec.validation.bootstrap import Interval
from support import ROOT, exhibits, fit, table

FULL = "poor ~ a + b + noise, method=probit"
SHORT = "poor ~ a + b, method=probit"


def households(size=1500, seed=1):
    """Welfare follows a and b. In the town, a is high whatever the welfare."""
    rng = np.random.default_rng(seed)
    a, b, noise, error = rng.normal(size=(4, size))
    welfare = a + b + 0.6 * error
    town = np.arange(size) % 10 == 0
    return pd.DataFrame(
        {
            "poor": 1 * (welfare < -0.8),
            "a": a + 3 * town,
            "b": b,
            "noise": noise,
            "tv": 1 * (a > 0),
            "car": 1 * (b > 0.5),
            "place": np.where(town, "town", "village"),
            "lot": np.arange(size) % 19,
            "weight": rng.integers(1, 4, size),
        }
    )


def validated(models, data=None, **keywords):
    data = households() if data is None else data
    return fit(models, data, **{"folds": 5, "bootstrap": 100, "weight": "weight", **keywords})


@cache
def compared():
    return validated({"full": FULL, "short": SHORT}, by="place")


def in_view(results):
    """The text of the notes that are not folded."""
    return " ".join(each.text for each in results.exhibits if isinstance(each, Note))


def only(kind, among):
    (found,) = (each for each in among if isinstance(each, kind))
    return found


def with_reach(spread=1.0, **reaches):
    """The compared study, with each model's reach set. Their difference has the error `spread`."""
    study = compared().study
    models = {}
    for sign, (name, reach) in zip((0.5, -0.5), reaches.items(), strict=True):
        model = study.models[name]
        draws = reach + np.array([0, *[sign * spread, -sign * spread] * 50])
        figures = {**model.accuracy.figures, "reach": Interval(draws)}
        held_out = replace(model.held_out, accuracy=replace(model.accuracy, figures=figures))
        models[name] = replace(model, held_out=held_out)
    return replace(study, models=models)


def chosen(study):
    return recommendation_for(study, "poor").model.name


def test_the_shortest_is_recommended_only_if_within_two_points_and_not_clearly_behind():
    assert chosen(with_reach(full=80, short=78.5)) == "short"
    assert chosen(with_reach(full=80, short=78.5, spread=0.5)) == "full"  # 1.5 > 1.96 * 0.5
    assert chosen(with_reach(full=80, short=77.5, spread=2)) == "full"


def test_a_formula_counts_as_the_questions_that_it_needs():
    results = validated({"sum": "poor ~ I(a + b + 0 * noise + 0 * tv), method=logit", "two": SHORT})
    assert results["recommended"]["poor"]["model"] == "two"
    assert [row[2] for row in sorted(table(results, "Accuracy held out"))] == [4, 2]


def test_a_rationed_tool_is_not_said_to_find_the_most():
    said = in_view(
        validated({"few": SHORT + ", cutoff=quota(0.05)", "a": "poor ~ b, method=logit"})
    )
    assert "If each model selected as many, it would find the most of the poor." in said
    assert "If it selected as many as are poor, as in the chart, it would find" in said


def test_a_share_that_two_households_spoil_is_still_told_in_words():
    data = pd.DataFrame({"car": [0] * 700 + [1] * 700, "income": np.arange(1400.0)})
    data.loc[:1, "car"] = 1
    results = fit({"types": "~ car + income + I(income > 699), method=cluster, k=2"}, data)
    assert 'car: "no" for nearly all' in only(Portraits, results.exhibits).items[0].traits
    assert "99.7" not in str(table(results, "The classes"))


def test_an_interview_that_stops_is_as_long_as_its_mean():
    results = validated({"short": SHORT, "stops": "poor ~ a + b, method=probit, stop=0.95"})
    stops = results.study.models["stops"]
    assert isinstance(stops.tool.interview, Interview)
    assert stops.interview.asked < 2
    level = replace(stops, held_out=results.study.models["short"].held_out)
    assert (
        chosen(replace(results.study, models={**results.study.models, "stops": level})) == "stops"
    )


def test_a_survey_that_cannot_rule_out_a_large_gap_is_too_small_to_tell():
    assert recommendation_for(with_reach(full=80, short=77, spread=2), "poor").too_small_to_tell
    assert not recommendation_for(with_reach(full=80, short=79), "poor").too_small_to_tell
    small = validated({"full": FULL, "short": SHORT}, households(120))
    assert "The survey is too small to tell" in in_view(small)
    assert "too small" not in in_view(compared())


def test_models_that_do_not_differ_get_the_same_warning():
    rate = compared().study.rates["poor"].estimate
    weak_below = rate + (100 - rate) / 3
    astride = with_reach(full=weak_below + 0.3, short=weak_below - 0.3)
    assert objections(astride, "poor") == {"full": [], "short": []}
    apart = with_reach(full=weak_below + 2, short=weak_below - 2)
    assert objections(apart, "poor") == {"full": [], "short": ["weak"]}


def test_a_model_whose_cut_is_far_off_is_not_recommended_unless_a_budget_sets_it():
    results = validated({"full": FULL, "short": SHORT + ", cutoff=quota(0.9)"})
    assert results["models"]["short"]["held_out"]["bpac"]["estimate"] < -90
    assert results["recommended"]["poor"]["model"] == "full"
    assert "The cut-off of short is far off: it selects 90 of every 100" in in_view(results)
    budget = validated({"full": FULL, "short": SHORT + ", cutoff=quota(0.05)"})
    assert budget["recommended"]["poor"]["model"] == "short"


def test_questions_that_together_give_welfare_away_are_warned_against():
    data = households().assign(poor=lambda frame: 1 * (frame["b"] + frame["noise"] < -0.8))
    results = validated(
        {"leak": "poor ~ b + noise, method=lpm", "car": "poor ~ b, method=lpm"}, data
    )
    assert results["recommended"]["poor"]["warned_against"]["leak"] == ["fit"]
    assert "give the answer away" in in_view(results)


def test_nothing_is_recommended_where_every_model_is_near_chance_or_none_is_validated():
    results = validated({"noise": "poor ~ noise, method=probit"})
    assert results["best"]["poor"]["model"] == "noise"
    assert results["recommended"]["poor"]["model"] is None
    assert in_view(results).startswith("No tool is recommended")
    assert "Little better than chance: noise" in in_view(results)
    assert fit(SHORT, households())["recommended"] == {}


def test_a_tool_that_cannot_be_exported_gives_way():
    study = with_reach(full=90, short=70)
    full = study.models["full"]
    opaque = replace(full, tool=replace(full.tool, rule=object()))
    advice = recommendation_for(replace(study, models={**study.models, "full": opaque}), "poor")
    assert (advice.best.name, advice.model.name, advice.is_second_best) == ("full", "short", True)


def test_the_brief_gives_the_errors_at_the_cut_and_the_group_that_is_failed_most():
    results = compared()
    advice = results["recommended"]["poor"]
    survey = results.study.survey
    selected = results.study.models[advice["model"]].held_out.columns["poor"] == 1
    poor, weight = survey.poor["poor"] == 1, survey.weight
    found, not_poor = (each.figure.value for each in only(Headlines, results.exhibits).items)
    assert found == approx(100 * weight[poor & selected].sum() / weight[poor].sum())
    assert not_poor == approx(100 * weight[~poor & selected].sum() / weight[selected].sum())
    town = results.study.groups[0].member == results.study.groups[0].labels.index("town")
    missed = 100 * weight[poor & town & ~selected].sum() / weight[poor & town].sum()
    assert advice["fails_most"]["percent"] == approx(missed)
    assert f'where place is "town". There it misses {missed:.0f} of every 100' in in_view(results)
    assert sorted(only(Chart, results.exhibits).categories) == ["full", "short"]
    assert not any(isinstance(each, Table) for each in results.exhibits)
    assert only(Part, results.exhibits).folded
    assert "Accuracy held out" in repr(results)


def test_no_group_is_named_among_many_that_differ_by_chance():
    for seed in range(1, 4):
        results = validated(SHORT, households(seed=seed), by="lot", bootstrap=0)
        assert results["recommended"]["poor"]["fails_most"] is None


def test_a_cut_off_table_gives_the_points_that_select_its_share():
    data = households()
    results = fit({"card": "poor ~ a + b, method=pmt, card=true"}, data)
    points = results.tool.score(data)["score"]
    for row in table(results, "in sample: by share")[3:12]:
        found, *_, not_poor, most_points = row[1:]
        selected = points <= most_points
        assert found == approx(100 * selected[data["poor"] == 1].mean())
        assert not_poor == approx(100 * (1 - data["poor"][selected].mean()))


def test_a_model_starts_with_its_questions_and_who_is_missed_with_a_chart():
    households().to_csv("hh.csv")
    spec = {
        "data": "hh.csv",
        "indicators": {"a": "How many goats?", "tv": "Is there a TV?"},
        "models": {"m": "poor ~ a + a^2 + tv, method=probit"},
        "validate": {"bootstrap": 0},
        "report": {"by": ["place"]},
    }
    parts = {each.title: each for each in exhibits(povspec.run(spec)) if isinstance(each, Part)}
    assert parts["m"].exhibits[1].items == ["How many goats?", "Is there a TV?"]
    chart = parts["Who is missed"].exhibits[0]
    assert list(chart.categories) == ["town", "village"]


def test_a_typology_is_told_in_plain_words():
    data = pd.DataFrame({"car": [0] * 70 + [1] * 30, "income": np.arange(100.0)})
    results = fit({"types": "~ car + income, method=cluster, k=2"}, data)
    assert in_view(results).startswith('The model "types" sorts households into 2 types')
    poorer, richer = only(Portraits, results.exhibits).items
    assert (poorer.title, poorer.traits[0]) == ("Class 1 (70% of households)", 'car: "no" for all')
    assert "income: well above average" in richer.traits


def test_an_index_shows_what_sets_its_poorest_fifth_apart():
    data = households()
    results = fit({"index": "~ tv + car + a + b, method=pca"}, data)
    quintile = results.tool.score(data)["quintile"]
    chart = only(Chart, results.exhibits)
    poorest, richest = chart.series
    for position, item in enumerate(chart.categories):
        assert poorest.x[position] == approx(100 * data[item][quintile == 1].mean())
        assert richest.x[position] == approx(100 * data[item][quintile == 5].mean())
    assert sorted(chart.categories) == ["car", "tv"]


def test_a_count_of_deprivations_shows_what_the_poor_lack():
    data = households().assign(no_tv=lambda d: 1 - d["tv"], town=lambda d: 1 * (d.place == "town"))
    results = fit("~ no_tv + town, method=mpi, k=0.5", data, by="place")
    poor = data[(data["no_tv"] == 1) | (data["town"] == 1)]
    assert only(Chart, results.exhibits).series[0].x == approx(
        [100 * poor["no_tv"].mean(), 100 * poor["town"].mean()]
    )
    assert 'is highest where place is "town": 100 of every 100' in in_view(results)


def test_a_wave_says_how_the_unchanged_tool_does_and_what_to_do():
    households().to_csv("first.csv")
    later = households(seed=2).assign(a=lambda data: data["a"] + 1)
    later.to_csv("later.csv")
    spec = {
        "data": "first.csv",
        "models": {"m": SHORT},
        "validate": {"bootstrap": 50},
        "waves": {"later": {"data": "later.csv", "refit": True}},
    }
    results = povspec.run(spec)
    selected = results.tool.score(later, accept=["a"])["poor"]
    found = 100 * selected[later["poor"] == 1].mean()
    assert f"On wave later, the unchanged m finds {found:.0f} of every 100" in in_view(results)
    assert "move its cut: use tools/" in in_view(results)


def test_programmes_alone_get_their_own_figures():
    """The grant pays the 60 households with a child, of which 30 are among the 40 poor."""
    number = np.arange(100)
    data = pd.DataFrame({"income": number + 0.5, "child": 1 * ((number >= 10) & (number < 70))})
    spec = {
        "welfare": "income",
        "lines": {"poor": 40},
        "programmes": {"per": 1, "options": {"grant": {"eligible": "child == 1", "transfer": 5}}},
    }
    results = povspec.run(spec, data=data)
    paid, to_poor = (each.figure.value for each in only(Headlines, results.exhibits).items)
    assert (paid, to_poor) == approx((75, 50))
    assert "households who are poor from 40.0% to 35.0%" in in_view(results)


def test_a_short_index_is_recommended_only_if_it_meets_the_bar():
    def brief(terms):
        models = {
            "wealth": "~ a + b + tv + car, method=pca",
            "short": f"wealth ~ {terms}, method=ols",
        }
        return in_view(validated(models, bootstrap=0))

    assert brief("a + b + tv + car").startswith("Use short in place of wealth.")
    assert brief("noise").startswith("No short index is close enough to stand in for wealth.")


def test_vietnams_first_screen_names_the_urban_poor():
    spec = {"extends": str(ROOT / "specs/vietnam.yaml"), "validate": {"bootstrap": 50}}
    spec["models"] = dict.fromkeys(["ols", "quantile", "card", "pca", "cluster"])
    results = povspec.run(spec)
    group = results["recommended"]["poor"]["fails_most"]
    assert (group["by"], group["label"]) == ("urban", "yes")
    assert "There it misses 98 of every 100 poor households" in in_view(results)

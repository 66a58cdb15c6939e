"""`stop=`: the order of the questions, the limits, and what is validated."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from povspec.tool.listing import asking_order
from povspec.training.stopping.limits import best_two_stops, limits_of
from support import DESIGN, country, fit, model, notes, table

ASSETS = "hhsize + roof + floor + toilet + water + tv + fridge + fan + sofa + earners + bicycle"
ITEMS = ASSETS.split(" + ")


def replayed_by_hand(saved, household):
    """The questions asked and the score, from the saved file of a tool on yes/no answers."""

    def value(effect):
        (piece,) = effect["pieces"]
        answer = household[piece["question"]]
        known = piece["values"][str(answer)] if piece["kind"] == "lookup" else answer
        return effect["weight"] * known

    cut, predictors = saved["decision"]["cut"], []
    for stage in saved["interview"]["stages"]:
        predictors += map(value, stage["predictors"])
        score = stage["constant"] + np.dot(stage["slopes"], predictors)
        if score < cut - stage["below"] or score >= cut + stage["above"]:
            return stage["asked"], score
    (total,) = saved["rule"]["sums"]
    return saved["interview"]["asked"], total["constant"] + sum(map(value, total["effects"]))


def coins(size, seed, worth):
    """Independent yes/no items, each adding its worth to log welfare."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame({name: rng.integers(0, 2, size) for name in worth})
    log_welfare = data @ pd.Series(worth) + 0.01 * rng.standard_normal(size)
    return data.assign(welfare=np.exp(log_welfare))


WORTH = {"small": 0.13, "large": 3.1, "tiny": 0.05, "middle": 1.0, "fair": 0.41}
ON_COINS = {"welfare": "welfare", "line": float(np.exp(1.3))}
COIN_LINE = "poor ~ small + large + tiny + middle + fair, method=ols, cutoff=line, stop=0.99"


def test_the_score_is_the_expected_full_score():
    results = fit(COIN_LINE, coins(4000, 1, WORTH), **ON_COINS)
    assert model(results)["details"]["order"][:3] == ["large", "middle", "fair"]
    scores = results.score(pd.DataFrame({name: [1] for name in WORTH}))
    # After "large" alone, each other item is expected to add half its worth.
    assert scores["asked"][0] == 1
    assert scores["score"][0] == approx(3.1 + (0.13 + 0.05 + 1 + 0.41) / 2 - 1.3, abs=0.03)


def test_the_saved_rule_can_be_replayed_by_hand(tmp_path):
    data = coins(2000, 2, WORTH)
    tool = fit(COIN_LINE, data, **ON_COINS).tool
    tool.save(tmp_path / "tool.json")
    saved = json.loads((tmp_path / "tool.json").read_text())
    households = data[list(WORTH)].drop_duplicates()
    asked, scores = zip(
        *(replayed_by_hand(saved, row) for _, row in households.iterrows()), strict=True
    )
    scored = povspec.load(tmp_path / "tool.json").score(households)
    assert scored["asked"].tolist() == list(asked) and len(set(asked)) > 2
    assert scored["score"].tolist() == approx(scores)


def test_a_costly_question_is_asked_later():
    spec = {
        "welfare": "welfare", "lines": {"poor": ON_COINS["line"]}, "validate": {"folds": 0},
        "indicators": {**dict.fromkeys(WORTH), "middle": {"cost": 20}}, "models": {"m": COIN_LINE},
    }  # fmt: skip
    order = model(povspec.run(spec, data=coins(4000, 1, WORTH)))["details"]["order"]
    assert order[:3] == ["large", "fair", "middle"]  # 0.41^2 > 1 / 20 > 0.13^2


def test_the_limits_by_hand():
    # Of 400 selected, 10% less a standard error of 1.5% may pass: 34, so the limit is the 35th.
    wrong_side = np.arange(400) / 100
    distances = np.concatenate([wrong_side, -wrong_side / 2])[:, None]
    below, above = limits_of(distances, np.arange(800) < 400, np.ones(800), 0.9)
    assert (below, above) == approx((3.65 / 2, 3.65), abs=0.011)
    # It is never quicker to turn away than to select.
    below, above = limits_of(-distances, np.arange(800) >= 400, np.ones(800), 0.9)
    assert above == below == approx(3.65, abs=0.011)


def test_no_limit_is_near_the_cut_however_few_would_pass_it():
    # After "large" no household is in doubt, yet the others leave a deviation of half their worth.
    spec = ON_COINS | {"line": float(np.exp(2.4))}
    first = fit(COIN_LINE, coins(4000, 1, WORTH | {"large": 9.0}), **spec).tool.interview.stages[0]
    deviation = np.linalg.norm([0.13, 0.05, 1.0, 0.41]) / 2
    expected = 2.326 * deviation * np.array([1.2, 1.3])  # the normal's 99th percentile
    assert [first.below, first.above] == approx(expected, rel=0.03)


def test_the_two_stops_of_a_card_by_hand():
    goes_on = np.array([[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    # Of 20 questions, stopping after 2 and 6 asks 2 + 4 * 3/4 + 14 / 2 = 12. After 2 and 8 it is
    # 2 + 6 * 3/4 + 12 / 4 = 9.5, and after 6 and 8 it is 6 + 2 / 2 + 12 / 4 = 10.
    assert best_two_stops(goes_on, np.array([2, 6, 8]), 20, np.ones(4)) == [0, 2]


@pytest.mark.parametrize("options", ["method=pmt", "method=ols, card=true, cut_by=urban"])
def test_new_households_keep_their_decision(options):
    lines = {
        "full": f"poor ~ {ASSETS}, {options}",
        "short": f"poor ~ {ASSETS}, {options}, stop=0.98",
    }
    tools = fit(lines, country(3000), **DESIGN).tools
    new = country(12_000, 2)
    full, short = (tools[name].score(new) for name in lines)
    is_same = full["poor"] == short["poor"]
    assert 0.975 < is_same[full["poor"] == 1].mean() < 1
    assert 0.975 < is_same[full["poor"] == 0].mean() < 1
    assert short["asked"].mean() < 8
    early = short["asked"] < short["asked"].max()
    for side in (0, 1):
        rows = early & (short["poor"] == side)
        assert short["probability"][rows].mean() == approx(
            full["probability"][rows].mean(), abs=0.02
        )
    if "card" in options:
        assert short["asked"].nunique() <= 3 and (short["score"].dropna() % 1 == 0).all()


def with_blanks(data):
    """One answer in fifty is blank, so that a blank is no fault."""
    rng = np.random.default_rng(3)
    return data.assign(**{name: data[name].mask(rng.random(len(data)) < 0.02) for name in ITEMS})


def as_collected(tool, data):
    """With every answer after the end of its interview left blank."""
    asked = tool.score(data)["asked"]
    later = {name: data[name].mask(asked <= at) for at, name in enumerate(asking_order(tool))}
    return data.assign(**later)


@pytest.mark.filterwarnings("ignore:Not scored, as the interview stopped")
@pytest.mark.parametrize("options", ["", ", card=true"])
def test_an_appeal_is_not_decided_on_questions_that_were_never_asked(options):
    line = f"poor ~ {ASSETS}, method=pmt, stop=0.99{options}"
    tool = fit(line, with_blanks(country(3000)), **DESIGN).tool
    full = country(3000, 2)
    record = as_collected(tool, full)
    first = asking_order(tool)[0]
    for data in (full, record):  # each appeal changes the first answer
        data[first] = np.roll(data[first], 1)
    truth, found = tool.score(full), povspec.score(tool, record, accept=ITEMS)
    needs_more = truth["asked"] > record[ITEMS].count(axis=1)
    assert needs_more.sum() > 100
    assert found["score"][needs_more].isna().all()
    assert found["score"][~needs_more].tolist() == approx(truth["score"][~needs_more].tolist())


@pytest.mark.filterwarnings("ignore:Not scored, as the interview stopped")
def test_a_moved_cut_keeps_the_order_and_so_serves_the_stopped_records():
    later = country(2000, 2)
    later.assign(consumption=0.9 * later["consumption"]).to_csv("later.csv", index=False)
    spec = {
        "welfare": "consumption", "lines": {"poor": 1000}, "validate": {"folds": 2, "bootstrap": 0},
        "models": {"m": f"poor ~ {ASSETS}, method=pmt, stop=0.99, card=true"},
        "waves": {"later": {"data": "later.csv", "refit": True}},
    }  # fmt: skip
    results = povspec.run(spec, data=country(2000))
    old, new = results.tool, results.wave_tools["m-later-recut"]
    assert new.decision.cut > old.decision.cut and asking_order(new) == asking_order(old)
    assert {s.asked for s in new.interview.stages} <= {s.asked for s in old.interview.stages}
    found, truth = povspec.score(new, as_collected(old, later)), new.score(later)
    is_decided = found["poor"].notna()
    assert 0.6 < is_decided.mean() < 1
    assert found["poor"][is_decided].tolist() == truth["poor"][is_decided].tolist()


def test_the_first_screen_names_a_size_of_household_that_stopping_turns_away():
    # Only those who live alone have `rare`, which makes them poor, and it is asked too late.
    data = coins(6000, 4, WORTH).assign(size=np.where(np.arange(6000) % 40, 4, 1))
    data["rare"] = 1 * ((data["size"] == 1) & (np.arange(6000) % 80 == 0))
    data["welfare"] *= np.exp(-3.0 * data["rare"])
    line = COIN_LINE.replace("fair,", "fair + rare,").replace("0.99", "0.9")
    spec = {
        "survey": {"size": "size"}, "welfare": "welfare", "lines": {"poor": ON_COINS["line"]},
        "indicators": {**dict.fromkeys(WORTH), "rare": {"cost": 1000}}, "models": {"m": line},
        "validate": {"folds": 2, "bootstrap": 50},
    }  # fmt: skip
    assert "costs most in households of size 1." in notes(povspec.run(spec, data=data))


def test_held_out_figures_are_those_of_the_stopped_interview():
    lines = {
        "full": f"poor ~ {ASSETS}, method=ols",
        "short": f"poor ~ {ASSETS}, method=ols, stop=0.9",
    }
    results = fit(
        lines, country(), **DESIGN | {"line": ["poor=1000", "low=700"]}, folds=3, by="urban"
    )
    full, short = (results.study.models[name].held_out.columns for name in lines)
    weight = results.study.survey.weight
    details = results["models"]["short"]["details"]
    is_same = full["poor"] == short["poor"]
    assert details["same_decision"] == approx(100 * np.average(is_same, weights=weight))
    assert details["same_decision"] < 99
    assert details["same_among_selected"] == approx(
        100 * np.average(is_same, weights=weight * full["poor"])
    )
    assert details["asked"] == approx(np.average(short["asked"], weights=weight))
    # Whatever moves the cut takes the full interview.
    assert results["models"]["short"]["other_lines"] == results["models"]["full"]["other_lines"]
    assert table(results, "short against poor, in sample: by share") == table(
        results, "full against poor, in sample: by share"
    )
    assert len(table(results, "short against its full interview, by urban")) == 2
    assert "of its 11 questions on average" in notes(results)


def test_row_order_and_the_scale_of_weights_change_nothing():
    data = country()
    shuffled = data.sample(frac=1, random_state=1).assign(weight=lambda d: d["weight"] * 1000)
    line = f"poor ~ {ASSETS}, method=probit, by=urban, stop=0.99"
    one, other = (fit(line, each, **DESIGN).score(data) for each in (data, shuffled))
    pd.testing.assert_frame_equal(one, other, atol=1e-6)


def test_one_question_is_an_interview_that_never_stops_early():
    scores = fit("poor ~ roof, method=ols, stop=0.99", country(), **DESIGN).score(country(50))
    assert (scores["asked"] == 1).all()


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("poor ~ tv + fan, method=ols, stop=99", "such as 0.99, not 99"),
        ("poor ~ tv + fan, method=ols, stop=1", "under 1"),
        ("~ tv + fan, method=pca, stop=0.99", "stop needs a cut"),
        ("poor ~ tv + fan, method=cluster, k=2, stop=0.99", "stop needs a ranking"),
        ("poor ~ tv + fan, method=boost, stop=0.99", "stop needs an additive score"),
    ],
)
def test_what_cannot_stop_is_refused(line, fault):
    with pytest.raises(povspec.PovspecError, match=fault):
        fit(line, country(300), **DESIGN)

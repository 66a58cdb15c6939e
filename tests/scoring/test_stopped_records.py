"""Files in which an interview that stopped has left the later questions blank."""

import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from support import DESIGN, country, fit, model

TERMS = "hhsize + roof + floor + toilet + water + tv + fridge + bank + rooms + earners + sofa"
pytestmark = pytest.mark.filterwarnings("ignore::povspec.scoring.summary.ListWarning")


@cache
def fitted():
    lines = {
        "stops": f"poor ~ {TERMS}, method=pmt, stop=0.99",
        "full": f"poor ~ {TERMS}, method=pmt",
    }
    return fit(lines, country(3000), **DESIGN)


@pytest.fixture
def tool():
    return fitted().tools["stops"]


def order():
    return fitted()["models"]["stops"]["details"]["order"]


def as_interviewed(households, tool, unasked=None):
    """The households as a form that stops would leave them."""
    asked = tool.score(households)["asked"]
    stopped = households.astype(dict.fromkeys(order(), object))
    for position, name in enumerate(order()):
        stopped.loc[asked <= position, name] = unasked
    return stopped


@pytest.mark.parametrize("size", [30, 250, 3000])
def test_a_stopped_record_scores_as_the_full_one(tool, size):
    households = country(size, 2)
    stopped = as_interviewed(households, tool)
    assert stopped[order()[-1]].isna().mean() > 0.5
    scores = povspec.score(tool, stopped)
    pd.testing.assert_frame_equal(scores, povspec.score(tool, households))
    assert scores["poor"].notna().all()


def test_no_gate_counts_an_unasked_question_as_blank(tool, cli):
    tool.save("tool.json")
    as_interviewed(country(600, 2), tool).to_csv("stopped.csv", index=False)
    printed = cli("score", "tool.json", "stopped.csv", "-o", "scores.csv")
    assert "Scored 600 of 600" in printed and "questions on average" in printed
    assert f"{order()[-1]} 5" not in printed.split("Blank answers")[1].split(".")[0]


def test_a_blank_in_a_question_that_was_reached_still_counts(tool):
    stopped = as_interviewed(country(600, 2), tool)
    first = next(name for name in order() if name not in ("bank", "rooms"))
    stopped.loc[0, first] = None
    assert povspec.score(tool, stopped)["reason"][0].startswith(f"{first}: no answer")
    stopped.loc[:200, first] = None
    with pytest.raises(povspec.PovspecError, match=f"column {first} looks miscoded"):
        povspec.score(tool, stopped)


def test_a_wrong_answer_counts_only_if_it_was_asked(tool):
    households = country(100, 2)
    scores = tool.score(households)
    early = int(scores["asked"].idxmin())
    households = households.astype(dict.fromkeys(order(), object))
    households.loc[early, order()[-1]] = -77
    pd.testing.assert_frame_equal(tool.score(households), scores)
    households.loc[early, order()[0]] = -77
    assert pd.isna(tool.score(households)["poor"][early])


@pytest.mark.parametrize("options", [{"cut": 0.3}, {"quota": 0.5}, {"rank": True}, {"full": True}])
def test_another_cut_or_a_rank_uses_every_answer(tool, options):
    households = country(500, 2)
    scores = povspec.score(tool, households, **options)
    expected = povspec.score(fitted().tools["full"], households, **options)
    pd.testing.assert_frame_equal(scores.drop(columns="asked"), expected)


@pytest.mark.parametrize("options", [{"quota": 0.5}, {"households": 9}, {"rank": True}])
def test_stopped_records_cannot_be_ranked(tool, options):
    with pytest.raises(povspec.PovspecError, match=r"of 500 interviews stopped early.*--full"):
        povspec.score(tool, as_interviewed(country(500, 2), tool), **options)


def test_a_few_stopped_records_do_not_lose_their_villages_places(tool):
    households = country(3000, 2).assign(village=lambda d: np.where(d.index < 12, "V", "rest"))
    mixed = pd.concat([as_interviewed(households[:12], tool), households[12:]])
    with pytest.raises(povspec.PovspecError, match=r"stopped early \(\d+ in V\).*--full"):
        povspec.score(tool, mixed, households=4, quota_by="village")


def test_estimate_needs_the_full_answers(tool):
    households = country(500, 2)
    rates = [povspec.estimate(each, households)["rate"][0] for each in fitted().tools.values()]
    assert rates[0] == approx(rates[1])
    with pytest.raises(povspec.PovspecError, match="interviews stopped early"):
        povspec.estimate(tool, as_interviewed(households, tool))


def test_another_cut_says_who_needs_the_rest_and_decides_nobody_wrongly(tool):
    households = country(1000, 2)
    scores = povspec.score(tool, as_interviewed(households, tool), cut=2)
    truth = povspec.score(fitted().tools["full"], households, cut=2)
    undecided = scores["poor"].isna()
    assert 50 < undecided.sum() < 950
    assert scores["reason"][undecided].str.contains("needs the rest").all()
    assert (scores["poor"][~undecided] == truth["poor"][~undecided]).all()


def test_the_parts_of_a_stopped_score_add_up(tool):
    scores = povspec.score(tool, country(200, 2), explain=True)
    parts = scores.filter(regex="^(constant|from_|expected_rest)")
    assert parts.sum(axis=1).tolist() == approx(scores["score"].tolist())
    early = scores["asked"] < len(order())
    assert (scores[f"from_{order()[-1]}"][early] == 0).all()
    assert np.allclose(scores["expected_rest"][~early], 0)


@pytest.mark.parametrize("damage", [{"slopes": []}, {"below": -1}, {"questions": []}])
def test_a_damaged_stage_is_refused(tool, tmp_path, damage):
    tool.save("tool.json")
    saved = json.loads((tmp_path / "tool.json").read_text())
    saved["interview"]["stages"][0] |= damage
    (tmp_path / "tool.json").write_text(json.dumps(saved))
    with pytest.raises(povspec.PovspecError, match="stage of the interview"):
        povspec.load("tool.json")


def test_results_list_only_the_questions_that_the_tool_asks():
    data = country().assign(useless=lambda d: d["hhid"] % 2, hhsize=lambda d: d["hhsize"])
    data["consumption"] = np.exp(7 + 5 * data["tv"] - 1e-6 * data["useless"] - 1)
    results = fit("poor ~ tv + useless, method=ols, card=true", data, **DESIGN)
    assert model(results)["indicators"] == ["tv"]

"""A household with a blank is decided where every possible answer gives the same decision."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from support import DESIGN, country, fit

DATA = country()
SETTLED = "no answer, but every possible answer gives the same decision"
POSSIBLE = {
    "tv": [0, 1],
    "urban": [0, 1],
    "roof": ["Thatch", "Iron", "Tile", "Concrete"],
    "hhsize": range(1, 21),
}


def test_by_hand():
    """A TV is worth 10, a fan 3 and a fridge 20, and under 12 is poor. The last is mostly blank."""
    line = "poor ~ 10*tv + 3*fan + 20*fridge, method=fixed, cutoff=below(12)"
    households = pd.DataFrame(
        [[0, None, 0], [1, None, 0], [None, 1, 1], [None, 0, 0], [None, 7, 1], [None, None, 1]],
        columns=["tv", "fan", "fridge"],
    )
    scored = fit(line, DATA, **DESIGN).tool.score(households)
    np.testing.assert_array_equal(scored["poor"], [1, np.nan, 0, 1, np.nan, np.nan])
    assert scored[["score", "probability"]].isna().all(axis=None)
    assert scored["reason"].tolist()[:4] == [
        f"fan: {SETTLED}",
        "fan: no answer, and the survey had no blanks here",
        f"tv: {SETTLED}",
        f"tv: {SETTLED}",
    ]


@pytest.mark.parametrize(
    ("terms", "is_exact"),
    [
        ("hhsize + roof + tv, method=pmt, card=true", True),
        ("hhsize + log(hhsize) + hhsize^2 + roof + tv, method=probit", True),
        ("hhsize + roof + tv, method=cluster, k=2", True),
        ("hhsize + roof + tv, method=cluster, k=3", False),
        ("hhsize * tv + roof:urban, method=ols", False),
        ("hhsize + roof + tv, method=pca, by=urban", False),
        ("I(hhsize / (1 + tv)) + roof, method=pmt", False),
    ],
)
def test_against_trying_every_answer(terms, is_exact):
    """No decision is ever wrong. With one table to a question, none that is sure is withheld."""
    line = f"poor ~ floor + fridge + earners + {terms}"
    tool = fit(line, DATA, **DESIGN, indicators={"hhsize": {"range": [1, 20]}}).tool
    everything = list(tool.by_name)
    decided = 0
    for blanks in (["tv"], ["roof"], ["hhsize"], ["tv", "roof"]):
        households = DATA[:150].drop(columns="hhid")
        scored = tool.score(households.assign(**dict.fromkeys(blanks, np.nan)), accept=everything)
        completed = [
            households.assign(**dict(zip(blanks, answers, strict=True)))
            for answers in product(*(POSSIBLE[name] for name in blanks))
        ]
        poor = tool.score(pd.concat(completed), accept=everything)["poor"].groupby(level=0)
        sure = poor.min().where(poor.min() == poor.max())
        expected = sure if is_exact else sure.where(scored["poor"].notna())
        np.testing.assert_array_equal(scored["poor"], expected)
        assert scored["reason"].str.endswith(SETTLED).equals(scored["poor"].notna())
        decided += scored["poor"].count()
    assert decided > 100


def test_a_blank_that_could_make_any_score_decides_nothing():
    """As land falls to 0, its log has no floor."""
    data = DATA[DATA["land"] > 0]
    tool = fit("poor ~ 1*log(land) + 15*tv, method=fixed, cutoff=below(1)", data, **DESIGN).tool
    assert tool.score(pd.DataFrame({"land": [None], "tv": [1]}))["poor"].isna().all()


def test_a_division_by_zero_is_not_mended_by_any_answer():
    data = DATA[DATA["earners"] > 0]
    line = "poor ~ 0.01*I(hhsize / earners) + 50*tv + 1*fan, method=fixed, cutoff=below(20)"
    household = pd.DataFrame({"hhsize": [4], "earners": [0], "tv": [1], "fan": [None]})
    assert fit(line, data, **DESIGN).tool.score(household)["poor"].isna().all()


def test_a_blank_that_has_its_own_points_is_left_open_too():
    """With no account the total is 0 or 1, but a blank one counts as the mean, over 30."""
    line = "poor ~ 100*bank + 1*tv + 1*fan + 1*fridge, method=fixed, cutoff=below(10)"
    household = pd.DataFrame({"bank": [None], "tv": [None], "fan": [0], "fridge": [0]})
    assert fit(line, DATA, **DESIGN).tool.score(household)["poor"].isna().all()


def test_the_reason_names_the_blank_and_not_the_term_that_needs_it():
    tool = fit("poor ~ log(hhsize) + tv, method=ols", DATA, **DESIGN).tool
    reason = tool.score(pd.DataFrame({"hhsize": [None], "tv": [0]}))["reason"][0]
    assert reason == "hhsize: no answer, and the survey had no blanks here"

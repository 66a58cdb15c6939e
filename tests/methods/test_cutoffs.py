import numpy as np
import pandas as pd
import pytest

from support import DESIGN, country, fit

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

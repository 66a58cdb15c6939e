from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import ks_2samp
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, calinski_harabasz_score

import povspec
from povspec_methods.clusters.cluster_count import calinski_harabasz, gap_margin
from povspec_methods.clusters.cluster_tests import ks_distance
from povspec_methods.clusters.descent import nearest_centre_objective
from povspec_methods.clusters.harmonic import harmonic_means
from povspec_methods.clusters.partition import Patterns
from povspec_methods.clusters.starts import Searches
from support import fit, model, notes, table


def planted(rows=600, seed=1):
    """Three groups that a and b part together, among noise and a noisy duplicate of a."""
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=rows)
    a, b = (group > 0) + rng.normal(0, 0.06, rows), (group > 1) + rng.normal(0, 0.06, rows)
    noise = {f"noise{i}": rng.normal(size=rows) for i in range(3)}
    return pd.DataFrame({"a": a, "b": b, "twin": a + rng.normal(0, 0.35, rows), **noise}), group


def clustered(options, data, **keywords):
    return fit(f"~ ., {options}", data, indicators={", ".join(data): {"sign": "+"}}, **keywords)


def test_median_centres_and_the_score_by_hand():
    data = pd.DataFrame({"x": [0, 1, 4, 16, 19, 20]})
    scored = clustered("method=cluster, k=2", data).score(pd.DataFrame({"x": [0, 7, 10, 20]}))
    assert scored["score"].tolist() == approx([-0.9, -0.3, 0, 0.9])  # centres 1 and 19, range 20
    assert scored["class"].tolist() == [1, 1, 1, 2]
    assert scored["poor"].tolist() == [1, 1, 1, 0]


def test_importance_decides_the_split():
    data = pd.DataFrame({"a": [0, 0, 1, 1] * 5, "b": [0, 1, 0, 1] * 5})
    for name in "ab":
        said = {"a, b": None, name: {"importance": 3, "sign": "+"}}
        assert (
            fit("~ ., method=cluster", data, indicators=said).score(data)["class"] == data[name] + 1
        ).all()


def test_the_gap_rule_on_the_papers_first_table():
    printed = {1: (0.368760, 0.004639), 2: (0.586392, 0.033150), 3: (0.391880, 0.010423)}
    assert gap_margin(printed.get, 1) == approx(0.368760 - 0.553242)  # goes on
    assert gap_margin(printed.get, 2) == approx(0.586392 - 0.381457)  # stops


def test_k_means_and_calinski_harabasz_agree_with_scikit_learn():
    x = planted()[0].to_numpy()[:, :3]
    patterns = Patterns.of(x, np.ones(len(x)))
    found = Searches(patterns, nearest_centre_objective("l2")).required(3).best
    assert found.cost * len(x) == approx(
        KMeans(3, n_init=20, random_state=0, tol=0).fit(x).inertia_
    )
    expected = calinski_harabasz_score(x, found.member[patterns.of_row])
    assert calinski_harabasz(patterns, found.member, len(x)) == approx(expected)


@pytest.mark.parametrize(
    "options",
    ["cluster, k=gap", "cluster, k=ch, distance=l2", "cluster, k=3, factors=2", "khm, k=3"],
)
def test_planted_groups_are_recovered_worst_first(options):
    data, group = planted()
    data = data.assign(b_again=data["b"] + np.random.default_rng(2).normal(0, 0.06, len(data)))
    if "khm" in options:  # percentiles would spread noise as wide as the groups
        data = data[["a", "b", "b_again"]].round()
    assert np.mean(clustered(f"method={options}", data).score(data)["class"] == group + 1) > 0.98


STRUCTURELESS = {
    "binary": lambda rng: rng.random((900, 8)) < np.linspace(0.15, 0.7, 8),
    "even": lambda rng: rng.random((900, 6)) < 0.5,
    "uniform": lambda rng: rng.random((900, 4)),
    "normal": lambda rng: rng.normal(size=(900, 4)),
    "skewed": lambda rng: rng.lognormal(size=(900, 3)),
    "mixed": lambda rng: np.column_stack(
        [rng.normal(size=(900, 2)), rng.integers(2, size=(900, 3))]
    ),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("draw", STRUCTURELESS.values(), ids=STRUCTURELESS)
@pytest.mark.slow
def test_gap_finds_no_poor_group_in_structureless_data(draw, seed):
    data = pd.DataFrame(draw(np.random.default_rng(seed))).add_prefix("x")
    results = clustered("method=cluster, k=gap", data)
    assert model(results)["details"]["k"] == 1
    assert not results.score(data)["poor"].any()
    assert "no distinct poor group was found" in repr(results)


def test_gap_finds_two_groups_in_binary_items():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.random((900, 8)) < rng.choice([0.25, 0.75], (900, 1))).add_prefix("x")
    assert model(clustered("method=cluster, k=gap", data))["details"]["k"] == 2


def test_gap_finds_groups_that_only_one_number_shows():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {"x": rng.normal(8 * rng.integers(2, size=900)), "noise": rng.normal(size=900)}
    )
    assert model(clustered("method=cluster, k=gap", data))["details"]["k"] == 2


def test_blinding_recovers_the_informative_indicators_and_saves_a_rule_on_them_alone():
    data, group = planted()
    results = clustered("method=cluster, k=3, select=blind(0.97)", data, folds=3)
    assert model(results)["indicators"] == ["a", "b"]
    assert model(results)["details"]["held_out_agreement"] > 97
    assert adjusted_rand_score(group, results.score(data[["a", "b"]])["class"]) > 0.97
    assert table(results, "best subset")[-1][1:] == [
        "a, b",
        approx(100, abs=1),
        "exhaustive",
        "10 of 10",
    ]
    assert table(results, "Stability")[-1][1] > 95


@pytest.mark.parametrize("fill", ["neighbours", "mean"])
def test_blinding_equals_brute_force(fill):
    rng = np.random.default_rng(4)
    level = rng.normal(size=(150, 1))
    x = np.round((level + rng.normal(size=(150, 5))) * [1, 2, 0.5, 4, 1])
    data, w = pd.DataFrame(x).add_prefix("x"), rng.integers(1, 4, 150)
    said = {"indicators": {"x*": {"sign": "+", "type": "number"}}, "weight": "w"}
    classify = fit("~ ., method=cluster, k=2", data.assign(w=w), **said).tool.score
    original, scaled = classify(data)["class"], x / np.ptp(x, axis=0)

    def agreement(kept):
        apart = np.linalg.norm(scaled[:, None, kept] - scaled[None, :, kept], axis=2)
        near = (apart <= np.sort(apart)[:, [9]] + 1e-12) | (fill == "mean")
        blinded = (near * w) @ x / (near @ w)[:, None]
        blinded[:, kept] = x[:, kept]
        return 100 * np.average(
            classify(pd.DataFrame(blinded).add_prefix("x"))["class"] == original, weights=w
        )

    results = fit(
        f"~ ., method=cluster, k=2, select=blind(0.97, fill={fill})", data.assign(w=w), **said
    )
    found = [row[2] for row in table(results, "best subset")]
    assert len(found) > 1
    assert found == approx(
        [max(map(agreement, map(list, combinations(range(5), n + 1)))) for n in range(len(found))]
    )


def test_the_ks_distance_matches_scipy():
    values, first = np.random.default_rng(1).normal(size=200).round(1), np.arange(200) < 80
    assert ks_distance(values, 1.0 * first, 1.0 * ~first) == approx(
        ks_2samp(values[first], values[~first]).statistic
    )


def test_a_split_that_sets_apart_the_rich_or_fails_a_dimension_is_called_out():
    rich = np.arange(100) >= 85
    data = {
        "car": rich,
        "pool": rich | (np.arange(100) == 0),
        "time": ~rich ^ (np.arange(100) == 1),
    }
    said = {"car, pool": {"dimension": "assets"}, "time": {"dimension": "leisure"}}
    text = notes(
        fit("~ ., method=cluster", data, indicators=said, derive={"y": "1 + car"}, welfare="y")
    )
    assert "sets apart the rich" in text
    said["time"]["sign"] = "+"
    assert "not the lowest on leisure" in notes(
        fit("~ ., method=cluster", data, indicators=said, derive={"y": "1 + car"}, welfare="y")
    )


def test_harmonic_means_reach_the_minimum_of_zhangs_objective():
    from scipy.optimize import minimize

    x = planted(200)[0].to_numpy()[:, :2]

    def objective(flat):
        return np.mean(
            3 / np.sum(np.linalg.norm(x[:, None] - flat.reshape(3, 2), axis=2) ** -3.5, axis=1)
        )

    best = minimize(
        objective, [0, 0, 1, 0, 1, 1], method="Nelder-Mead", options={"fatol": 1e-12, "xatol": 1e-7}
    )
    found = harmonic_means(
        Patterns.of(x, np.ones(200)), np.array([[0, 0], [0.1, 0], [0.2, 0.1]]), 3.5
    )
    assert found.cost == approx(best.fun, rel=1e-4)


def test_types_are_counted_described_flagged_and_carried_to_a_wave():
    rng = np.random.default_rng(1)

    def wave(name, shares, prices):
        kind = rng.choice(3, 900, p=shares)
        data = pd.DataFrame({"tenure": np.array(["own", "rent", "free"])[kind], "old": kind == 0})
        data.assign(income=prices * (3 - kind + rng.random(900) / 2)).to_csv(name)
        return np.bincount(kind) / 9

    then, now = wave("then.csv", [0.3, 0.4, 0.3], 1), wave("now.csv", [0.5, 0.3, 0.2], 50)
    spec = {"data": "then.csv", "welfare": "income", "indicators": ["tenure", "old", "income"]}
    results = povspec.run(
        {**spec, "models": {"m": "~ ., method=khm"}, "waves": {"2": {"data": "now.csv"}}}
    )
    assert model(results)["details"]["shares"] == approx(then[::-1])
    assert 'tenure: "free" for ' in table(results, "The classes")[0][3]
    assert [row[2] for row in table(results, "Shares in wave")] == approx(now[::-1])
    assert table(results, "other way round")[-1][-1] == approx(100)
    odd = pd.DataFrame({"tenure": ["own", "free"], "old": [1, 1], "income": [3.25, 3.25]})
    assert results.score(odd)["unusual"].tolist() == [0, 1]

"""The best partition whatever the seed, near ties, caps, and what a clustering may store."""

import json
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import povspec
from povspec.errors import PovspecError
from povspec.tool.saved.storage import to_json
from povspec_methods.clusters import starts
from povspec_methods.clusters.rounding import rounded_medians, rounded_range, rounded_up
from support import fit, model

ASSETS = "~ tv + fridge + fan + cooker + sofa + phone + iron + wardrobe + head_schooling"


def assets(options, seed=1):
    return fit(f"{ASSETS}, method={options}", "example:simulated:2000", seed=seed)


def clustered(options, data, **keywords):
    data = pd.DataFrame(data)
    signs = {", ".join(data): {"sign": "+"}}
    return fit(f"~ ., method={options}", data, indicators=signs, **keywords)


def details(results):
    return model(results)["details"]


def first_screen(results):
    return " ".join(repr(results).split())


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_k_medians_equals_brute_force_over_every_set_of_centres(k):
    rng = np.random.default_rng(k)
    x = rng.normal(size=(300, 1)) + 1.5 * rng.normal(size=(300, 5)) > 0
    corners = np.array(list(product([0, 1], repeat=5)))
    patterns, counts = np.unique(x, axis=0, return_counts=True)
    apart = np.abs(corners[:, None] - patterns).sum(axis=2).astype(np.int8)
    least = (apart[np.array(list(combinations(range(32), k)))].min(axis=1) @ counts).min() / 300
    data = pd.DataFrame(x).add_prefix("x")
    fits = [details(clustered(f"cluster, k={k}", data, seed=seed)) for seed in (1, 2)]
    assert [summary["mean_distance"] for summary in fits] == approx([least, least])
    assert fits[0]["shares"] == fits[1]["shares"]


# R, with each column of x over its range:
# kmeans(x, k, nstart = 20000, iter.max = 100)$tot.withinss / 2000
@pytest.mark.parametrize(("k", "least"), [(2, 1.44011462), (3, 1.29510843)])
def test_k_means_equals_the_best_of_many_starts_in_r(k, least):
    assert details(assets(f"cluster, k={k}, distance=l2"))["mean_distance"] == approx(least)


# By brute force over every pair of the 2^8 x 19 possible median centres, the least sum of
# distances is 78,747 / 18. Under it, 979 of the 2,000 households are in the poorer class.
@pytest.mark.parametrize("seed", [1, 2, 5])
@pytest.mark.slow
def test_gap_gives_the_best_partition_whatever_the_seed_and_a_near_tie_as_a_range(seed):
    results = assets("cluster, k=gap", seed)
    assert details(results)["mean_distance"] == approx(78_747 / 18 / 2000)
    assert details(results)["shares"][0] == approx(48.95)
    assert "the range is the result: 2 to 3 classes fit about equally well" in first_screen(results)


@pytest.mark.slow
def test_the_seed_does_not_move_the_poor_among_three_classes():
    shares = {tuple(details(assets("cluster, k=3", seed))["shares"]) for seed in (1, 2, 5)}
    assert len(shares) == 1


@pytest.mark.parametrize("method", ["cluster", "khm"])
def test_starts_go_on_until_ten_agree_unless_their_number_is_given(method):
    results = assets(f"{method}, k=3")
    made = details(results)["starts"]
    assert details(results)["starts_agreeing"] == 10
    assert f"10 of {made} starts found the best partition." in model(results)["notes"]
    assert details(assets(f"{method}, k=3, starts=4"))["starts"] == 4
    assert details(assets(f"{method}, k=2, starts=25"))["starts"] == 25


def test_a_search_that_ends_at_its_cap_says_so(monkeypatch):
    monkeypatch.setattr(starts, "_THOROUGH_WORK", 0)
    noise = pd.DataFrame(np.random.default_rng(1).random((300, 8))).add_prefix("x")
    results = clustered("cluster, k=8, distance=l2", noise.add(noise["x0"], axis=0))
    assert details(results)["starts_at_cap"]
    assert "1 of 100 starts found the best partition" in first_screen(results)
    assert "reached its cap before 10 agreed" in first_screen(results)


def three_heaps(low, middle, high):
    return {"x": np.repeat([0, 5, 10], [low, middle, high])}


@pytest.mark.parametrize("options", ["", ", select=blind(0.9)"])
def test_partitions_that_all_but_tie_give_a_range_on_the_first_screen(options):
    # The middle heap joins either end: sums of squares of 25 x 40 x 20 / 60 and 25 x 41 x 20 / 61.
    results = clustered(f"cluster, distance=l2{options}", three_heaps(41, 20, 40))
    assert details(results)["shares"][0] == approx(4100 / 101)
    assert details(results)["class_1_range"] == approx([4100 / 101, 6100 / 101])
    assert "the range is the result" in first_screen(results)
    assert "from 41% to 60% in class 1" in first_screen(results)


def test_a_clear_best_partition_gives_no_range():
    results = clustered("cluster, distance=l2", three_heaps(900, 200, 100))
    assert details(results)["class_1_range"] == approx([75, 75])
    assert "near tie" not in first_screen(results)


def test_a_near_tie_in_k_gives_the_range_of_k():
    # Halving one of two heaps, by an item of importance c, adds about c^2 / 2 to RS: here 0.0096.
    data = pd.DataFrame(list(product([0, 1], repeat=2)) * 10, columns=["a", "b"])
    settings = {"a": {"sign": "+"}, "b": {"sign": "+", "importance": 0.14}}
    results = fit("~ ., method=khm", data, indicators=settings)
    assert details(results)["k"] == 2
    assert details(results)["k_range"] == [2, 4]
    assert "2 to 4 classes fit about equally well" in first_screen(results)


def four_groups():
    """Steps of a ladder. Each step brings two items."""
    group = np.arange(120) % 4
    noise = np.random.default_rng(1).normal(0, 0.02, (120, 6))
    items = (group[:, None] > [0, 0, 1, 1, 2, 2]) + noise
    return pd.DataFrame(items).add_prefix("x").assign(y=1.0 + group)


@pytest.mark.parametrize("rule", ["khm, k=rs", "cluster, k=gap", "cluster, k=ch"])
@pytest.mark.parametrize(("max_k", "wants_more"), [(3, True), (4, False)])
@pytest.mark.slow
def test_a_rule_says_that_it_stopped_at_the_cap_only_if_it_wanted_more(rule, max_k, wants_more):
    data = four_groups().round(0 if "khm" in rule else 6)  # percentiles would magnify the noise
    results = fit(f"~ ., method={rule}, max_k={max_k}", data, indicators="x*", welfare="y")
    assert details(results)["k"] == max_k
    assert details(results)["k_at_cap"] == wants_more
    assert (f"stopped at the cap, max_k={max_k}" in first_screen(results)) == wants_more


@pytest.mark.parametrize(("max_k", "wants_more"), [(8, True), (15, False)])
def test_rs_says_that_it_stopped_at_eight_where_it_wants_fifteen(max_k, wants_more):
    # Fifteen equal heaps on the corners of a cube, whose variance is just under 1. Parting two
    # neighbours adds (2 / 15) / 4 = 0.033 to RS, so the rule goes on until each heap is a type.
    corners = list(product([0, 1], repeat=4))[:15]
    data = pd.DataFrame(corners * 4).add_prefix("x")
    results = clustered(f"khm, k=rs, max_k={max_k}", data)
    assert details(results)["k"] == max_k
    assert (f"k=rs stopped at the cap, max_k={max_k}" in first_screen(results)) == wants_more


@pytest.mark.parametrize("method", ["cluster", "cluster, distance=l2", "khm"])
def test_no_class_has_fewer_than_three_households(method):
    data = {"a": [0] * 20 + [1] * 20 + [1, 1], "b": [0] * 20 + [1] * 20 + [2, 2]}
    # The percentiles of khm have already put the last two households with their neighbours.
    fault = "only 2 different ways" if method == "khm" else "k=3 leaves fewer than 3 households"
    with pytest.raises(PovspecError, match=fault):
        clustered(f"{method}, k=3", data)
    three = {name: [*values, values[-1]] for name, values in data.items()}
    assert min(details(clustered(f"{method}, k=3", three))["shares"]) == approx(300 / 43)


def test_the_best_eligible_partition_stands_in_for_one_that_isolates_a_household():
    # The sum of squares is 302 with the last household alone, and 368 with it in the middle heap.
    data = pd.DataFrame({"x": [0] * 20 + [5.5] * 20 + [10], "w": [1] * 40 + [200]})
    settings = {"indicators": {"x": {"sign": "+"}}, "weight": "w"}
    results = fit("~ x, method=cluster, distance=l2", data, **settings)
    assert results.score(data)["class"].tolist() == [1] * 20 + [2] * 21


def test_an_outlier_is_a_fault_whose_cure_works():
    data = pd.DataFrame({"x": [*np.linspace(10, 20, 50), *np.linspace(200, 400, 50), 50_000]})
    settings = {"indicators": {"x": {"sign": "+"}}}
    with pytest.raises(PovspecError, match="use its log"):
        povspec.fit("~ x, method=cluster, distance=l2", data, **settings)
    pair = pd.concat([data, data[-1:]], ignore_index=True)  # so that neither holds the variance
    with pytest.raises(PovspecError, match="use its log"):
        povspec.fit("~ x, method=cluster, distance=l2", pair, **settings)
    assert "fewer than 3 households" in first_screen(clustered("cluster, k=gap, distance=l2", pair))
    logged = {"derive": {"z": "log(x)"}, "indicators": {"z": {"sign": "+"}}}
    cured = fit("~ z, method=cluster, distance=l2", data, **logged)
    assert details(cured)["shares"][0] == approx(5000 / 101)


def test_a_tool_holds_neither_the_largest_amount_nor_a_median_households():
    amounts = [0, 1234.56, 2345.67, 41234.56, 52345.67, 63456.78]
    saved = json.loads(to_json(clustered("cluster", {"x": amounts}).tool))
    effects = [part["effects"][0] for part in saved["rule"]["sums"]]
    assert [1 / effect["weight"] for effect in effects] == approx([70_000, 70_000])
    assert [effect["centre"] for effect in effects] == [1230, 52_300]


def test_a_tool_does_not_tell_a_largest_herd_of_21_from_one_of_24():
    tools = [
        clustered("cluster", {"cows": [0] * 20 + [12] * 20 + [most]}).tool for most in (21, 24)
    ]
    first, second = (json.loads(to_json(tool))["rule"]["sums"] for tool in tools)
    assert first == second
    assert first[0]["effects"][0]["weight"] == approx(1 / 25)


def test_rounding_by_hand():
    widths = [1, 7, 18, 23, 91, 0.1 + 0.2, 101, 63456.78]
    assert [rounded_range(width) for width in widths] == [1, 7, 18, 25, 100, 0.3, 120, 70_000]
    values = [1, 20, 0.1 + 0.2, 101, 63456.78, 0.001234]
    assert [rounded_up(value, 2) for value in values] == [1, 20, 0.3, 110, 64_000, 0.0013]
    medians, deviations = np.array([[1987, 9.6342, 1 / 3]]), np.array([[12, 0.4, 0]])
    assert rounded_medians(medians, deviations).tolist() == [[1987, 9.63, 1 / 3]]

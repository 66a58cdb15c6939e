"""Standard errors, degrees of freedom and intervals of groups, however few their clusters."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from povspec.survey import weighted
from povspec.survey.design import Design
from povspec.survey.intervals import Limits, share_limits
from povspec.survey.variance import Sample
from povspec.validation import bootstrap

# Strata of three clusters, two and one. Group 2 lies in one cluster.
CLUSTER = np.arange(24) // 4
STRATUM = np.array([0, 0, 0, 1, 1, 2])[CLUSTER]
W = np.array([1.0, 2, 3, 1, 4, 2])[CLUSTER] * np.tile([1, 1, 2, 1], 6)
Y = np.array([*"111000101000110100011111"], float)
GROUP = np.array([*"001101111111000111220011"], int)


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_group_means_are_those_of_svyby_but_one_cluster_has_no_error(scale):
    rows = np.random.default_rng(1).permutation(24)
    design = Design.of(STRATUM[rows], CLUSTER[rows])
    means = design.group_means(Y[rows], scale * W[rows], GROUP[rows], 4)
    # R, with survey.lonely.psu = "adjust". It gives group 2 a standard error of 3e-17.
    assert means.mean == approx([0.6666666667, 0.3902439024, 1 / 3, np.nan], nan_ok=True)
    assert means.se == approx([0.1924500897, 0.1562813590, np.nan, np.nan], nan_ok=True)
    assert means.sample.clusters.tolist() == [4, 6, 1, 0]
    assert np.isnan(design.mean(np.where(GROUP == 2, Y, np.nan)[rows], W[rows]).se)


@pytest.mark.parametrize(
    ("stratum", "rows", "from_r"),
    [(STRATUM, slice(None), 0.1406741734), (CLUSTER, slice(12), 0.1108329852)],
    ids=["one lonely stratum among others", "three lonely strata"],
)
def test_the_bootstrap_and_linearisation_have_one_rule_for_lonely_strata(stratum, rows, from_r):
    design = Design.of(stratum[rows], CLUSTER[rows])
    assert design.mean(Y[rows], W[rows]).se == approx(from_r)
    boot = bootstrap.rao_wu(design, 20_000, 1)
    assert bootstrap.Interval(boot.mean(Y[rows], W[rows])).se == approx(from_r, rel=0.015)
    assert boot.factors.any(axis=0).all()


def test_lonely_strata_past_counting_still_make_few_units(monkeypatch):
    monkeypatch.setattr("povspec.survey.replicates.MOST_UNITS", 300)
    cluster, y, w = np.arange(2000), np.random.default_rng(1).normal(size=2000), np.ones(2000)
    boot = bootstrap.rao_wu(Design.of(cluster, cluster), 2000, 1)
    assert len(boot.factors) == 300
    assert bootstrap.Interval(boot.mean(y, w)).se == approx(y.std() / 2000**0.5, rel=0.12)


def sample_of(stratum, weight):
    """With one household a cluster; those of weight 0 are outside the group."""
    cluster = np.arange(len(stratum))
    design = Design.of(np.array(stratum), cluster)
    return design.group_means(1.0 * cluster, np.array(weight, float), 0 * cluster, 1).sample


def test_degrees_of_freedom_of_equal_clusters_are_the_textbooks():
    strata = sample_of(np.arange(12) // 3, [1] * 12)
    assert (strata.degrees, strata.variance_ratio) == approx((12 - 4, 1))
    # Four of a stratum's fifty clusters: linearisation has 50/49 where Student has 4/3.
    part = sample_of([0] * 50, [1] * 4 + [0] * 46)
    assert (part.degrees, part.variance_ratio) == approx((3, 50 / 49 / (4 / 3)))
    # Clusters less strata would leave none to two clusters in different strata.
    apart = sample_of([0, 0, 0, 1, 1, 1], [1, 0, 0, 1, 0, 0])
    assert apart.multiplier == approx(stats.t.ppf(0.975, 1) * 2**0.5)


@pytest.mark.parametrize("seed", range(5))
def test_degrees_of_freedom_of_unequal_clusters_are_those_of_the_matrices(seed):
    rng = np.random.default_rng(seed)
    stratum = np.repeat(range(4), [6, 3, 2, 1])
    weight = rng.lognormal(0, 0.7, 12) * (rng.random(12) < 0.75)
    share, size = weight / weight.sum(), np.bincount(stratum)[stratum]
    form = np.where(stratum == stratum[:, None], -1 / np.maximum(size - 1, 1), 0)
    np.fill_diagonal(form, 1)
    residuals = share[:, None] * (np.eye(12) - share)
    roots = np.linalg.eigvalsh(residuals.T @ form @ residuals)
    sample = sample_of(stratum, weight)
    assert sample.variance_ratio == approx(roots.sum() / (share @ share))
    assert sample.degrees == approx(roots.sum() ** 2 / (roots @ roots))


def test_a_cluster_that_holds_nearly_all_the_weight_leaves_one_degree():
    assert sample_of([0] * 9, [1e5] + [1] * 8).degrees == approx(1)


def simple_sample(hits, households):
    share = hits / households
    se = (share * (1 - share) / households) ** 0.5
    return share_limits(share, se, Sample(households, households, np.inf, 1))


@pytest.mark.parametrize(
    ("hits", "households", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (0, 20, 0, 0.1611), (1, 29, 0.0061, 0.1718), (20, 20, 0.8389, 1)],
)
def test_a_simple_samples_share_has_newcombes_published_limits(hits, households, low, high):
    limits = simple_sample(hits, households)
    assert (limits.low, limits.high) == approx((low, high), abs=6e-5)


def test_a_difference_has_newcombes_published_limits():
    change = simple_sample(56, 70) - simple_sample(48, 80)
    assert (change.low, change.high) == approx((0.0524, 0.3339), abs=6e-5)
    assert np.isnan((change - Limits(0.5, np.nan, np.nan)).low)


def test_clusters_that_nearly_agree_give_no_narrower_a_share_than_a_simple_sample():
    limits = share_limits(81 / 263, 1e-5, Sample(263, 2, 1, 1), binary=True)
    assert (limits.low, limits.high) == approx((0.2553, 0.3662), abs=6e-5)


@pytest.mark.parametrize(
    ("percents", "firsts"),
    [
        ([1] * 100, range(1, 11)),
        ([40, 30, 30], [1, 5, 8]),
        ([47] + [1] * 53, [1, 6, 7, 8, 9, 10]),
        ([35, 10, 55], [1, 5, 6]),
        ([100], [1]),
    ],
)
def test_deciles_that_one_value_fills_are_joined(percents, firsts):
    spans = weighted.quantile_spans(np.arange(len(percents)) * 1.0, np.array(percents, float), 10)
    assert [span[0] for span in spans] == [*firsts]
    assert [decile for span in spans for decile in span] == [*range(1, 11)]

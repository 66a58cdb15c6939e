"""Design variance by linearisation, and each group's degrees of freedom.

Clusters are taken as drawn with replacement within strata. With z the weighted total of a
cluster, a stratum of n clusters adds

    n / (n - 1) * sum(z^2) - sum(z)^2 / (n - 1)

to the variance of a total (Wolter 2007, Introduction to Variance Estimation, chapter 2). A
stratum's only cluster is centred on the mean of all clusters, as by R's
`survey.lonely.psu = "adjust"`. Every function works from sums, so the households can stream.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import stdtrit

from povspec.arrays import Floats, Ints

# The sums that a group's mean needs, each with the power of the weights that it holds.
# Here w is a cluster's weight in the group, and y is its weighted total.
TERMS = {
    "households": 0, "clusters": 0, "w": 1, "w2": 2, "w3": 3, "w4": 4, "w5": 5,
    "y": 1, "wy": 2, "y2": 2,
}  # fmt: skip
_ROUNDING = 1e-13  # a smaller share of a sum of squares is rounding error


def stratum_factors(sizes: Ints) -> tuple[Floats, Floats]:
    """For strata with so many clusters: the factors of sum(z^2) and of sum(z)^2."""
    others = np.maximum(sizes - 1, 1)
    return sizes / others, (sizes > 1) / others


def covariance_of_totals(clusters: Iterable[tuple[Ints, Floats]], sizes: Ints) -> Floats:
    """The design covariance of totals, from batches of clusters' strata and rows of totals.

    `sizes` counts each stratum's clusters. Those that never come have totals of zero.
    """
    scale, centring = stratum_factors(sizes)
    squares: Any = 0.0
    sums: Any = 0.0
    for stratum, totals in clusters:
        scaled = totals * np.sqrt(scale[stratum, None])
        squares += scaled.T @ scaled
        sums += np.array([np.bincount(stratum, total, len(sizes)) for total in totals.T]).T
    lonely = sums[sizes == 1]
    centred = lonely - sums.sum(axis=0) / sizes.sum()
    within = squares - (sums.T * centring) @ sums - lonely.T @ lonely
    return np.asarray(within + centred.T @ centred)


def replicate_factors(size: int, count: int, rng: np.random.Generator) -> Floats:
    """Rao-Wu factors for one stratum: a row for each cluster, and a column for each replicate.

    Of n clusters, n - 1 are drawn with replacement and scaled by n / (n - 1) (Rao, Wu and Yue
    1992). A stratum's only cluster is dropped or doubled, which adds z^2 as linearisation does.
    """
    if size == 1:
        return 2 * rng.integers(2, size=(1, count)).astype(np.float64)
    draws = rng.integers(size, size=(count, size - 1))
    draws *= count
    draws += np.arange(count)[:, None]
    times = np.bincount(draws.ravel(), minlength=size * count).reshape(size, count)
    return (np.arange(size) * size / (size - 1)).take(times)


def design_degrees(stratum: Ints) -> int:
    """Design degrees of freedom, as in R and Stata: clusters less strata, and at least 1.

    `stratum` has an entry for each cluster.
    """
    return max(len(stratum) - len(np.unique(stratum)), 1)


@dataclass(frozen=True, eq=False)
class Sample:
    """How much evidence stands behind an estimate. Each field is a number, or one a group."""

    households: Any
    clusters: Any
    degrees: Any  # of freedom; NaN where there is no interval, as with one cluster
    variance_ratio: Any  # the linearised variance's expectation over the true variance

    @property
    def multiplier(self) -> Any:
        """How many linearised standard errors make the margin of a 95% interval."""
        return stdtrit(self.degrees, 0.975) / np.sqrt(self.variance_ratio)


@dataclass(frozen=True, eq=False)
class GroupMeans:
    """Each group's weighted mean. Its standard error is that of R's `svyby`."""

    mean: Floats
    se: Floats
    sample: Sample


def cluster_terms(households: Floats, w: Floats, y: Floats) -> Floats:
    """A row of TERMS for each cluster of a group. Weights are best scaled to about 1."""
    w2 = w * w
    return np.array([households, w > 0, w, w2, w2 * w, w2 * w2, w2 * w2 * w, y, w * y, y * y]).T


def group_means(sums: Floats, group: Ints, size: Ints, groups: int) -> GroupMeans:
    """Each group's mean, from the sums of `cluster_terms` over its clusters in each stratum.

    For each row of `sums`, `group` numbers its group, and `size` counts all the clusters of its
    stratum, in the group or not.
    """
    terms = dict(zip(TERMS, sums.T, strict=True))

    def by_group(values: Floats) -> Floats:
        return np.asarray(np.bincount(group, values, groups), float)

    weight = np.where(by_group(terms["w"]) > 0, by_group(terms["w"]), np.nan)
    terms = {name: terms[name] / weight[group] ** power for name, power in TERMS.items()}
    mean = by_group(terms["y"])
    # A cluster's z is y - mean * w. These add to zero, so a lonely cluster is already centred.
    z = terms["y"] - mean[group] * terms["w"]
    z2 = terms["y2"] - 2 * mean[group] * terms["wy"] + mean[group] ** 2 * terms["w2"]
    scale, centring = stratum_factors(size)
    variance = by_group(scale * z2 - centring * z**2)
    variance = np.where(variance > _ROUNDING * by_group(terms["y2"]), variance, 0)

    households, clusters = by_group(terms["households"]), by_group(terms["clusters"])
    ratio, degrees = _satterthwaite(terms, group, size, groups)
    measurable = (clusters > 1) & (ratio > _ROUNDING)
    degrees = np.where(measurable, np.clip(degrees, 1, clusters - 1), np.nan)
    sample = Sample(households, clusters, degrees, np.where(measurable, ratio, np.nan))
    mean = np.where(np.isnan(weight), np.nan, mean)
    return GroupMeans(mean, np.where(measurable, np.sqrt(variance), np.nan), sample)


def _satterthwaite(
    terms: dict[str, Floats], group: Ints, size: Ints, groups: int
) -> tuple[Floats, Floats]:
    """The bias and the degrees of freedom of each group's linearised variance.

    The working model is that the means of a group's clusters are independent, with variance 1
    (Bell and McCaffrey 2002, Survey Methodology 28). Let a be the clusters' shares of the group's
    weight, d = a^2 and D = diag(d). The true variance is s = sum(d). The estimate is z'Qz, where Q
    holds the `stratum_factors`, and z has covariance B = D - ad' - da' + s aa'. So its expectation
    is tr(QB), and its degrees of freedom are tr(QB)^2 / tr(QBQB).

    With m equal clusters in one stratum the degrees are m - 1, and with whole strata of equal
    size they are clusters less strata. Unequal weights give fewer.
    """
    a1, a2, a3, a4, a5 = (terms[name] for name in ("w", "w2", "w3", "w4", "w5"))
    scale, centring = stratum_factors(size)

    def by_group(values: Floats) -> Floats:
        return np.asarray(np.bincount(group, values, groups), float)

    s = by_group(a2)
    aqa = by_group(scale * a2 - centring * a1 * a1)
    aqd = by_group(scale * a3 - centring * a1 * a2)
    dqd = by_group(scale * a4 - centring * a2 * a2)
    trace_qdqd = by_group(a4 + centring**2 * (a2 * a2 - a4))
    aqdqa = by_group(scale**2 * a4 - 2 * scale * centring * a1 * a3 + centring**2 * a1 * a1 * a2)
    aqdqd = by_group(
        scale**2 * a5 - scale * centring * (a1 * a4 + a2 * a3) + centring**2 * a1 * a2 * a2
    )
    trace_qb = s - 2 * aqd + s * aqa
    trace_qbqb = trace_qdqd + 2 * s * aqdqa - 4 * aqdqd
    trace_qbqb += (s * aqa) ** 2 - 4 * s * aqa * aqd + 2 * aqd**2 + 2 * aqa * dqd
    with np.errstate(invalid="ignore", divide="ignore"):
        return trace_qb / s, trace_qb**2 / np.maximum(trace_qbqb, _ROUNDING * s**2)

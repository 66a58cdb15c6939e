"""The poor as a cluster (Caruso, Sosa-Escudero and Svarc, 2011)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.rounding import rounded_medians, rounded_range


def cluster(
    m: pp.Matrix,
    *,
    k: pp.Count | Literal["gap", "ch"] = 2,
    distance: Literal["l1", "l2"] | None = None,
    factors: pp.Count | None = None,
    starts: pp.Count | None = None,
    max_k: pp.Count = 8,
) -> pp.Fit:
    """Clusters range-standardised indicators; the worst-off class is the poor. `distance=l1`
    (the default) has median centres, and `l2` is k-means. `factors` runs k-means on that many
    varimax factor scores. `k=gap` and `k=ch` choose up to `max_k` clusters. Random starts go on
    until ten agree on the best partition, unless `starts` fixes their number.

    It minimises sum w min_c d(x, c) over the centres c, where d is the sum of absolute differences
    for l1, and of squared differences for l2.
    """
    from povspec_methods.clusters.cluster_count import ChosenCount, ClusterCount
    from povspec_methods.clusters.cluster_tests import projection_test, stability
    from povspec_methods.clusters.descent import nearest_centre_objective
    from povspec_methods.clusters.near_ties import conclude
    from povspec_methods.clusters.partition import Patterns, distances
    from povspec_methods.clusters.starts import Searches

    metric: Literal["l1", "l2"] = "l2" if factors else distance or "l1"
    scale = range_scale(m, metric)
    factor_tables = list[pp.Exhibit]()
    axes = np.diag(scale)
    if factors:
        axes, factor_tables = _factor_axes(m, factors)

    def transform(x: pp.Floats) -> pp.Floats:
        return x @ axes if factors else x * scale

    def score_of(centres: pp.Floats) -> pp.Score:
        if factors:  # |z - c|^2 less the |z|^2 that all classes share is linear in x
            return pp.Score.linear(-2 * centres @ axes.T, np.sum(centres**2, axis=1))
        if metric == "l1":
            member = pp.nearest_class(distances(patterns.x, centres, metric))
            spread = patterns.mean_deviations(centres, member)
            medians = rounded_medians(centres / scale, spread / scale)
            return pp.Score.distances(medians, scale, "absolute")
        return pp.Score.distances(centres / scale, scale**2, "square")

    patterns = Patterns.of(transform(m.x), m.w)
    searches = Searches(patterns, nearest_centre_objective(metric), starts, m.seed)
    counter = ClusterCount(m, transform, searches, max(max_k, 2))
    count = counter.choose(k) if isinstance(k, str) else ChosenCount(k)
    search = searches.required(count.k)
    other_counts = [searches.thorough(other) for other in count.near_ties]
    fit = conclude(m, count, search, other_counts, score_of, must_order=True)

    def exhibits() -> list[pp.Exhibit]:
        tables = [*factor_tables, *(counter.exhibits(count.k) if isinstance(k, str) else ())]
        if count.k == 1:
            return tables
        x = transform(m.x)
        member = pp.nearest_class(fit.score(m.x))

        def refit(resample: Patterns) -> pp.Ints | None:
            repeat = replace(searches, patterns=resample).quick(count.k)
            return pp.nearest_class(distances(repeat.best.centres, x, metric).T) if repeat else None

        return [
            *tables,
            projection_test(x, m.w, member, m.seed),
            stability(m, patterns, member, refit),
        ]

    statistics = [
        pp.Statistic("distance", metric, pp.phrase("distance")),
        pp.Statistic("mean_distance", search.best.cost, pp.phrase("mean distance")),
    ]
    return replace(fit, statistics=[*statistics, *fit.statistics], exhibits=exhibits)


def range_scale(m: pp.Matrix, distance: str) -> pp.Floats:
    """The multiplier of each column that makes an indicator's range equal its importance.

    Two answers of a category differ in two dummies, so each dummy counts half, unless the category
    has only one. A number's range is rounded up, because the exact one would give away the largest
    amount.
    """
    half = 0.5 if distance == "l1" else np.sqrt(0.5)
    dummies = Counter(f.question.name for f in m.features if f.kind == "answer")
    spans = [
        f.question.importance * (half if dummies[f.question.name] > 1 else 1) for f in m.features
    ]
    ranges = [
        rounded_range(width) if feature.kind == "number" else width
        for feature, width in zip(m.features, np.ptp(m.x, axis=0), strict=True)
    ]
    return np.asarray(np.array(spans) / ranges)


def _factor_axes(m: pp.Matrix, count: int) -> tuple[pp.Floats, list[pp.Exhibit]]:
    """The matrix from raw columns to varimax factor scores, and the table of loadings.

    The scores are Thomson's regression scores, z R^-1 L, for standardised columns z, their
    correlations R and the loadings L.
    """
    from statsmodels.multivariate.factor import Factor

    moments = m.moments()
    if count >= len(m.features):
        raise pp.PovspecError(f"factors={count} needs more than {count} columns")
    singular = np.linalg.eigvalsh(moments.correlation)[0] < 1e-9
    result = Factor(corr=moments.correlation, n_factor=count, smc=not singular).fit()
    if result.loadings.shape[1] > 1:
        result.rotate("varimax")
    loadings = np.real(np.asarray(result.loadings))
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    header = [
        pp.phrase("Item"),
        *(pp.phrase("Factor {number}", number=j + 1) for j in range(loadings.shape[1])),
    ]
    rows = [[name, *row] for name, row in zip(m.names, loadings.tolist(), strict=True)]
    axes = np.linalg.pinv(moments.correlation, 1e-9) @ loadings / moments.sd[:, None]
    return axes, [pp.Table(pp.phrase("Rotated factor loadings"), header, rows)]


def _check(questions: Sequence[pp.Question], options: Mapping[str, Any]) -> None:
    if options["factors"] and options["distance"] == "l1":
        raise pp.PovspecError("factor scores are clustered by k-means, so leave out distance=l1")


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    """Registers `cluster`."""
    return [pp.Method("cluster", cluster, gives="classes", encoding="distance", check=_check)]

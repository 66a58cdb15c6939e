"""The poor as a cluster (Caruso, Sosa-Escudero and Svarc, 2011)."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

import povspec.plugin as pp
from povspec.tool.decision import nearest_class


def cluster(
    m: pp.Matrix,
    *,
    k: pp.Count | Literal["gap", "ch"] = 2,
    distance: Literal["l1", "l2"] | None = None,
    factors: pp.Count | None = None,
    starts: pp.Count = 10,
    max_k: pp.Count = 8,
) -> pp.Fit:
    """Clusters range-standardised indicators; the worst-off class is the poor. `distance=l1`
    (the default) has median centres, and `l2` is k-means. `factors` runs k-means on that many
    varimax factor scores. `k=gap` and `k=ch` choose up to `max_k` clusters."""
    from povspec_methods.cluster_count import ClusterCount
    from povspec_methods.cluster_tests import projection_test, stability
    from povspec_methods.partition import Partition, Patterns, best_partition, distances

    metric: Literal["l1", "l2"] = "l2" if factors else distance or "l1"
    scale, shown = range_scale(m, metric), list[pp.Exhibit]()
    axes = np.diag(scale)
    if factors:
        axes, shown = _factor_axes(m, factors)

    def partition(patterns: Patterns, count: int) -> Partition:
        return best_partition(patterns, count, metric, starts, m.seed)

    counter = ClusterCount(
        m, lambda x: x @ axes if factors else x * scale, partition, max(max_k, 2)
    )
    count = counter.choose(k) if isinstance(k, str) else k
    centres = counter.partition(count).centres
    if factors:  # |z - c|^2 less the |z|^2 that all classes share is linear in x
        score = pp.Score.linear(-2 * centres @ axes.T, np.sum(centres**2, axis=1))
    elif metric == "l1":
        score = pp.Score.distances(centres / scale, scale, "absolute")
    else:
        score = pp.Score.distances(centres / scale, scale**2, "square")
    score = score.reordered(pp.order_classes(m, score).tolist())

    def exhibits() -> list[pp.Exhibit]:
        found = [*shown, *(counter.exhibits(count) if isinstance(k, str) else ())]
        if count == 1:
            return found
        x, member = counter.place(m.x), nearest_class(score(m.x))

        def refit(patterns: Patterns) -> pp.Ints:
            return nearest_class(distances(x, partition(patterns, count).centres, metric))

        return [*found, projection_test(x, m.w, member, m.seed), stability(m, x, member, refit)]

    notes = []
    if isinstance(k, str) and count == max_k:
        notes.append(
            f"k={k} stopped at its limit of {max_k}: the data may be a continuum, not groups."
        )
    details = {"distance": metric, "mean_distance": counter.partition(count).cost}
    return pp.Fit(score, details, notes, exhibits=exhibits, tuned={"k": count})


def range_scale(m: pp.Matrix, distance: str) -> pp.Floats:
    """Each indicator spans its importance. Two answers of a category differ in two dummies."""
    half = 0.5 if distance == "l1" else np.sqrt(0.5)
    spans = [f.question.importance * (half if f.kind == "answer" else 1) for f in m.features]
    return np.asarray(np.array(spans) / np.ptp(m.x, axis=0))


def _factor_axes(m: pp.Matrix, count: int) -> tuple[pp.Floats, list[pp.Exhibit]]:
    """What takes raw columns to varimax factor scores, by Thomson's regression."""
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
    header = ["Item", *(f"Factor {at + 1}" for at in range(loadings.shape[1]))]
    rows = [[name, *own] for name, own in zip(m.names, loadings.tolist(), strict=True)]
    axes = np.linalg.pinv(moments.correlation, 1e-9) @ loadings / moments.sd[:, None]
    return axes, [pp.Table("Rotated factor loadings", header, rows)]


def _check(questions: Sequence[pp.Question], options: Mapping[str, Any]) -> None:
    if options["factors"] and options["distance"] == "l1":
        raise pp.PovspecError("factor scores are clustered by k-means, so leave out distance=l1")


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [pp.Method("cluster", cluster, gives="classes", encoding="distance", check=_check)]

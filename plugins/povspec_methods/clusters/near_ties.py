"""From a search to a fit: the best partition, and how far those nearly as good differ from it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.cluster_count import ChosenCount
from povspec_methods.clusters.starts import AGREEING, FEWEST_HOUSEHOLDS, Search, too_few_households

_NOTABLE_RANGE = 2.0  # percentage points of class 1
_TOO_FEW_AGREE = 3


def conclude(
    m: pp.Matrix,
    count: ChosenCount,
    search: Search,
    other_counts: Sequence[Search | None],
    score_of: Callable[[pp.Floats], pp.Score],
    *,
    must_order: bool,
) -> pp.Fit:
    """The best partition's score, with the starts that agree and the range of the near ties.

    `other_counts` are the searches for each other k that is a near tie. `score_of` turns centres
    into a score, and `must_order` is the `must` of `order_classes`.
    """
    score = _worst_first(m, score_of(search.best.centres), must_order)
    if np.bincount(pp.nearest_class(score(m.x)), minlength=count.k).min() < FEWEST_HOUSEHOLDS:
        raise too_few_households(count.k)  # rounding the centres moved a household
    scores = [score]
    for candidate in filter(None, [search, *other_counts]):
        for centres in near_ties(m, candidate):
            with suppress(pp.PovspecError):  # classes that cannot be ordered have no class 1
                scores.append(_worst_first(m, score_of(centres), must_order))
    shares = [_share_in_class_1(m, rival) for rival in scores]
    counts = [len(rival.weights) for rival in scores]
    statistics = [
        pp.Statistic("starts", search.starts, pp.phrase("starts")),
        pp.Statistic("starts_agreeing", search.agreeing, pp.phrase("starts agreeing")),
        pp.Statistic("starts_at_cap", search.at_cap, pp.phrase("starts at cap")),
        pp.Statistic("k_at_cap", count.at_max_k, pp.phrase("k at cap")),
    ]
    details = {
        "k_range": [min(counts), max(counts)],
        "class_1_range": [min(shares), max(shares)],
    }
    notes = []
    warnings = [*_range_warning(counts, shares), *count.warnings]
    if search.at_cap and search.agreeing < _TOO_FEW_AGREE:
        warnings.append(_agreement(search))
    elif count.k > 1:
        notes.append(_agreement(search))
    return pp.Fit(
        score, details, notes, tuned={"k": count.k}, warnings=warnings, statistics=statistics
    )


def near_ties(m: pp.Matrix, search: Search) -> Iterator[pp.Floats]:
    """The centres of each partition met whose cost is within one standard error of the least.

    The error is that of the weighted mean difference between each household's two losses, with
    households taken as independent. Another sample could well have preferred such a partition.
    """
    patterns = search.patterns
    objective = search.objective
    squared_weights = np.bincount(patterns.of_row, (m.w / m.w.sum()) ** 2)

    def losses(centres: pp.Floats) -> pp.Floats:
        return objective.losses(patterns.distances(centres, objective.distance).T)

    least = losses(search.best.centres)
    for centres in search.visited:
        difference = losses(centres) - least
        excess = patterns.w @ difference
        if excess <= np.sqrt(squared_weights @ (difference - excess) ** 2) + 1e-11:
            yield centres


def _worst_first(m: pp.Matrix, score: pp.Score, must: bool) -> pp.Score:
    """A tied household goes to the poorer class, so a new order can change the classes again."""
    for _ in score.weights:
        order = pp.order_classes(m, score, must=must).tolist()
        if order == sorted(order):
            break
        score = score.reordered(order)
    return score


def _share_in_class_1(m: pp.Matrix, score: pp.Score) -> float:
    """In percent. A single class sets nobody apart, so it counts as none."""
    if len(score.weights) == 1:
        return 0.0
    return float(100 * np.average(pp.nearest_class(score(m.x)) == 0, weights=m.w))


def _range_warning(counts: list[int], shares: list[float]) -> list[pp.Message]:
    """The first of each list belongs to the best partition."""
    if min(counts) < max(counts):
        rivals = pp.message(
            "clusters.rival_counts",
            "{fewest} to {most} classes fit about equally well",
            fewest=min(counts),
            most=max(counts),
        )
    elif max(shares) - min(shares) >= _NOTABLE_RANGE:
        rivals = pp.message(
            "clusters.rival_partitions",
            "several partitions into {k} classes fit about equally well",
            k=counts[0],
        )
    else:
        return []
    low, high = round(min(shares)), round(max(shares))
    span = pp.message("clusters.share_range", "from {low}% to {high}%", low=low, high=high)
    single = pp.message("clusters.single_class", " (a single class sets nobody apart)")
    warning = pp.message(
        "clusters.near_tie",
        "a near tie, so the range is the result: {rivals}, and put {span} in class 1{single}. "
        "The best has {classes} and {share:.0f}%.",
        rivals=rivals,
        span=span if low != high else pp.phrase("{share}%", share=low),
        single=single if min(counts) == 1 else "",
        classes=pp.plural(counts[0], "{count:,} class", "{count:,} classes"),
        share=shares[0],
    )
    return [warning]


def _agreement(search: Search) -> pp.Message:
    agreeing = pp.message(
        "clusters.starts_agreeing",
        "{agreeing} of {starts} found the best partition.",
        agreeing=search.agreeing,
        starts=pp.plural(search.starts, "{count:,} start", "{count:,} starts"),
    )
    if not search.at_cap:
        return agreeing
    return pp.message(
        "clusters.starts_at_cap",
        "{agreeing} The search reached its cap before {needed} agreed, so a better one may exist: "
        "starts={longer} searches longer.",
        agreeing=agreeing,
        needed=AGREEING,
        longer=5 * search.starts,
    )

"""From a search to a fit: the best partition, and how far those nearly as good differ from it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

import povspec.plugin as pp
from povspec_methods.clusters.cluster_count import Count
from povspec_methods.clusters.partition import distances
from povspec_methods.clusters.starts import AGREEING, FEWEST_HOUSEHOLDS, Search, too_few_households

_NOTABLE_RANGE = 2.0  # percentage points of class 1
_TOO_FEW_AGREE = 3


def conclude(
    m: pp.Matrix,
    count: Count,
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
    details = {
        "starts": search.starts,
        "starts_agreeing": search.agreeing,
        "starts_at_cap": search.at_cap,
        "k_at_cap": count.at_max_k,
        "k_range": [min(counts), max(counts)],
        "class_1_range": [min(shares), max(shares)],
    }
    notes, warnings = [], [*_range_warning(counts, shares), *count.warnings]
    if search.at_cap and search.agreeing < _TOO_FEW_AGREE:
        warnings.append(_agreement(search))
    elif count.k > 1:
        notes.append(_agreement(search))
    return pp.Fit(score, details, notes, tuned={"k": count.k}, warnings=warnings)


def near_ties(m: pp.Matrix, search: Search) -> Iterator[pp.Floats]:
    """The centres of each partition met whose cost is within one standard error of the least.

    The error is that of the weighted mean difference between each household's two losses, with
    households taken as independent. Another sample could well have preferred such a partition.
    """
    p, objective = search.patterns, search.objective
    squared_weights = np.bincount(p.of_row, (m.w / m.w.sum()) ** 2)

    def losses(centres: pp.Floats) -> pp.Floats:
        return objective.losses(distances(p.x, centres, objective.distance))

    least = losses(search.best.centres)
    for centres in search.visited:
        difference = losses(centres) - least
        excess = p.w @ difference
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


def _range_warning(counts: list[int], shares: list[float]) -> list[str]:
    """The first of each list is the tool's own."""
    if min(counts) < max(counts):
        rivals = f"{min(counts)} to {max(counts)} classes fit about equally well"
    elif max(shares) - min(shares) >= _NOTABLE_RANGE:
        rivals = f"several partitions into {counts[0]} classes fit about equally well"
    else:
        return []
    low, high = f"{min(shares):.0f}%", f"{max(shares):.0f}%"
    span = f"from {low} to {high}" if low != high else low
    single = " (a single class sets nobody apart)" if min(counts) == 1 else ""
    return [
        f"a near tie, so the range is the result: {rivals}, and put {span} in class 1{single}. "
        f"The best has {pp.counted(counts[0], 'class', 'classes')} and {shares[0]:.0f}%."
    ]


def _agreement(search: Search) -> str:
    text = f"{search.agreeing} of {pp.counted(search.starts, 'start')} found the best partition."
    if search.at_cap:
        text += (
            f" The search reached its cap before {AGREEING} agreed, so a better one may exist: "
            f"starts={5 * search.starts} searches longer."
        )
    return text

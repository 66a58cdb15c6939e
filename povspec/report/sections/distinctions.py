"""Each class in a few words: the traits on which it is farthest from the average."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from povspec.arrays import Floats
from povspec.report.sections.breakdown import WITHHOLD_BELOW, Grouping
from povspec.report.sections.profile import Trait
from povspec.survey import weighted

_DISTINCTIVE = 0.4  # standard deviations from the mean
_MOST_TRAITS = 4


def describe_classes(traits: list[Trait], grouping: Grouping, weight: Floats) -> list[str]:
    """A phrase for each class that lists its most distinctive traits, the strongest first."""
    by_class: list[list[tuple[float, str]]] = [[] for _ in grouping.labels]
    for trait in traits:
        for number, z_score, text in _distinctions(trait, grouping, weight):
            by_class[number].append((-abs(z_score), text))
    descriptions = []
    for distinctions, households in zip(by_class, grouping.counts(), strict=True):
        if households < WITHHOLD_BELOW:
            descriptions.append("too few to describe")
        else:
            strongest = [text for _, text in sorted(distinctions)[:_MOST_TRAITS]]
            descriptions.append("; ".join(strongest) or "near the average")
    return descriptions


def _distinctions(
    trait: Trait, grouping: Grouping, weight: Floats
) -> Iterator[tuple[int, float, str]]:
    """Each class that stands out on a trait: its number, its z-score, and the words for it.

    A number is compared by its percentiles, so that a few large values cannot make it distinctive.
    The figure in brackets is the one that was compared.
    """
    if not trait.is_share:
        answered = ~np.isnan(trait.values)
        ranks = trait.values.copy()
        ranks[answered] = weighted.midranks(ranks[answered], weight[answered])
        trait = replace(trait, values=ranks)
    mean, sd = trait.mean_and_sd(weight)
    if not sd > 0:
        return
    can_show = trait.can_show(grouping, weight)
    for number, class_mean in enumerate(grouping.means(trait.values, weight)):
        z_score = (class_mean - mean) / sd
        if not abs(z_score) >= _DISTINCTIVE:
            continue
        if trait.is_share:
            word = "often" if z_score > 0 else "seldom"
            figure = f"{trait.figure(class_mean).text}%"
        else:
            word = "high" if z_score > 0 else "low"
            figure = f"mean percentile {100 * class_mean:.0f}"
        text = f"{word} {trait.name}"
        yield number, z_score, f"{text} ({figure})" if can_show[number] else text

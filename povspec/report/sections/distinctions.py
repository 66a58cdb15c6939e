"""Each class or quintile in a few words: the traits on which it is farthest from the average."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from povspec.arrays import Floats
from povspec.phrases import phrase
from povspec.report.sections.breakdown import WITHHOLD_BELOW, Grouping
from povspec.report.sections.profile import Trait
from povspec.survey import weighted

_DISTINCTIVE = 0.4  # standard deviations from the mean
_MOST_TRAITS = 4


@dataclass(frozen=True, eq=False)
class _Distinction:
    """A trait on which one group stands out."""

    trait: Trait
    z_score: float
    mean: float | None  # a share, or a number's mean percentile, from 0 to 1; None if withheld
    is_rough: bool  # whether the mean may be put only in words

    @property
    def in_words(self) -> str:
        """Such as `Is there a car? "no" for nearly all`, or `income: above average`."""
        describe = _share_in_words if self.trait.is_share else _number_in_words
        return self.trait.asked(describe(self))

    @property
    def with_figure(self) -> str:
        """The same, with the figure that was compared."""
        if self.mean is None or self.is_rough:
            return self.in_words
        if not self.trait.is_share:
            rank = 100 * self.mean
            return phrase("{text} (mean percentile {rank:.0f})", text=self.in_words, rank=rank)
        return phrase("{text} ({share:.1f}%)", text=self.in_words, share=100 * self.answer_share)

    @property
    def says_no(self) -> bool:
        """Whether it is a yes/no question on which the group stands out for its no."""
        return self.trait.question.kind == "binary" and self.z_score < 0

    @property
    def answer_share(self) -> float:
        """The share that gives the answer which the words name; NaN if it is withheld."""
        if self.mean is None:
            return np.nan
        return 1 - self.mean if self.says_no else self.mean


def in_plain_words(
    traits: list[Trait], grouping: Grouping, weight: Floats, most: int = _MOST_TRAITS
) -> list[list[str]]:
    """For each group, its most distinctive traits, the strongest first and with no figures."""
    return _described(traits, grouping, weight, most, lambda each: each.in_words)


def describe_classes(traits: list[Trait], grouping: Grouping, weight: Floats) -> list[str]:
    """As `in_plain_words`, in one line, and with the figure behind each trait."""
    by_group = _described(traits, grouping, weight, _MOST_TRAITS, lambda each: each.with_figure)
    return [reduce(_one_after_another, texts) for texts in by_group]


def _described(
    traits: list[Trait],
    grouping: Grouping,
    weight: Floats,
    most: int,
    words: Callable[[_Distinction], str],
) -> list[list[str]]:
    by_group: list[list[_Distinction]] = [[] for _ in grouping.labels]
    for trait in traits:
        for group, distinction in _distinctions(trait, grouping, weight):
            by_group[group].append(distinction)
    descriptions: list[list[str]] = []
    for distinctions, households in zip(by_group, grouping.counts(), strict=True):
        texts = [words(distinction) for distinction in _strongest(distinctions)[:most]]
        if households < WITHHOLD_BELOW:
            texts = [phrase("Too few to describe")]
        descriptions.append(texts or [phrase("Near the average")])
    return descriptions


def _one_after_another(first: str, second: str) -> str:
    return phrase("{first}; {second}", first=first, second=second)


def _strongest(distinctions: list[_Distinction]) -> list[_Distinction]:
    """One for each question, the strongest first. A common answer says more than a rare one."""
    by_question: dict[str, _Distinction] = {}
    for each in sorted(distinctions, key=lambda each: (each.z_score < 0, -abs(each.z_score))):
        by_question.setdefault(each.trait.question.name, each)
    return sorted(by_question.values(), key=lambda each: -round(abs(each.z_score), 8))


def _distinctions(
    trait: Trait, grouping: Grouping, weight: Floats
) -> Iterator[tuple[int, _Distinction]]:
    """Each group that stands out on a trait, by its position.

    A number is compared by its percentiles, so that a few large values cannot make it distinctive.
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
    can_round = can_show if all(can_show) else trait.can_round(grouping)
    for group, group_mean in enumerate(grouping.means(trait.values, weight)):
        z_score = (group_mean - mean) / sd
        if abs(z_score) >= _DISTINCTIVE:
            shown = group_mean if can_show[group] or can_round[group] else None
            yield group, _Distinction(trait, z_score, shown, is_rough=not can_show[group])


def _number_in_words(distinction: _Distinction) -> str:
    is_far = abs(distinction.z_score) >= 1
    if distinction.z_score > 0:
        return phrase("well above average") if is_far else phrase("above average")
    return phrase("well below average") if is_far else phrase("below average")


def _share_in_words(distinction: _Distinction) -> str:
    """A share that is withheld is only said to be more or less than usual."""
    answer = distinction.trait.answer or (phrase("no") if distinction.says_no else phrase("yes"))
    share = distinction.answer_share
    if distinction.z_score < 0 and not distinction.says_no:
        if share <= 0.1:
            return phrase('hardly ever "{answer}"', answer=answer)
        return phrase('"{answer}" less often than usual', answer=answer)
    if share >= 1 - 1e-9:
        return phrase('"{answer}" for all', answer=answer)
    if share >= 0.9:
        return phrase('"{answer}" for nearly all', answer=answer)
    if share > 0.5:
        return phrase('"{answer}" for most', answer=answer)
    return phrase('"{answer}" more often than usual', answer=answer)

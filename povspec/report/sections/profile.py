"""Questions as the rows of a descriptive table: a mean for a number, a share for an answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.exhibits import Cell, Figure
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.phrases import joined, phrase
from povspec.questions.answers import BLANK
from povspec.questions.question import Question
from povspec.report.sections.breakdown import WITHHELD_CELL, Grouping, protect_small_cell
from povspec.survey import weighted
from povspec.survey.anonymity import can_show_mean, has_anonymous_mean
from povspec.survey.survey import Survey
from povspec.survey.tallies import tally

_LOST_IN_ROUNDING = 400  # households, of whom two are half a percent


@dataclass(frozen=True, eq=False)
class Trait:
    """One row of a descriptive table: a numeric or yes/no question, or one answer of a category."""

    question: Question
    name: str
    values: Floats  # NaN for no answer
    is_share: bool
    answer: str = ""  # of a category

    @property
    def wording(self) -> str:
        """Its question as it is asked, with the answer if that is a category."""
        return self.asked(self.answer) if self.answer else " ".join(self.question.text.split())

    def asked(self, reply: str) -> str:
        """Its question as it is asked, followed by this reply."""
        question = " ".join(self.question.text.split())
        if question.endswith(("?", ":")):
            return joined([question, reply])
        return phrase("{name}: {text}", name=question, text=reply)

    @property
    def label(self) -> str:
        """The row heading, with "(%)" after a share."""
        return f"{self.name} (%)" if self.is_share else self.name

    def figure(self, mean: float) -> Figure:
        """A mean of this trait as it is printed: a share becomes a percent."""
        return Figure(100 * mean) if self.is_share else Figure(mean, 0 if abs(mean) >= 1000 else 2)

    def can_show(self, grouping: Grouping, weight: Floats) -> list[bool]:
        """For each group, whether its mean describes more than a household or two."""
        if self.question.kind == "number":
            return [can_show_mean(self.values[rows], weight[rows]) for rows in grouping.rows]
        return [has_anonymous_mean(self.values[rows]) for rows in grouping.rows]

    def can_round(self, grouping: Grouping) -> list[bool]:
        """For each group, whether a share as a whole percent is too coarse to count households."""
        answered = grouping.counts(~np.isnan(self.values))
        return [self.is_share and households >= _LOST_IN_ROUNDING for households in answered]

    def mean_and_sd(self, weight: Floats) -> tuple[float, float]:
        """The weighted mean and standard deviation among the households that answered."""
        mean = weighted.mean(self.values, weight)
        return mean, float(np.sqrt(weighted.mean((self.values - mean) ** 2, weight)))


def paired_traits(first: Survey, later: Survey, names: Sequence[str]) -> list[tuple[Trait, Trait]]:
    """The traits that both surveys can show."""
    in_later = {trait.name: trait for trait in traits_of(later, names)}
    return [
        (trait, in_later[trait.name]) for trait in traits_of(first, names) if trait.name in in_later
    ]


def traits_of(survey: Survey, names: Iterable[str]) -> Iterator[Trait]:
    """The traits of the named questions, except those that only a household or two have."""
    for name in names:
        traits = _traits(survey.questions[name], survey.answers[name], _is_counted(survey, name))
        yield from (trait for trait in traits if has_anonymous_mean(trait.values))


def _is_counted(survey: Survey, name: str) -> Flags:
    """For each answer, whether means and shares are taken over it.

    A category's rare answer has no row. Were it in the base, the shares would fall short of 100 in
    just the column that holds it.
    """
    question = survey.questions[name]
    if question.kind != "category":
        return np.ones(len(question.answers), bool)
    return np.asarray(tally(survey, [name], None)[name][0] >= FEWEST_HOUSEHOLDS)


def _traits(question: Question, stored: Any, is_counted: Flags) -> Iterator[Trait]:
    if question.kind != "category":
        is_share = question.kind == "binary"
        yield Trait(question, question.name, question.values(stored), is_share)
        return
    left_out = np.isin(stored, [BLANK, *np.flatnonzero(~is_counted)])
    for position, answer in enumerate(question.answer_names()):
        if is_counted[position]:
            values = np.where(left_out, np.nan, stored == position)
            yield Trait(
                question, f"{question.name}: {answer}", values, is_share=True, answer=answer
            )


def profile_of(
    survey: Survey, names: Sequence[str], grouping: Grouping
) -> dict[str, list[list[Cell]]]:
    """Each question's rows: a trait's label, then its mean in each group, unless withheld."""
    listed = [name for name in names if survey.questions[name].kind != "number"]
    counts = tally(survey, listed, None, grouping.member, len(grouping.labels))
    weights = counts
    if np.ptp(survey.weight):  # equal weights need no second pass
        weights = tally(survey, listed, survey.weight, grouping.member, len(grouping.labels))
    sizes = grouping.counts()
    profile = {}
    for name in names:
        if name in listed:
            means = _means_of_answers(survey.questions[name], counts[name], weights[name])
        else:
            means = _means_of_number(survey, name, grouping)
        profile[name] = [_row(group_means, sizes) for group_means in means]
    return profile


@dataclass(frozen=True, eq=False)
class _GroupMeans:
    """A trait's mean in each group, the households that answered, and whether it may be shown."""

    trait: Trait
    means: Floats
    answered: list[int]
    can_show: list[bool]


def _means_of_number(survey: Survey, name: str, grouping: Grouping) -> Iterator[_GroupMeans]:
    for trait in traits_of(survey, [name]):
        means = grouping.means(trait.values, survey.weight)
        answered = grouping.counts(~np.isnan(trait.values))
        yield _GroupMeans(trait, means, answered, trait.can_show(grouping, survey.weight))


def _means_of_answers(question: Question, counts: Floats, weights: Floats) -> Iterator[_GroupMeans]:
    """Means from tables of households and of their weight, each by group and answer."""
    is_counted = (counts.sum(axis=0) >= FEWEST_HOUSEHOLDS) | (question.kind != "category")
    households = counts[:, is_counted].astype(int)
    weights = weights[:, is_counted]
    group_weights = np.where(weights.any(axis=1), weights.sum(axis=1), np.nan)
    shares = weights / group_weights[:, None]
    for trait in _traits(question, np.flatnonzero(is_counted), is_counted):
        if _is_anonymous(trait.values, households.sum(axis=0)):
            can_show = [_is_anonymous(trait.values, in_group) for in_group in households]
            answered = households.sum(axis=1).tolist()
            yield _GroupMeans(trait, shares @ trait.values, answered, can_show)


def _is_anonymous(values: Floats, households: Ints) -> bool:
    """Whether the mean exposes nobody, given each answer's value and number of households.

    Counts are capped, since the test only needs to know which answers are rare.
    """
    return has_anonymous_mean(np.repeat(values, households.clip(max=FEWEST_HOUSEHOLDS)))


def _row(groups: _GroupMeans, sizes: list[int]) -> list[Cell]:
    """A cell is empty only where its group has no households at all."""
    row: list[Cell] = [groups.trait.label]
    for group, size in enumerate(sizes):
        if groups.can_show[group]:
            row.append(
                protect_small_cell(groups.trait.figure(groups.means[group]), groups.answered[group])
            )
        else:
            row.append(WITHHELD_CELL if size else "")
    return row

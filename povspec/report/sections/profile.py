"""Questions as the rows of a descriptive table: a mean for a number, a share for an answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Figure
from povspec.limits import FEWEST_HOUSEHOLDS
from povspec.questions.question import Question
from povspec.report.sections.breakdown import Grouping, guarded
from povspec.survey import weighted
from povspec.survey.anonymity import has_anonymous_mean
from povspec.survey.survey import Survey
from povspec.survey.tallies import tally


@dataclass(frozen=True, eq=False)
class Trait:
    question: Question
    name: str
    values: Floats  # NaN for no answer
    is_share: bool

    @property
    def label(self) -> str:
        return f"{self.name} (%)" if self.is_share else self.name

    def figure(self, mean: float) -> Figure:
        return Figure(100 * mean) if self.is_share else Figure(mean, 0 if abs(mean) >= 1000 else 2)

    def spread(self, weight: Floats) -> tuple[float, float]:
        """Its mean and standard deviation."""
        mean = weighted.mean(self.values, weight)
        return mean, float(np.sqrt(weighted.mean((self.values - mean) ** 2, weight)))


def paired_traits(first: Survey, later: Survey, names: Sequence[str]) -> list[tuple[Trait, Trait]]:
    """The traits that both surveys can show."""
    in_later = {trait.name: trait for trait in traits_of(later, names)}
    return [(t, in_later[t.name]) for t in traits_of(first, names) if t.name in in_later]


def traits_of(survey: Survey, names: Iterable[str]) -> Iterator[Trait]:
    """Without those that only a household or two have."""
    for name in names:
        traits = _traits(survey.questions[name], survey.answers[name])
        yield from (trait for trait in traits if has_anonymous_mean(trait.values))


def _traits(question: Question, stored: Any) -> Iterator[Trait]:
    if question.kind != "category":
        yield Trait(question, question.name, question.values(stored), question.kind == "binary")
        return
    for at, answer in enumerate(question.answer_names()):
        values = np.where(stored < 0, np.nan, stored == at)
        yield Trait(question, f"{question.name}: {answer}", values, True)


def profile_of(survey: Survey, names: Sequence[str], by: Grouping) -> dict[str, list[list[Cell]]]:
    """Each question's rows: a trait's label, then its mean in each group."""
    listed = [name for name in names if survey.questions[name].kind != "number"]
    weights = counts = tally(survey, listed, None, by.member, len(by.labels))
    if np.ptp(survey.weight):
        weights = tally(survey, listed, survey.weight, by.member, len(by.labels))
    found = {}
    for name in names:
        question, stored = survey.questions[name], survey.answers[name]
        if question.kind == "number":
            answered = by.counts(~np.isnan(stored))
            means = [
                (trait, by.means(stored, survey.weight)) for trait in traits_of(survey, [name])
            ]
        else:
            answered, table = counts[name].sum(axis=1).tolist(), weights[name]
            shares = table / np.where(table.any(axis=1), table.sum(axis=1), np.nan)[:, None]
            # Three households for each answer stand in for all of them, to say which are rare.
            households = counts[name].sum(axis=0).clip(max=FEWEST_HOUSEHOLDS).astype(int)
            means = [
                (trait, shares @ trait.values)
                for trait in _traits(question, np.arange(len(question.answers)))
                if has_anonymous_mean(np.repeat(trait.values, households))
            ]
        found[name] = [
            [
                trait.label,
                *(guarded(trait.figure(m), n) for m, n in zip(own, answered, strict=True)),
            ]
            for trait, own in means
        ]
    return found

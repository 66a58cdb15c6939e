"""Questions as the rows of a descriptive table: a mean for a number, a share for an answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Figure
from povspec.sections.breakdown import Grouping, guarded
from povspec.survey import weighted
from povspec.survey.question import Question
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


def traits_of(survey: Survey, names: Iterable[str]) -> Iterator[Trait]:
    for name in names:
        yield from _traits(survey.questions[name], survey.answers[name])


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
        question = survey.questions[name]
        if question.kind == "number":
            answered = by.counts(~np.isnan(survey.answers[name]))
            means = [
                (
                    Trait(question, name, survey.answers[name], False),
                    by.means(survey.answers[name], survey.weight),
                )
            ]
        else:
            answered, table = counts[name].sum(axis=1).tolist(), weights[name]
            shares = table / np.where(table.any(axis=1), table.sum(axis=1), np.nan)[:, None]
            traits = _traits(question, np.arange(len(question.answers)))
            means = [(trait, shares @ trait.values) for trait in traits]
        found[name] = [
            [
                trait.label,
                *(guarded(trait.figure(m), n) for m, n in zip(own, answered, strict=True)),
            ]
            for trait, own in means
        ]
    return found

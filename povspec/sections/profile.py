"""Questions as the rows of a descriptive table: a mean for a number, a share for an answer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats
from povspec.exhibits import Cell, Figure
from povspec.sections.breakdown import Grouping, guarded
from povspec.survey import weighted
from povspec.survey.question import Question
from povspec.survey.survey import Survey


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

    def cells(self, by: Grouping, weight: Floats) -> list[Cell]:
        counts = by.counts(~np.isnan(self.values) if self.question.blanks else None)
        means = by.means(self.values, weight)
        return [guarded(self.figure(m), n) for m, n in zip(means, counts, strict=True)]


def traits_of(survey: Survey, names: Iterable[str]) -> Iterator[Trait]:
    for name in names:
        question, stored = survey.questions[name], survey.answers[name]
        if question.kind != "category":
            yield Trait(question, name, question.values(stored), question.kind == "binary")
            continue
        for at, answer in enumerate(question.answer_names()):
            yield Trait(
                question, f"{name}: {answer}", np.where(stored < 0, np.nan, stored == at), True
            )

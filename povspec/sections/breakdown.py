"""Means by group, with design-based intervals and without exposing a handful of households."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.disk.array import full
from povspec.exhibits import Cell, Figure
from povspec.study.results import Study
from povspec.survey import weighted
from povspec.survey.question import NO_ANSWER
from povspec.validation.bootstrap import Interval, Replicates

FEW, TOO_FEW = 30, 5
SMALL_CELLS = f"* Fewer than {FEW} households; a cell with fewer than {TOO_FEW} is withheld."


@dataclass(frozen=True, eq=False)
class Grouping:
    name: str
    labels: list[str]
    member: Ints  # -1 for none

    def counts(self, rows: Flags | None = None) -> list[int]:
        member = self.member if rows is None else self.member[rows]
        return np.bincount(member + 1, minlength=len(self.labels) + 1)[1:].tolist()

    def means(self, values: Floats, weight: Floats) -> Floats:
        if (absent := np.isnan(values)).any():
            values, weight = np.where(absent, 0, values), np.where(absent, 0, weight)
        size, at = len(self.labels) + 1, self.member + 1
        with np.errstate(invalid="ignore"):
            return np.bincount(at, weight * values, size)[1:] / np.bincount(at, weight, size)[1:]

    def cells(
        self, values: Floats, weight: Floats, boot: Replicates | None, rows: Flags | None = None
    ) -> list[Cell]:
        """Each group's mean over these rows, in percent."""
        usable = (self.member >= 0) & ~np.isnan(values) & (True if rows is None else rows)
        if boot is None:
            draws = self.means(np.where(usable, values, np.nan), weight)[:, None]
        else:
            own, at, w = boot.take(usable), self.member[usable], weight[usable]
            with np.errstate(invalid="ignore", divide="ignore"):
                draws = own.totals(w * values[usable], at, len(self.labels))
                draws /= own.totals(w, at, len(self.labels))
        figures = [Interval(100 * own).figure() for own in draws]
        return [guarded(*pair) for pair in zip(figures, self.counts(usable), strict=True)]


def guarded(figure: Figure, households: int) -> Cell:
    if households < TOO_FEW:
        return "*" if households else ""
    return replace(figure, mark="*") if households < FEW else figure


def report_groups(study: Study) -> list[Grouping]:
    groupings = []
    for name, question in study.plan.groups.items():
        labels, member = study.survey.questions[question].groups(study.survey.answers[question])
        if (member < 0).any():
            labels, member = [*labels, NO_ANSWER], np.where(member < 0, len(labels), member)
        groupings.append(Grouping(name, labels, member.astype(np.intp)))
    return groupings


def welfare_deciles(study: Study, target: str = "") -> list[Grouping]:
    """Of welfare over the line, where that varies. The list is empty without welfare."""
    survey = study.survey
    if survey.welfare is None:
        return []
    welfare = survey.welfare / survey.lines.get(target, 1.0)
    known, member = ~np.isnan(welfare), full(len(survey), -1, int)
    member[known] = weighted.quantile_groups(welfare[known], survey.weight[known], 10) - 1
    return [Grouping("welfare decile", ["1 (poorest)", *"23456789", "10"], member)]


def by_rows(labels: list[str], *columns: Sequence[Cell]) -> list[list[Cell]]:
    return [list(row) for row in zip(labels, *columns, strict=True)]

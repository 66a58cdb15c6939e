"""Means by group, with design-based intervals and without exposing a handful of households."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.exhibits import Cell, Figure
from povspec.questions.question import NO_ANSWER
from povspec.study.results import Study
from povspec.survey import weighted
from povspec.survey.intervals import Limits, share_limits
from povspec.survey.survey import Survey
from povspec.survey.variance import GroupMeans

FEW, TOO_FEW = 30, 5
SMALL_CELLS = f"* Fewer than {FEW} households; a cell with fewer than {TOO_FEW} is withheld."
FEW_HOLDERS = "So is a mean that rests on one or two households that differ from the rest."
WITHHELD_CELL = "*"
ONE_CLUSTER = "A figure whose households are all in one cluster has no interval."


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

    def estimates(self, survey: Survey, values: Floats, rows: Flags | None = None) -> GroupMeans:
        """Each group's mean over these rows, with its standard error and degrees of freedom."""
        member = self.member if rows is None else np.where(rows, self.member, -1)
        return survey.design.group_means(values, survey.weight, member, len(self.labels))

    def shares(self, study: Study, flags: Floats, rows: Flags | None = None) -> list[Cell]:
        """The percent of each group, over these rows, whose flag is 1."""
        shares = self.estimates(study.survey, flags, rows)
        limits = share_limits(shares.mean, shares.se, shares.sample, binary=True)
        return guarded_figures(study, limits * 100, shares.sample.households)


def figures(study: Study, limits: Limits, digits: int = 1) -> list[Figure]:
    """A figure for each group. `bootstrap: 0` asks for no intervals."""
    if not study.plan.document.spec.validation.bootstrap:
        return [Figure(float(value), digits, np.nan, np.nan) for value in limits.estimate]
    return [
        Figure(float(value), digits, float(low), float(high))
        for value, low, high in zip(limits.estimate, limits.low, limits.high, strict=True)
    ]


def guarded_figures(
    study: Study, limits: Limits, households: Floats, digits: int = 1
) -> list[Cell]:
    """As `figures`, but marked or withheld where a group has few households."""
    pairs = zip(figures(study, limits, digits), households, strict=True)
    return [guarded(figure, int(count)) for figure, count in pairs]


def guarded(figure: Figure, households: int) -> Cell:
    if households < TOO_FEW:
        return WITHHELD_CELL if households else ""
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
    known, member = ~np.isnan(welfare), np.full(len(survey), -1, int)
    welfare, weight = welfare[known], survey.weight[known]
    spans = weighted.quantile_spans(welfare, weight, 10)
    span_of_decile = np.repeat(np.arange(len(spans)), [len(span) for span in spans])
    decile = weighted.quantile_groups(welfare, weight, 10).astype(int)
    member[known] = span_of_decile[decile - 1]
    return [Grouping("welfare decile", [_decile_label(span) for span in spans], member)]


def _decile_label(span: range) -> str:
    if len(span) > 1:
        return f"{span[0]}-{span[-1]}"
    return "1 (poorest)" if span[0] == 1 else str(span[0])


def by_rows(labels: list[str], *columns: Sequence[Cell]) -> list[list[Cell]]:
    return [list(row) for row in zip(labels, *columns, strict=True)]

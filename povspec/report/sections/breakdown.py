"""Means by group, with design-based intervals and without exposing a handful of households."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.exhibits import Cell, Figure
from povspec.questions.answers import NO_ANSWER
from povspec.study.results import Study
from povspec.survey import weighted
from povspec.survey.intervals import Limits, share_limits
from povspec.survey.survey import Survey
from povspec.survey.variance import GroupMeans

FLAG_BELOW = 30  # households in a cell
WITHHOLD_BELOW = 5
SMALL_CELLS = (
    f"* Fewer than {FLAG_BELOW} households; a cell with fewer than {WITHHOLD_BELOW} is withheld."
)
FEW_HOLDERS = "So is a mean that rests on one or two households that differ from the rest."
WITHHELD_CELL = "*"
ONE_CLUSTER = "A figure whose households are all in one cluster has no interval."


@dataclass(frozen=True, eq=False)
class Grouping:
    """A division of the households into labelled groups, such as regions or quintiles."""

    name: str
    labels: list[str]
    member: Ints  # each household's position in `labels`, or -1 if it is in no group

    def counts(self, rows: Flags | None = None) -> list[int]:
        """The unweighted number of households in each group, among `rows` if they are given."""
        member = self.member if rows is None else self.member[rows]
        return np.bincount(member + 1, minlength=len(self.labels) + 1)[1:].tolist()

    def means(self, values: Floats, weight: Floats) -> Floats:
        """Each group's weighted mean, sum(w y) / sum(w), leaving out missing values."""
        missing = np.isnan(values)
        if missing.any():
            values = np.where(missing, 0, values)
            weight = np.where(missing, 0, weight)
        bins = self.member + 1  # bin 0 takes the households that are in no group
        size = len(self.labels) + 1
        totals = np.bincount(bins, weight * values, size)[1:]
        total_weights = np.bincount(bins, weight, size)[1:]
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / total_weights, float)

    def estimates(self, survey: Survey, values: Floats, rows: Flags | None = None) -> GroupMeans:
        """Each group's mean over these rows, with its standard error and degrees of freedom."""
        member = self.member if rows is None else np.where(rows, self.member, -1)
        return survey.design.group_means(values, survey.weight, member, len(self.labels))

    def shares(self, study: Study, flags: Floats, rows: Flags | None = None) -> list[Cell]:
        """The weighted percent of each group whose flag is 1, among `rows`, with 95% intervals."""
        shares = self.estimates(study.survey, flags, rows)
        limits = share_limits(shares.mean, shares.se, shares.sample, binary=True)
        return protected_cells(study, limits * 100, shares.sample.households)


def interval_figures(study: Study, limits: Limits, digits: int = 1) -> list[Figure]:
    """Each group's estimate with its interval, unless the spec has `bootstrap: 0`."""
    if not study.plan.document.spec.validation.bootstrap:
        return [Figure(float(value), digits, np.nan, np.nan) for value in limits.estimate]
    return [
        Figure(float(value), digits, float(low), float(high))
        for value, low, high in zip(limits.estimate, limits.low, limits.high, strict=True)
    ]


def protected_cells(
    study: Study, limits: Limits, households: Floats | Ints, digits: int = 1
) -> list[Cell]:
    """As `interval_figures`, but marked or withheld where a group has few households."""
    pairs = zip(interval_figures(study, limits, digits), households, strict=True)
    return [protect_small_cell(figure, int(count)) for figure, count in pairs]


def protect_small_cell(figure: Figure, households: int) -> Cell:
    """Mark a figure that rests on few households, and withhold one that could expose them."""
    if households < WITHHOLD_BELOW:
        return WITHHELD_CELL if households else ""
    return replace(figure, mark="*") if households < FLAG_BELOW else figure


def report_groups(study: Study) -> list[Grouping]:
    """A grouping for each entry of `report.by`. Blank answers form a group of their own."""
    groupings = []
    for name, question in study.plan.groups.items():
        labels, member = study.survey.questions[question].groups(study.survey.answers[question])
        if (member < 0).any():
            member = np.where(member < 0, len(labels), member)
            labels = [*labels, NO_ANSWER]
        groupings.append(Grouping(name, labels, member.astype(np.intp)))
    return groupings


def welfare_deciles(study: Study, target: str = "") -> list[Grouping]:
    """The grouping into weighted deciles of welfare, or an empty list if there is no welfare.

    Welfare is divided by the line `target`, which may vary between households. Deciles that tied
    values span are merged into one group.
    """
    survey = study.survey
    if survey.welfare is None:
        return []
    welfare = survey.welfare / survey.lines.get(target, 1.0)
    known = ~np.isnan(welfare)
    welfare = welfare[known]
    weight = survey.weight[known]
    spans = weighted.quantile_spans(welfare, weight, 10)
    span_of_decile = np.repeat(np.arange(len(spans)), [len(span) for span in spans])
    decile = weighted.quantile_groups(welfare, weight, 10).astype(int)
    member = np.full(len(survey), -1, int)
    member[known] = span_of_decile[decile - 1]
    return [Grouping("welfare decile", [_decile_label(span) for span in spans], member)]


def _decile_label(span: range) -> str:
    if len(span) > 1:
        return f"{span[0]}-{span[-1]}"
    return "1 (poorest)" if span[0] == 1 else str(span[0])


def rows_from_columns(labels: list[str], *columns: Sequence[Cell]) -> list[list[Cell]]:
    """Table rows: each label, followed by its cell from every column."""
    return [list(row) for row in zip(labels, *columns, strict=True)]

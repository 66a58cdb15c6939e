"""Households in labelled groups, and each group's design-based mean."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.errors import PovspecError
from povspec.exhibits import Cell
from povspec.phrases import phrase
from povspec.plugin.cells import Reported, share_cells
from povspec.questions.answers import NO_ANSWER
from povspec.questions.question import Question
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.survey.variance import GroupMeans


@dataclass(frozen=True, eq=False)
class Grouping:
    """A division of the households into labelled groups, such as regions or quintiles."""

    name: str
    labels: list[str]
    member: Ints  # each household's position in `labels`, or -1 if it is in no group

    @classmethod
    def everyone(cls, survey: Survey) -> "Grouping":
        """One group, "All", that holds every household."""
        return cls("", [phrase("All")], np.zeros(len(survey), np.intp))

    @classmethod
    def by_answer(cls, name: str, question: Question, stored: Ints) -> "Grouping":
        """A group for each answer to a question. Blank answers form a group of their own."""
        labels, member = question.groups(stored)
        if (member < 0).any():
            member = np.where(member < 0, len(labels), member)
            labels = [*labels, NO_ANSWER]
        return cls(name, labels, member.astype(np.intp))

    @cached_property
    def rows(self) -> list[Ints]:
        """The positions of each group's households."""
        return [np.flatnonzero(self.member == group) for group in range(len(self.labels))]

    @cached_property
    def _bins(self) -> Ints:
        """`member` from 1. Bin 0 takes the households that are in no group."""
        return self.member.astype(np.intp) + 1

    def counts(self, rows: Flags | None = None) -> list[int]:
        """The unweighted number of households in each group, among `rows` if they are given."""
        bins = self._bins if rows is None else self._bins[rows]
        return np.bincount(bins, minlength=len(self.labels) + 1)[1:].tolist()

    def means(self, values: Floats, weight: Floats) -> Floats:
        """Each group's weighted mean, sum(w y) / sum(w), leaving out missing values."""
        missing = np.isnan(values)
        if missing.any():
            values = np.where(missing, 0, values)
            weight = np.where(missing, 0, weight)
        size = len(self.labels) + 1
        totals = np.bincount(self._bins, weight * values, size)[1:]
        total_weights = np.bincount(self._bins, weight, size)[1:]
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / total_weights, float)

    def estimates(self, survey: Survey, values: Floats, rows: Flags | None = None) -> GroupMeans:
        """Each group's mean over these rows, with its standard error and degrees of freedom."""
        member = self.member if rows is None else np.where(rows, self.member, -1)
        return survey.design.group_means(values, survey.weight, member, len(self.labels))

    def shares(self, study: Reported, flags: Floats, rows: Flags | None = None) -> list[Cell]:
        """The weighted percent of each group whose flag is 1, among `rows`, with 95% intervals."""
        return share_cells(study, self.estimates(study.survey, flags, rows))


def by_person(survey: Survey) -> Survey:
    """The survey with weights that count people, if it has sizes. A blank size counts no one."""
    if survey.size is None or survey.counts_people:
        return survey
    if (survey.size < 0).any():
        raise PovspecError(
            f"the size of a household is {np.nanmin(survey.size):g}, so people cannot be counted. "
            "Mend it, or list it under missing if it means no answer"
        )
    return replace(survey, weight=survey.weight * np.nan_to_num(survey.size), counts_people=True)


def deciles_of_welfare(survey: Survey, target: str = "") -> list[Grouping]:
    """The grouping into weighted deciles of welfare, or an empty list if there is no welfare.

    Welfare is divided by the line `target`, which may vary between households. Deciles that tied
    values span are merged into one group.
    """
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
    return [Grouping(phrase("welfare decile"), [_decile_label(span) for span in spans], member)]


def _decile_label(span: range) -> str:
    if len(span) > 1:
        return f"{span[0]}-{span[-1]}"
    return phrase("1 (poorest)") if span[0] == 1 else str(span[0])

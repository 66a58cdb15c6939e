"""Learns the shares of a tool's own survey in each quintile or class, or selected."""

import numpy as np

from povspec.arrays import Floats
from povspec.plugin.grouping import by_person
from povspec.survey import everyone
from povspec.survey.survey import Survey
from povspec.survey.weighted import joint_totals
from povspec.tool.shares import SurveyShares, share_definitions
from povspec.tool.tool import Tool
from povspec.training.completeness import scored_by
from povspec.training.cuts import FEWEST_IN_A_GROUP
from povspec.training.recipe import Recipe

_DECIMALS = 6


def learn_shares(tool: Tool, recipe: Recipe, survey: Survey, size: str) -> SurveyShares | None:
    """The shares among every household that the tool scores; None if it gives only a rate.

    A method that sets its own cut defines poverty, and so counts people wherever it can. `size`
    is the spec's column of members, if any.
    """
    defines_poverty = recipe.method.sets_cut
    definitions = share_definitions(tool.decision, selected=defines_poverty or not tool.model_error)
    if not definitions:
        return None
    by = recipe.by if tool.decision.group_quintiles else ""
    labels = survey.questions[by].groups(np.arange(0))[0] if by else []
    in_full = tool.in_full()
    width = 1 + max(value for _, value in definitions.values())

    def totals(part: Survey) -> Floats:
        """A row for no group, then one for each: its households, its weight, and each share's."""
        weight = (by_person(part) if defines_poverty else part).weight * scored_by(tool, part)
        group = np.zeros(len(part), np.intp)
        if by:
            group += 1 + part.questions[by].groups(part.answers[by])[1].astype(np.intp)
        columns = in_full.apply(part.answers, len(part))
        groups = 1 + len(labels)
        by_value = {
            column: joint_totals([group, columns[column]], [groups, width], weight)
            for column in {column for column, _ in definitions.values()}
        }
        counted = [by_value[column][:, value] for column, value in definitions.values()]
        households = np.bincount(group[weight > 0], minlength=groups)
        return np.column_stack([households, np.bincount(group, weight, groups), *counted])

    def shares(row: Floats) -> dict[str, float]:
        return dict(zip(definitions, (row[2:] / row[1]).round(_DECIMALS).tolist(), strict=True))

    rows = everyone.total(survey.asking(tool.scored), totals)
    groups = zip(labels, rows[1:], strict=True)
    size = size if defines_poverty else ""
    return SurveyShares(
        overall=shares(rows.sum(axis=0)),
        by_group={str(label): shares(row) for label, row in groups if row[0] >= FEWEST_IN_A_GROUP},
        counts="people" if size or survey.counts_people else "households",
        defines_poverty=defines_poverty,
        size=size,
    )

"""Quintiles that tied scores leave empty."""

from collections.abc import Mapping

import numpy as np

from povspec.arrays import Floats
from povspec.messages import Message, message
from povspec.survey.survey import Survey
from povspec.training.cuts import FEWEST_IN_A_GROUP
from povspec.training.encoding import term_name
from povspec.training.learned import in_group
from povspec.training.recipe import Recipe


def empty_quintiles(recipe: Recipe, columns: Mapping[str, Floats], survey: Survey) -> list[Message]:
    """A warning for the national quintiles, and for each group's, if any of them holds nobody."""
    if "quintile" not in columns:
        return []
    warnings = _if_any_is_empty(columns["quintile"], survey.weight)
    if "group_quintile" in columns:
        labels, group = survey.questions[recipe.by].groups(survey.answers[recipe.by])
        for position, label in enumerate(labels):
            if np.count_nonzero(group == position) >= FEWEST_IN_A_GROUP:
                weight = survey.weight * (group == position)
                found = _if_any_is_empty(columns["group_quintile"], weight)
                warnings += [in_group(term_name(recipe.by, label), warning) for warning in found]
    return warnings


def _if_any_is_empty(quintile: Floats, weight: Floats) -> list[Message]:
    totals = np.array([weight[quintile == number].sum() for number in range(1, 6)])
    if totals.all() or not totals.any():
        return []
    warning = message(
        "quintiles.empty",
        "Tied scores leave a quintile empty. The five hold these percentages: {shares}. Add "
        "questions that tell the tied households apart.",
        shares=", ".join(f"{share:.0f}" for share in 100 * totals / totals.sum()),
    )
    return [warning]

"""The cuts that `cutoff=quota(...)` would give a trained model, for each whole percent at once."""

from dataclasses import dataclass

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.plugin.ranking import Ranking, just_below
from povspec.survey.survey import Survey
from povspec.tool.pieces import Answers, Lookup
from povspec.training.completeness import complete_households
from povspec.training.cuts import by_group, large_groups, ranking_of
from povspec.training.recipe import Recipe
from povspec.training.train import Training

PERCENTS = range(1, 100)
EVERYONE = 100


@dataclass(frozen=True, eq=False)
class QuotaCuts:
    """A row of cuts for each group of `cut_by`, and last the whole survey's, by `PERCENTS`."""

    cuts: Floats
    row: Lookup | None  # of `cuts`, by the answer to `cut_by`

    def first_percent(self, full_score: Floats, answers: Answers) -> Ints:
        """The smallest quota that selects each household, in percent; `EVERYONE` if none does."""
        row = self.row.of(answers[self.row.question]) if self.row else np.zeros(len(full_score))
        percent = np.empty(len(full_score), np.intp)
        for number, cuts in enumerate(self.cuts):
            members = row == number
            percent[members] = np.searchsorted(cuts, full_score[members], side="right") + 1
        return percent


@dataclass(frozen=True, eq=False)
class Quotas:
    """What a model would do under each quota."""

    cuts: Floats  # of the tool that is fitted on the whole survey, by `PERCENTS`
    first_percent: Ints  # for each household of the model's evaluation, by its own fold's cuts


def takes_a_quota(recipe: Recipe) -> bool:
    """Whether the model has a target, and a cut that its line could set by a quota."""
    return bool(recipe.target.status and recipe.cutoff and not recipe.saved)


def quota_cuts(training: Training, survey: Survey) -> QuotaCuts:
    """The cuts that `train` would set on `survey`, which is the one that it was given."""
    recipe, tool = training.recipe, training.tool.in_full()
    trained_on = survey
    if recipe.method.needs_every_answer:
        survey = complete_households(recipe, survey)

    def scores(part: Survey) -> Floats:
        is_scored = part.weight is trained_on.weight
        return training.score if is_scored else tool.apply(part.answers, len(part))["score"]

    for_cut = training.areas.left_out_scores(survey, scores) if training.areas else scores
    survey = survey.asking(tool.scored)
    national = _cuts(ranking_of(survey, for_cut, ""))
    if not recipe.cut_by:
        return QuotaCuts(np.array([national]), None)
    rows = [
        national if group is None else _cuts(ranking_of(group, for_cut, ""))
        for group in large_groups(survey, recipe.cut_by)
    ]
    numbers = [float(number) for number in range(len(rows))]
    row = by_group(survey, recipe.cut_by, numbers, otherwise=len(rows))
    return QuotaCuts(np.array([*rows, national]), row)


def _cuts(ranking: Ranking) -> Floats:
    return np.array([just_below(cut) for cut in ranking.shares(np.array(PERCENTS) / 100).tolist()])


def quotas_of(training: Training, survey: Survey) -> Quotas | None:
    """The quotas, with each household's first percent in sample."""
    if not takes_a_quota(training.recipe):
        return None
    cuts = quota_cuts(training, survey)
    return Quotas(cuts.cuts[-1], cuts.first_percent(training.score, survey.answers))

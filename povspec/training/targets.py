"""A recipe's matrix: its households, their weights and what the method learns."""

from dataclasses import replace

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.errors import PovspecError
from povspec.plugin.matrix import Matrix
from povspec.survey import everyone, weighted
from povspec.survey.survey import Survey
from povspec.training.encoding import Encoder
from povspec.training.recipe import Recipe, Target


def log_welfare(
    survey: Survey, target: Target, floor: float | None = None
) -> tuple[Floats | None, float]:
    """Log welfare, over the line where the target is one, and the line on that scale.

    Welfare of zero or less becomes `floor`, which by default is the survey's own. For a
    short index, the full index stands in for log welfare.
    """
    if target.index:
        return survey.numbers[target.index], 0.0
    if survey.welfare is None or (target.status and not target.is_line):
        return None, 0.0
    floor = welfare_floor(survey) if floor is None else floor
    welfare = np.where(survey.welfare <= 0, floor, survey.welfare)
    if not target.is_line:
        return np.log(welfare), 0.0
    line = survey.lines[target.status]
    if target.logged:
        return np.log(welfare), float(np.log(np.nanmax(line)))
    return np.log(welfare / line), 0.0


def welfare_floor(survey: Survey) -> float:
    """The first percentile of positive welfare; NaN if no household needs a floor."""

    def welfare(part: Survey) -> Floats:
        return np.ones(len(part)) if part.welfare is None else part.welfare

    def positive(part: Survey) -> tuple[Floats, Floats]:
        return welfare(part)[welfare(part) > 0], part.weight[welfare(part) > 0]

    def count_not_positive(part: Survey) -> int:
        return int(np.sum(welfare(part) <= 0))

    survey = survey.asking([])
    if survey.welfare is None or not everyone.total(survey, count_not_positive):
        return np.nan
    values, _, weights = everyone.distribution(survey, positive)
    if not weights.sum() > 0:
        raise PovspecError("no household has welfare above zero")
    return float(weighted.quantile(values, weights, 0.01))


def fitting_rows(recipe: Recipe, survey: Survey, seed: int) -> Survey:
    """The households to fit on, with only the columns that the model's line names.

    Only a missing target leaves a household out, and only of a fit that needs it.
    """
    questions = {name for term in recipe.terms for name in term.questions}
    questions |= {recipe.by, recipe.area}
    survey = survey.only(questions, recipe.target.status, with_welfare=recipe.uses_welfare)

    def is_usable(part: Survey) -> Flags:
        if recipe.method.learns == "nothing":
            return part.weight > 0
        target = part.poor[recipe.target.status] if recipe.target.status else part.welfare
        if recipe.target.index:
            target = part.numbers[recipe.target.index]
        return (part.weight > 0) & (target is not None and ~np.isnan(target))

    key = (
        "usable",
        recipe.method.learns == "nothing",
        recipe.target.index,
    )  # shared by most models
    if key not in survey.worked_out:
        # A copy, since a survey that held itself would stay in memory after its fold.
        survey.worked_out[key] = replace(everyone.where(survey, is_usable))
    survey = survey.worked_out[key]
    if not survey.households:
        raise PovspecError("no household is left to fit on")
    sample_is_enough = 0 < (recipe.sample or 0) <= len(survey)
    if not recipe.streams and not sample_is_enough:
        survey = everyone.in_memory(survey)
    if recipe.sample and survey.households > recipe.sample:
        rng = np.random.default_rng([seed, 2])
        survey = survey.domain(np.sort(rng.choice(len(survey), recipe.sample, replace=False)))
    return survey


def encode(recipe: Recipe, survey: Survey, seed: int) -> Matrix:
    """The matrix that the recipe's method is given."""
    method, target = recipe.method, recipe.target
    mean_weight = survey.weight.mean()
    floor = welfare_floor(survey)

    def weights(part: Survey) -> Floats:
        return part.weight / mean_weight if recipe.weighted else np.ones(len(part))

    def without_features(part: Survey) -> Matrix:
        poor = part.poor.get(target.status)
        welfare, line = log_welfare(part, target, floor)
        return Matrix(
            survey=part,
            features=(),
            w=weights(part),
            y={"welfare": welfare, "status": poor, "nothing": None}[method.learns],
            poor=poor,
            welfare=welfare,
            line=line,
            constant=recipe.constant,
            seed=seed,
        )

    # Many of a spec's models have the same terms, and encode them in the same way.
    way = (method.columns, recipe.card, method.fewest_households)
    key = ("features", recipe.terms, recipe.weighted, *way)
    if key not in survey.worked_out:
        survey.worked_out[key] = Encoder(survey, weights, *way).features(recipe.terms)
    features = survey.worked_out[key]
    return replace(without_features(survey), features=features, on_part=without_features)

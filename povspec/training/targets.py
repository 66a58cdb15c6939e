"""A recipe's matrix: its households, their weights and what the method learns."""

import numpy as np

from povspec.arrays import Floats
from povspec.disk.array import full
from povspec.errors import PovspecError
from povspec.plugin.matrix import Matrix
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.training.encoding import Encoder
from povspec.training.recipe import Recipe, Target


def log_welfare(survey: Survey, target: Target) -> tuple[Floats | None, float]:
    """Log welfare, over the line where the target is one, and the line on that scale."""
    if survey.welfare is None or (target.status and not target.is_line):
        return None, 0.0
    welfare, positive = survey.welfare, survey.welfare > 0
    if (welfare <= 0).any():
        if not survey.weight[positive].sum() > 0:
            raise PovspecError("no household has welfare above zero")
        floor = weighted.quantile(welfare[positive], survey.weight[positive], 0.01)
        welfare = np.where(welfare <= 0, floor, welfare)
    if not target.is_line:
        return np.log(welfare), 0.0
    line = survey.lines[target.status]
    if target.logged:
        return np.log(welfare), float(np.log(np.nanmax(line)))
    return np.log(welfare / line), 0.0


def fitting_rows(recipe: Recipe, survey: Survey, seed: int) -> Survey:
    """The households to fit on, with only the columns that the model's line names.

    Only a missing target leaves a household out, and only of a fit that needs it.
    """
    questions = {name for term in recipe.terms for name in term.questions} | {recipe.by}
    survey = survey.only(questions, recipe.target.status, with_welfare=recipe.uses_welfare)
    usable = survey.weight > 0
    if recipe.method.learns != "nothing":
        known = survey.poor[recipe.target.status] if recipe.target.status else survey.welfare
        usable &= known is not None and ~np.isnan(known)
    if not usable.any():
        raise PovspecError("no household is left to fit on")
    if recipe.sample and usable.sum() > recipe.sample:
        rng = np.random.default_rng([seed, 2])
        drawn = np.sort(rng.choice(int(usable.sum()), recipe.sample, replace=False))
        survey = survey.domain(np.flatnonzero(usable)[drawn])
    elif not usable.all():
        survey = survey.domain(usable)
    return survey if recipe.streams else survey.in_memory()


def encode(recipe: Recipe, survey: Survey, seed: int) -> Matrix:
    method, target = recipe.method, recipe.target
    uneven = recipe.weighted and np.ptp(survey.weight)
    w = survey.weight / survey.weight.mean() if uneven else full(len(survey), 1)
    poor = survey.poor.get(target.status)
    welfare, line = log_welfare(survey, target)
    y = {"welfare": welfare, "status": poor, "nothing": None}[method.learns]
    features = Encoder(survey, w, method.style, recipe.card).features(recipe.terms)
    return Matrix(survey, features, w, y, poor, welfare, line, recipe.constant, seed)

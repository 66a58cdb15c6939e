"""Accuracy of predictions, against the model's own target and against the other lines."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.study.results import Evaluation
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.training.calibration import is_mixed, logit_curve, recut
from povspec.training.train import Training
from povspec.validation.accuracy import Accuracy, accuracy
from povspec.validation.bootstrap import Replicates


def cut_again(training: Training, score: Floats, survey: Survey, status: str) -> float:
    """The model's cut-off rule, applied to these households and this line."""
    recipe, at_line = training.recipe, training.line
    target = recipe.target.status
    if at_line is not None and training.learned.fit.is_welfare and recipe.target.is_line:
        shift = np.log(survey.lines[status] / (1 if recipe.target.logged else survey.lines[target]))
        at_line = weighted.mean(shift, survey.weight) + (0 if recipe.target.logged else at_line)
    elif status != target:
        at_line = None  # a model of being poor knows its own line only
    return recut(recipe, score, survey, status, at_line)


def cuts_for_other_lines(training: Training, survey: Survey) -> dict[str, float]:
    """Each set on the households that the tool was trained on."""
    recipe = training.recipe
    return {
        name: cut_again(training, training.score, survey, name)
        for name in (survey.lines if recipe.cutoff and recipe.target.status else ())
        if name != recipe.target.status and is_mixed(survey, name)
    }


def evaluate(
    survey: Survey,
    status: str,
    rows: Flags,
    columns: Mapping[str, Floats],
    selected_for: Mapping[str, Floats],
    fold: Ints,
    replicates: Replicates,
) -> Evaluation:
    def against(name: str, selected: Floats) -> Accuracy | None:
        return accuracy_of(survey, name, rows, columns["score"], selected, fold, replicates)

    others = {name: against(name, selected) for name, selected in selected_for.items()}
    own = against(status, columns["poor"])
    return Evaluation(
        known_rows(survey, status, rows), columns, own, {k: v for k, v in others.items() if v}
    )


def with_curves(evaluation: Evaluation, survey: Survey) -> Evaluation:
    """With the probability of being under each other line, fitted to these households' scores."""
    curves = {}
    for line in evaluation.other_lines:
        rows = known_rows(survey, line, evaluation.rows)
        known = replace(survey, answers={}).domain(rows)
        if is_mixed(known, line):
            curves[line] = logit_curve(evaluation.columns["score"][rows], known, line)
    return replace(evaluation, curves=curves)


def known_rows(survey: Survey, status: str, rows: Flags) -> Flags:
    return rows & ~np.isnan(survey.poor[status]) & (survey.weight > 0)


def accuracy_of(
    survey: Survey,
    status: str,
    rows: Flags,
    score: Floats,
    selected: Floats,
    fold: Ints,
    replicates: Replicates,
) -> Accuracy | None:
    at = known_rows(survey, status, rows)
    if not at.any():
        return None
    poor, weight = survey.poor[status][at], survey.weight[at]
    return accuracy(
        score[at], selected[at].astype(float), poor, weight, fold[at], replicates.take(at)
    )

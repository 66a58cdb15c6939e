"""Accuracy of predictions, against the model's own target and against the other lines."""

from collections.abc import Mapping

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.study.results import Judged
from povspec.survey.survey import Survey
from povspec.training.calibration import is_mixed, recut
from povspec.training.recipe import Recipe
from povspec.training.train import Training
from povspec.validation.accuracy import Accuracy, accuracy
from povspec.validation.bootstrap import Replicates


def cuts_for_other_lines(recipe: Recipe, training: Training, survey: Survey) -> dict[str, float]:
    """Each set on the households that the tool was trained on."""
    own, cuts = recipe.target.status, {}
    for name, line in survey.lines.items() if recipe.cutoff and own else ():
        if name == own or not is_mixed(survey, name):
            continue
        at_line = None
        if recipe.method.learns == "welfare" and training.line is not None:
            shift = np.log(line / survey.lines[own])
            if np.nanmax(shift) - np.nanmin(shift) < 1e-9:
                at_line = training.line + float(np.nanmean(shift))
        decision = recut(recipe, training.tool.decision, training.score, survey, name, at_line)
        assert decision.cut is not None
        cuts[name] = decision.cut
    return cuts


def judge(
    survey: Survey,
    status: str,
    rows: Flags,
    columns: Mapping[str, Floats],
    selected_for: Mapping[str, Floats],
    fold: Ints,
    boot: Replicates,
) -> Judged:
    def against(name: str, selected: Floats) -> Accuracy | None:
        return accuracy_of(survey, name, rows, columns["score"], selected, fold, boot)

    others = {name: against(name, selected) for name, selected in selected_for.items()}
    own = against(status, columns["poor"])
    return Judged(
        known_rows(survey, status, rows), columns, own, {k: v for k, v in others.items() if v}
    )


def known_rows(survey: Survey, status: str, rows: Flags) -> Flags:
    return np.asarray(rows & ~np.isnan(survey.poor[status]) & (survey.weight > 0))


def accuracy_of(
    survey: Survey,
    status: str,
    rows: Flags,
    score: Floats,
    selected: Floats,
    fold: Ints,
    boot: Replicates,
) -> Accuracy | None:
    at = np.flatnonzero(known_rows(survey, status, rows))
    if not len(at):
        return None
    poor, weight = survey.poor[status][at], survey.weight[at]
    return accuracy(score[at], selected[at].astype(float), poor, weight, fold[at], boot.take(at))

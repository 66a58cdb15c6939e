"""Accuracy of predictions, against the model's own target and against the other lines."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Flags, Floats, Ints
from povspec.survey import weighted
from povspec.survey.survey import Survey
from povspec.tool.decision import Curve, Decision
from povspec.tool.listing import questions_of
from povspec.tool.pieces import Answers
from povspec.tool.tool import Tool
from povspec.training.calibration import is_mixed, logit_curve, recut
from povspec.training.completeness import can_score
from povspec.training.train import Training
from povspec.validation.accuracy import Accuracy, accuracy
from povspec.validation.bootstrap import Interval, Replicates


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A tool's predictions for a survey, and their accuracy on the households in `rows`."""

    rows: Flags
    columns: Mapping[str, Floats]  # those of `povspec score`, for all households
    accuracy: Accuracy | None  # against the model's own target
    other_lines: Mapping[str, Accuracy] = field(default_factory=dict)  # with the cut set again
    # For the other lines, a logit of being poor on the score. Held-out scores have none.
    curves: Mapping[str, Curve] = field(default_factory=dict)

    @property
    def full_score(self) -> Floats:
        """The score from every question. Anything that ranks, or moves the cut, must use this."""
        return full_score_in(self.columns)

    @property
    def full_probability(self) -> Floats:
        """The probability from every question, which is what `povspec estimate` averages."""
        return self.columns.get("full_probability", self.columns["probability"])


def full_score_in(columns: Mapping[str, Floats]) -> Floats:
    """The column that has the score from every question."""
    return columns.get("full_score", columns["score"])


def predictions_of(tool: Tool, answers: Answers, size: int) -> dict[str, NDArray[Any]]:
    """The tool's columns. If its interview stops, also the full one's, as `full_score`.

    Then `questions` counts what an interviewer asks, where `asked` counts indicators.
    """
    columns = tool.apply(answers, size)
    if tool.interview:
        in_full = tool.in_full().apply(answers, size)
        columns |= {f"full_{name}": values for name, values in in_full.items()}
        lengths, length = np.unique(columns["asked"], return_inverse=True)
        columns["questions"] = np.array([len(questions_of(tool, n)) for n in lengths])[length]
    return columns


def cut_again(
    training: Training, survey: Survey, status: str, *, was_trained_on: bool = False
) -> Decision:
    """The cut that the model's cut-off rule gives for these households and this line."""
    tool = training.tool.in_full()
    survey = survey.asking(tool.scored)
    score = tool.apply(survey.answers, len(survey))["score"]

    def scores(part: Survey) -> Floats:
        is_whole = part.weight is survey.weight
        return score if is_whole else tool.apply(part.answers, len(part))["score"]

    areas = training.areas if was_trained_on else None
    for_cut = areas.left_out_scores(survey, scores) if areas else scores
    return recut(training.recipe, survey, for_cut, status, score_at_line(training, survey, status))


def score_at_line(training: Training, survey: Survey, status: str) -> float | None:
    """The score that stands for this poverty line, if any does."""
    target = training.recipe.target
    if training.line is not None and training.learned.fit.is_welfare and target.is_line:
        if target.logged:
            return weighted.mean(np.log(survey.lines[status]), survey.weight)
        log_ratio = np.log(survey.lines[status] / survey.lines[target.status])
        return weighted.mean(log_ratio, survey.weight) + training.line
    # A model of being poor knows its own line only.
    return training.line if status == target.status else None


def cuts_for_other_lines(training: Training, survey: Survey) -> dict[str, Decision]:
    """The cut for each line but the target, set on `survey`, which the tool was trained on."""
    target = training.recipe.target.status
    if not (training.recipe.cutoff and target):
        return {}
    scored = can_score(training.recipe, survey)
    if not scored.all():
        survey = survey.domain(scored)
    return {
        name: cut_again(training, survey, name, was_trained_on=True)
        for name in survey.lines
        if name != target and is_mixed(survey, name)
    }


def evaluate(
    survey: Survey,
    status: str,
    *,
    rows: Flags,
    columns: Mapping[str, Floats],
    selected_for: Mapping[str, Floats | Flags],
    fold: Ints,
    replicates: Replicates,
) -> Evaluation:
    """The weighted accuracy of a tool's predictions, against its target and the other lines.

    Args:
        survey: The households, with their weights and who is poor.
        status: The line or column that is the tool's target.
        rows: The households to count.
        columns: The tool's output for every household, including "score" and "poor".
        selected_for: For each other line, whom the cut for that line selects.
        fold: Which tool scored each household. Scores are compared only within a fold.
        replicates: The bootstrap weights, which give the intervals.
    """

    def against(name: str, score: Floats, selected: Floats | Flags) -> Accuracy | None:
        return accuracy_of(
            survey,
            name,
            rows=rows,
            score=score,
            selected=selected,
            fold=fold,
            replicates=replicates,
        )

    full_score = full_score_in(columns)
    other_lines = {name: against(name, full_score, flags) for name, flags in selected_for.items()}
    return Evaluation(
        rows=known_rows(survey, status, rows),
        columns=columns,
        accuracy=against(status, columns["score"], columns["poor"]),
        other_lines={name: figures for name, figures in other_lines.items() if figures},
    )


def with_curves(evaluation: Evaluation, survey: Survey) -> Evaluation:
    """With the probability of being under each other line, fitted to these households' scores."""
    curves = {}
    for line in evaluation.other_lines:
        rows = known_rows(survey, line, evaluation.rows)
        known = replace(survey, answers={}).domain(rows)
        if is_mixed(known, line):
            curves[line] = logit_curve(evaluation.full_score[rows], known, line)
    return replace(evaluation, curves=curves)


def with_line_error(
    measured: Interval, survey: Survey, replicates: Replicates, target: str, power: int = 0
) -> Interval:
    """A percent headcount, gap or severity, with its line estimated again in each replicate."""
    draws = measured.draws.copy()
    for error in survey.line_errors.get(target, ()):
        among = ~np.isnan(error.below)
        below = replicates.take(among).mean(error.below[among], survey.weight[among])
        draws[1:] += 100 * error.change(power, below[1:] - below[0])
    return replace(measured, draws=draws)


def known_rows(survey: Survey, status: str, rows: Flags) -> Flags:
    """Those of `rows` that have some weight, and are known to be poor or not."""
    return rows & ~np.isnan(survey.poor[status]) & (survey.weight > 0)


def accuracy_of(
    survey: Survey,
    status: str,
    *,
    rows: Flags,
    score: Floats,
    selected: Floats | Flags,
    fold: Ints,
    replicates: Replicates,
) -> Accuracy | None:
    """Accuracy against one line, or None if no row's status is known. See `evaluate`."""
    known = known_rows(survey, status, rows)
    if not known.any():
        return None
    poor, weight = survey.poor[status][known], survey.weight[known]
    return accuracy(
        score[known],
        selected[known].astype(float),
        poor,
        weight,
        fold[known],
        replicates.take(known),
    )

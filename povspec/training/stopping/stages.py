"""Gives a tool with a cut its interview: the stages at which it may end, and their rules."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.survey.survey import Survey
from povspec.tool.decision import Curve
from povspec.tool.interview import Interview, Stage
from povspec.tool.tool import Tool
from povspec.training.calibration import logit_curve
from povspec.training.stopping.limits import best_two_stops, limits_of, nearest_limits
from povspec.training.stopping.order import Step, ordered_steps
from povspec.training.stopping.questions import Questionnaire

_LOGIT_AS_PROBIT = np.pi / 8  # the squared slope at which a probit is nearest to a logit


def with_interview(
    tool: Tool, survey: Survey, score: Floats, agreement: float, earlier: Interview | None = None
) -> Tool:
    """The tool with an interview that gives about `agreement` of households their full decision.

    Args:
        tool: An additive ranking with a cut.
        survey: The training households; of a census, the sample.
        score: Their full scores.
        agreement: The value of `stop`.
        earlier: An interview whose stages to keep, so that its records serve this one too.
    """
    counts = survey.weight > 0
    survey, score = survey.asking(tool.scored).domain(counts), score[counts]
    form = Questionnaire(tool)
    in_full = len(tool.counted)
    steps = list(ordered_steps(tool, survey, score, earlier))
    steps = [step for step in steps if form.count(step.asked) < in_full]
    if not steps:
        return replace(tool, interview=Interview((), in_full))

    cut = tool.decision.cut_for(survey.answers)
    distances = np.column_stack([(step.expected - cut) / step.deviation for step in steps])
    below, above = _limits(distances, score < cut, survey, agreement)
    if tool.decision.points:
        goes_on = (distances >= -below) & (distances < above)
        asked = np.array([form.count(step.asked) for step in steps])
        kept = best_two_stops(goes_on, asked, in_full, survey.weight)
        steps, distances = [steps[position] for position in kept], distances[:, kept]
        below, above = _limits(distances, score < cut, survey, agreement)
    else:
        below, above = map(max, (below, above), nearest_limits(agreement))
    goes_on = (distances >= -below) & (distances < above)
    still_asked = np.logical_and.accumulate(goes_on, axis=1).sum(axis=0)
    ends_some = np.diff(still_asked, prepend=len(survey)) < 0
    in_order = _in_order(form, steps)
    steps = [step for step, is_used in zip(steps, ends_some, strict=True) if is_used]

    curve = tool.decision.curve
    if tool.decision.lookups:
        curve = logit_curve(score, survey, tool.target)
    stages: list[Stage] = []
    for step in steps:
        before = {name for stage in stages for name in stage.questions}
        known = set(form.known(step.asked)) - before
        stages.append(
            Stage(
                questions=tuple(name for name in in_order if name in known),
                asked=form.count(step.asked),
                predictors=step.predictors[len(stages[-1].slopes) if stages else 0 :],
                constant=step.constant,
                slopes=tuple(step.slopes.tolist()),
                below=below * step.deviation,
                above=above * step.deviation,
                curve=_flattened(curve, step.deviation) if curve else None,
            )
        )
    questions = tuple(tool.by_name[name] for name in in_order)
    interview = Interview(tuple(stages), in_full)
    interview = replace(interview, closing=_closing(interview, tool, survey))
    return replace(tool, questions=questions, interview=interview)


def _limits(
    distances: Floats, is_selected: Flags, survey: Survey, agreement: float
) -> tuple[float, float]:
    """Where the survey counts people, they hold for households too, or the smallest would pay."""
    weights = [survey.weight]
    if survey.counts_people:
        weights.append(survey.weight_by_household)
    below, above = np.max(
        [limits_of(distances, is_selected, w, agreement) for w in weights], axis=0
    )
    return float(below), float(above)


def _closing(interview: Interview, tool: Tool, survey: Survey) -> tuple[str, ...]:
    """The indicators after the last stage that leaves no household with all of them blank."""
    for stage in range(len(interview.stages), 0, -1):
        later = [name for name in tool.counted if interview.stage_of(name) >= stage]
        blanks = [tool.by_name[name].is_blank(survey.answers[name]) for name in later]
        if not np.all(blanks, axis=0).any():
            return tuple(later)
    return ()


def _in_order(form: Questionnaire, steps: Sequence[Step]) -> list[str]:
    """The tool's questions in the order in which they become known."""
    first = form.known(form.needed_for(form.tool.decision.questions))
    later = [name for step in steps for name in form.known(step.asked)]
    return list(dict.fromkeys([*first, *later, *form.tool.by_name]))


def _flattened(curve: Curve, deviation: float) -> Curve:
    """The mean of the curve over a full score that is normal about the expected one.

    For a probit, E Phi(a + b s) = Phi((a + b m) / sqrt(1 + b^2 d^2)), where s has mean m and
    standard deviation d. A logit is treated as its nearest probit (MacKay 1992).
    """
    scale = 1.0 if curve.link == "probit" else _LOGIT_AS_PROBIT
    divisor = float(np.sqrt(1 + scale * (curve.slope * deviation) ** 2))
    return Curve(curve.link, curve.intercept / divisor, curve.slope / divisor)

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

_RARELY = 0.005  # of the survey's households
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
    steps = [step for step in steps if _shows_in_a_record(form, step, survey)]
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
        nearest_below, nearest_above = nearest_limits(agreement)
        below, above = max(below, nearest_below), max(above, nearest_above)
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
    closing = _later(form, steps[-1]) if steps else ()
    if earlier and earlier.closing:  # its records may have stopped at any of its stages
        closing = earlier.closing
    return replace(tool, questions=questions, interview=Interview(tuple(stages), in_full, closing))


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


def _later(form: Questionnaire, step: Step) -> tuple[str, ...]:
    """The indicators that are still unknown after a step."""
    return tuple(name for name in form.tool.counted if not form.needs[name] <= step.asked)


def _shows_in_a_record(form: Questionnaire, step: Step, survey: Survey) -> bool:
    """Whether a record that stopped after this step can be told from a full one with blanks.

    If not, an appeal that needs the next question would be decided as if it had no answer.
    """
    questions = form.tool.by_name
    blanks = [questions[name].is_blank(survey.answers[name]) for name in _later(form, step)]
    return bool(blanks) and bool(np.all(blanks, axis=0).mean() < _RARELY)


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

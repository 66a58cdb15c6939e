"""A formula already in use, evaluated beside the new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

import povspec.plugin as pp

Scale = Literal["better", "poorer", "log_welfare", "probit", "logit"]


def fixed(m: pp.Matrix, *, scale: Scale = "better") -> pp.Fit:
    """A formula typed with its coefficients: `poor ~ 7.9 - 0.1*hhsize + 0.3*(roof == "Iron")`.
    `scale` says what it measures: a score on which higher is `better` or `poorer`, predicted
    `log_welfare`, or a `probit` or `logit` index of being poor. Where higher is poorer, the
    score is minus the formula, and a published cut is given as `cutoff=above(x)`."""
    beta = np.array([m.constant, *(feature.given for feature in m.features)])
    score = pp.Score.linear(beta[1:], beta[0])
    fit = pp.Fit(score, coefficients=lambda: pp.Coefficients(beta))
    match scale:
        case "poorer":
            return replace(fit, score=-score)
        case "probit" | "logit":
            return replace(fit, score=-score, link=scale, line=0.0)
        case "log_welfare":
            return replace(fit, line=_log_line(m), is_welfare=True)
    return fit


def _log_line(m: pp.Matrix) -> float | None:
    """The log of the poverty line in the units of welfare, if the survey has both."""
    if m.poor is None or m.welfare is None or m.survey.welfare is None:
        return None
    positive = m.survey.welfare > 0
    line = np.log(m.survey.welfare[positive]) - m.welfare[positive] + m.line
    if np.nanmax(line) - np.nanmin(line) > 1e-9:
        raise pp.PovspecError("scale=log_welfare needs a line that is the same for everyone")
    return round(float(np.nanmax(line)), 12)


def _check(questions: Sequence[pp.Question], options: Mapping[str, Any]) -> None:
    for question in questions:
        if question.own_answers:
            raise pp.PovspecError(
                f"{question.name} has answers that are no amounts "
                f"({pp.some(question.own_answers.values())}). Say what each counts as, under recode"
            )
        if question.kind == "category":
            raise pp.PovspecError(
                f"{question.name} is a category. Give each answer its coefficient, as "
                f'0.3 * ({question.name} == "{question.answers[0].text}")'
            )


def _negates(options: Mapping[str, Any]) -> bool:
    return options["scale"] in ("poorer", "probit", "logit")


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    """Registers `fixed`."""
    return [
        pp.Method("fixed", fixed, typed_formula=True, streams=True, check=_check, negates=_negates)
    ]

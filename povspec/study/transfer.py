"""A frozen tool applied to a wave."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError, some
from povspec.questions.question import Question
from povspec.questions.ranges import Range
from povspec.study.judging import accuracy_of, cut_again, judge
from povspec.study.results import Judged, WaveResult
from povspec.study.waves import Wave, WaveAnswers
from povspec.survey.matching import matched
from povspec.tool.decision import nearest_class
from povspec.tool.rule import outputs_of
from povspec.tool.tool import Tool
from povspec.training.calibration import is_mixed
from povspec.training.recipe import Recipe
from povspec.training.train import Training, train
from povspec.validation.bootstrap import Replicates

_MOST_UNSCORED = 0.2


def apply_to_wave(
    recipe: Recipe, training: Training, wave: Wave, boot: Replicates, seed: int
) -> WaveResult:
    in_any_units = recipe.method.style == "percentiles"
    read = wave.responses(
        _without_limits_on_amounts(training.tool) if in_any_units else training.tool
    )
    result = replace(_frozen(recipe, training, wave, read, boot), miscodings=read.miscodings)
    if recipe.ranks or not training.tool.scored:
        return result
    rows = np.flatnonzero(result.frozen.rows & (result.survey.weight > 0))
    scored, k = result.survey.take(rows), training.tool.decision.classes
    carried = nearest_class(
        outputs_of(training.carried(scored), result.survey.answers, len(result.survey))
    )

    def refitted() -> Floats:
        terms = tuple(t for t in recipe.terms if set(t.questions) <= set(training.tool.scored))
        again = replace(
            recipe, terms=terms, selectors=(), options={**recipe.options, **training.tuned}
        )
        own = train(again, scored, seed, {}).tool.apply(scored.answers, len(scored))["class"] - 1
        return matched(carried[rows], own, scored.weight, max(k, int(own.max()) + 1))

    return replace(result, carried=carried, refitted=refitted)


def _without_limits_on_amounts(tool: Tool) -> Tool:
    """A wave's amounts become its own percentiles, so they may be in other prices or currency."""

    def opened(question: Question) -> Question:
        allowed = question.allowed
        if allowed.whole or allowed.ends_only:
            return question
        return replace(question, allowed=Range(refuses_codes=allowed.refuses_codes))

    questions = tuple(map(opened, tool.questions))
    distributions = dict(tool.baseline.distributions)
    for question in questions:
        if question.name in distributions and not question.allowed.whole:
            distributions[question.name] = replace(distributions[question.name], profile=None)
    baseline = replace(tool.baseline, distributions=distributions)
    return replace(tool, questions=questions, baseline=baseline)


def miscoding_warnings(waves: Mapping[str, WaveResult]) -> list[str]:
    """A wave is judged against its own welfare, so its figures show what miscoding would cost."""
    return [
        f"wave {name} may have miscoded {', '.join(miscoding.columns)}: {miscoding.cause}. "
        "Its figures are for the file as it is."
        for name, wave in waves.items()
        for miscoding in wave.miscodings
    ]


def _frozen(
    recipe: Recipe, training: Training, wave: Wave, read: WaveAnswers, boot: Replicates
) -> WaveResult:
    tool = training.tool
    answers, unscored = read.answers, read.unscored
    questions = {
        name: replace(tool.by_name[name], blanks=bool(tool.by_name[name].is_blank(stored).any()))
        for name, stored in answers.items()
    }
    survey = replace(wave.survey, questions=tool.by_name | questions, answers=answers)
    why = dict(read.causes.most_common())
    if unscored.mean() > _MOST_UNSCORED:
        raise PovspecError(
            f"{unscored.sum():,} of {len(survey):,} households cannot be scored "
            f"({some(why)}). Recode those answers under the wave's derive"
        )
    rows, columns = ~unscored, tool.apply(survey.answers, len(survey))
    status, score, fold = recipe.target.status, columns["score"], np.zeros(len(survey), np.int8)
    if not status:
        return WaveResult(survey, boot, Judged(rows, columns, None), None, why)
    scored, selected_for = survey.domain(rows), {}
    for name in dict.fromkeys([status, *survey.lines]) if recipe.cutoff else ():
        if is_mixed(scored, name):
            selected_for[name] = score < cut_again(recipe, training, score[rows], scored, name)
    fresh = None
    if status in selected_for:
        fresh = accuracy_of(survey, status, rows, score, selected_for.pop(status), fold, boot)
    frozen = judge(survey, status, rows, columns, selected_for, fold, boot)
    return WaveResult(survey, boot, frozen, fresh, why)

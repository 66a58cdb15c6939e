"""What `povspec check` finds beyond the plan, without fitting anything."""

from collections.abc import Iterable

import numpy as np

from povspec.errors import Faults
from povspec.study.plan import Plan
from povspec.study.transfer import expected_of_a_wave
from povspec.study.waves import Wave
from povspec.survey import everyone
from povspec.survey.survey import Survey
from povspec.tool.gates.baseline import Baseline, Expected
from povspec.training.recipe import Recipe
from povspec.training.train import questions_to_ask


def extremes_of(survey: Survey, names: Iterable[str]) -> dict[str, tuple[float, float]]:
    """The least and the greatest amount of each of these questions that is a number."""
    numbers = [name for name in names if survey.questions[name].kind == "number"]

    def ends(part: Survey) -> list[list[tuple[float, float]]]:
        amounts = (part.questions[name].values(part.answers[name]) for name in numbers)
        return [[(np.fmin.reduce(values), np.fmax.reduce(values)) for values in amounts]]

    by_number = zip(*everyone.total(survey.asking(numbers), ends), strict=True)
    return {
        name: (float(np.fmin.reduce(pairs, axis=None)), float(np.fmax.reduce(pairs, axis=None)))
        for name, pairs in zip(numbers, by_number, strict=True)
    }


def check_waves(plan: Plan) -> list[str]:
    """Put each wave through the gates that `run` will, and raise the faults. Gives the warnings.

    It is not yet known what a selector will choose. So each of its candidates is tried alone, and
    one that would fail is a warning.
    """
    faults = Faults()
    warnings: list[str] = []
    for name, wave in plan.waves.items():
        for recipe in plan.recipes:
            questions = [question for term in recipe.terms for question in term.questions]
            certain = [
                question
                for term in recipe.terms
                if not recipe.selectors or term.indicator in recipe.keep
                for question in term.questions
            ]
            certain += [recipe.by] if recipe.by else []
            with faults.collect(f"{plan.document.where('waves', name)}: model {recipe.name}"):
                warnings += _miscodings(plan.survey, name, wave, recipe, certain)
            for question in dict.fromkeys(each for each in questions if each not in certain):
                if_chosen = Faults()
                with if_chosen.collect(f"Wave {name} will be refused if {question} is selected"):
                    warnings += _miscodings(plan.survey, name, wave, recipe, [question])
                warnings += if_chosen.messages
    faults.stop()
    return list(dict.fromkeys(warnings))


def _miscodings(
    survey: Survey, name: str, wave: Wave, recipe: Recipe, scored: list[str]
) -> list[str]:
    """Warnings of the columns that look miscoded, for a tool that would score these questions."""
    assert wave.cells is not None
    questions = {each: survey.questions[each] for each in questions_to_ask(survey, scored)}
    expected = expected_of_a_wave(recipe, Expected(questions, tuple(scored), Baseline()))
    # A blank that the survey had too counts only towards "more than half", among all the questions.
    counted = [] if recipe.selectors else list(dict.fromkeys(scored))
    responses = wave.cells.responses(expected, counted)
    responses.refuse_if_many_unscored()
    return [
        f"Wave {name} may have miscoded {', '.join(miscoding.columns)}: {miscoding.cause}."
        for miscoding in responses.miscodings
    ]

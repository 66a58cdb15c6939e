"""A scorecard's answers whose points clearly run against their poverty rates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from povspec.exhibits import Cell, Figure, Table
from povspec.phrases import joined, phrase
from povspec.questions.answers import NO_ANSWER
from povspec.report.notes import WEIGHTED
from povspec.report.sections.breakdown import (
    FEW_HOLDERS,
    SMALL_CELLS,
    WITHHELD_CELL,
    WITHHOLD_BELOW,
    Grouping,
    protect_small_cell,
)
from povspec.report.sections.glossary import counting_unit
from povspec.study.results import ModelResult, Study
from povspec.survey.anonymity import has_anonymous_mean
from povspec.survey.intervals import share_limits
from povspec.survey.survey import Survey
from povspec.tool.listing import level_names
from povspec.tool.pieces import Bands, Points, Value
from povspec.tool.rule import Additive, Effect

LEAST_GAP = 5  # percentage points of poverty. A large survey makes even trifling gaps significant
_TIED = 1e-9  # points that differ by less are the same

_WHY = phrase(
    "More points mean better off. Yet in each row, answer A has more points than answer B and a "
    "higher poverty rate. This need not be a mistake. Points compare households whose other "
    "answers are the same, while a poverty rate takes all the households with an answer, whatever "
    "else they said. So A can have more points if its households already score low on other "
    "questions, and are less poor than those questions alone suggest. To rule a reversal out, "
    "merge the answers, leave the question out, or under method pmt declare its sign or the order "
    "of its answers."
)


def reversals_table(study: Study, model: ModelResult) -> list[Table]:
    """A table of the clear reversals, if the model is a scorecard and has any.

    A scorecard is a card, or the sum of a method that cuts every number into bands.
    """
    recipe = model.recipe
    is_scorecard = recipe.card or recipe.method.columns.numbers == "bands"
    if not (is_scorecard and recipe.ranks and model.target):
        return []
    survey = study.survey
    rows = []
    for answers, effect in _scored_questions(survey, model):
        rows += _rows(survey, model, answers, effect)
    if not rows:
        return []
    columns = [phrase("Question"), phrase("Answer A"), phrase("Answer B")]
    columns += [phrase("A: poor (%)"), phrase("B: poor (%)")]
    if recipe.card:
        columns += [phrase("A: points"), phrase("B: points")]
    else:
        columns += [phrase("A: effect"), phrase("B: effect")]
    which = phrase(
        "Rates are shares of {unit}. A pair is shown only if they are at least {gap} "
        "percentage points apart and their 95% intervals do not overlap. Where A outscores "
        "several less poor answers, B is the least poor of them.",
        unit=counting_unit(study),
        gap=LEAST_GAP,
    )
    note = joined([_WHY, which, WEIGHTED])
    if any(_is_protected(cell) for row in rows for cell in row[3:]):
        note = joined([note, SMALL_CELLS, FEW_HOLDERS])
    title = phrase("Answers whose points run against their poverty rate")
    return [Table(title, columns, rows, note, labels=3)]


def _is_protected(cell: Cell) -> bool:
    return bool(cell.mark) if isinstance(cell, Figure) else cell == WITHHELD_CELL


def _scored_questions(survey: Survey, model: ModelResult) -> Iterator[tuple[Grouping, Effect]]:
    """Each question's effect, with its households by answer; under `by`, in each group.

    A question in an interaction has no points of its own, and is left out.
    """
    if not isinstance(model.tool.rule, Additive):
        return
    by = model.recipe.by
    interactions = [term for term in model.recipe.terms if len(term.questions) > 1]
    interacting = {
        name
        for term in interactions
        if term.indicator in model.fit.chosen
        for name in term.questions
    }
    for effect in model.tool.rule.sums[0].effects:
        table = effect.pieces[-1]
        if isinstance(table, Value) or table.question in (by, *interacting):
            continue
        answers = _by_answer(survey, table)
        if not by:
            yield answers, effect
            continue
        labels, group = survey.questions[by].groups(survey.answers[by])
        applies = (effect.pieces[0].of(survey.answers[by]) == 1) & (group >= 0)
        for position in np.unique(group[applies]):
            condition = phrase("if {question} is {answer}", question=by, answer=labels[position])
            name = joined([answers.name, condition], ", ")
            member = np.where(group == position, answers.member, -1)
            yield replace(answers, name=name, member=member), effect


def _by_answer(survey: Survey, table: Points) -> Grouping:
    """The households, grouped as the table's rows are: by answer or band, own code and blank."""
    question = survey.questions[table.question]
    stored = survey.answers[table.question]
    if isinstance(table, Bands):
        labels, member = level_names(table, question), table.band(stored)
        for code, label in question.own_answers.items():
            member = np.where(stored == code, len(labels), member)
            labels = [*labels, label]
    else:
        labels, member = question.groups(stored)
    member = member.astype(np.intp)
    return Grouping(question.name, [*labels, NO_ANSWER], np.where(member < 0, len(labels), member))


def _rows(
    survey: Survey, model: ModelResult, answers: Grouping, effect: Effect
) -> list[list[Cell]]:
    """One question's reversals, as rows of the table."""
    poor = survey.poor[model.target]
    shares = answers.estimates(survey, poor)
    households = shares.sample.households
    rate = share_limits(shares.mean, shares.se, shares.sample, binary=True) * 100
    points = answers.means(effect.of(survey.answers), survey.weight)

    # In each of these, the row is the poorer answer and the column is the less poor one.
    gap = rate.estimate[:, None] - rate.estimate
    is_clearly_poorer = (gap >= LEAST_GAP) & (rate.low[:, None] > rate.high)
    has_more_points = points[:, None] > points + _TIED
    can_be_shown = np.minimum.outer(households, households) >= WITHHOLD_BELOW
    is_reversed = is_clearly_poorer & has_more_points & can_be_shown
    widest_gap = np.where(is_reversed, gap, 0).argmax(axis=1).tolist()
    pairs = [pair for pair in enumerate(widest_gap) if is_reversed[pair]]

    def rate_cell(answer: int) -> Cell:
        if not has_anonymous_mean(poor[(answers.member == answer) & (survey.weight > 0)]):
            return WITHHELD_CELL
        return protect_small_cell(Figure(float(rate.estimate[answer])), int(households[answer]))

    def points_cell(answer: int) -> Cell:
        return Figure(float(points[answer]), 0 if model.recipe.card else 4)

    return [
        [
            answers.name,
            *(answers.labels[answer] for answer in pair),
            *map(rate_cell, pair),
            *map(points_cell, pair),
        ]
        for pair in pairs
    ]

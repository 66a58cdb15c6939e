"""Runs a method on a matrix, and turns its score into a rule over answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np

from povspec.errors import PovspecError
from povspec.messages import Message, as_message, message
from povspec.plugin.findings import values_of
from povspec.plugin.fit import Fit, Score
from povspec.plugin.matrix import Matrix
from povspec.plugin.orientation import direction, order_classes, orientation_evidence
from povspec.plugin.redundancy import without_collinear
from povspec.plugin.selection import Selection
from povspec.survey.survey import Survey
from povspec.tool.rule import Additive, Effect, Opaque, Rule, Sum
from povspec.training.encoding import Encoder
from povspec.training.recipe import Recipe

ORIENTATION = "index.orientation"  # the id of the note that says how an index was turned
_NO_INDICATOR = message("fit.no_indicator", "No indicator is left, so all scores are the same.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Learned:
    """A method's fit, the columns that it is on, and its score as a rule over answers.

    Under `by`, the rule and the fit's details, notes and exhibits cover all the groups, and its
    component is the national one. The matrix and the rest of the fit are the first group's.
    """

    fit: Fit
    matrix: Matrix
    rule: Rule
    classes: int  # 0 for a ranking
    groups: Mapping[str, "Learned"] = field(default_factory=dict)  # under `by`, by label

    def after_notes(self, notes: Sequence[Message]) -> "Learned":
        """With these notes before the fit's."""
        return replace(self, fit=replace(self.fit, notes=(*notes, *self.fit.notes)))


def details_of(result: Fit | Selection) -> dict[str, Any]:
    """What a fit or a selection adds to `details` in results.json."""
    return {**values_of(result.statistics), **result.details}


def in_group(group: str, note: Message | str) -> Message:
    """A note about one group of `by`."""
    return message("group.note", "{group}: {note}", group=group, note=as_message(note))


def run_method(recipe: Recipe, matrix: Matrix) -> tuple[Matrix, Fit]:
    """Fit the recipe's method. Gives the columns that it used, and its fit the right way round."""
    method = recipe.method
    notes: list[Message] = []
    if method.columns.drop == "collinear":
        matrix, notes = without_collinear(matrix)
    elif not matrix.features and method.learns == "nothing":
        if not (recipe.selectors and recipe.ranks):
            raise PovspecError(
                "there is nothing to fit: in every indicator, all the households agree, or all "
                "but one or two. If one household's amount dwarfs the rest, use its log"
            )
        return matrix, Fit(Score.linear([]), notes=[_NO_INDICATOR])
    fit = method.fit(matrix, **recipe.options)
    if not isinstance(fit, Fit) or not isinstance(fit.score, Score):
        raise PovspecError(f"method {method.name} must return pp.Fit(pp.Score...)")
    score = fit.score
    _check_score(recipe, matrix, score)
    if method.sets_cut != (fit.cut is not None and np.isfinite(fit.cut)):
        raise PovspecError(f"method {method.name} must give a finite cut if, and only if, sets_cut")
    if method.is_oriented_by_core:
        score = _oriented(recipe, matrix, score)
        if method.gives != "types":
            notes.append(_orientation_note(matrix))
    return matrix, replace(fit, score=score, notes=(*notes, *fit.notes))


def _check_score(recipe: Recipe, matrix: Matrix, score: Score) -> None:
    method = recipe.method
    if score.evaluate is None and score.weights.shape[1] != len(matrix.features):
        raise PovspecError(f"method {method.name} must give one weight for each column of x")
    if recipe.ranks and len(score.weights) != 1:
        raise PovspecError(f'method {method.name} gives several outputs: declare gives="classes"')
    if not all(
        np.isfinite(values).all() for values in (score.constants, score.weights, score.centres)
    ):
        raise PovspecError(f"method {method.name} gives weights that are not finite numbers")


def _orientation_note(matrix: Matrix) -> Message:
    return message(
        ORIENTATION,
        "Which end is better off was settled by {evidence}.",
        evidence=orientation_evidence(matrix)[0],
    )


def _oriented(recipe: Recipe, matrix: Matrix, score: Score) -> Score:
    order = []
    if recipe.ranks:
        backwards = direction(matrix, score) < 0
    else:
        order = order_classes(matrix, score, must=recipe.method.gives == "classes").tolist()
        backwards = order != sorted(order)
    if not backwards:
        return score
    if score.evaluate:
        raise PovspecError("a custom score must point the right way; see pp.direction")
    return -score if recipe.ranks else score.reordered(order)


def rule_of(matrix: Matrix, score: Score) -> Rule:
    """A score on the columns of a matrix, as a rule over the answers behind them."""
    columns = tuple(feature.pieces for feature in matrix.features)
    if score.evaluate:
        return Opaque(columns, score.evaluate, score.state)
    sums = []
    for constant, weights, centres in zip(
        score.constants, score.weights, score.centres, strict=True
    ):
        by_column = zip(columns, weights.tolist(), centres.tolist(), strict=True)
        effects = [
            Effect(pieces, weight, score.shape, centre) for pieces, weight, centre in by_column
        ]
        sums.append(Sum.of(constant, effects))
    return Additive(tuple(sums))


def learned_from(recipe: Recipe, matrix: Matrix, fit: Fit) -> Learned:
    """A fit with its rule. If it learns welfare, it scores in log welfare and cuts at the line."""
    if recipe.method.learns == "welfare":
        fit = replace(fit, is_welfare=True, line=matrix.line if fit.line is None else fit.line)
    return Learned(
        fit=fit,
        matrix=matrix,
        rule=rule_of(matrix, fit.score),
        classes=0 if recipe.ranks else fit.score(matrix.x[:1]).shape[1],
    )


def reencoded_rule(survey: Survey, recipe: Recipe, learned: Learned) -> Rule:
    """The same score, with numbers and scales encoded afresh on another survey."""
    terms = [term for term in recipe.terms if set(term.questions) <= set(survey.answers)]
    encoder = Encoder(survey, attrgetter("weight"), recipe.method.columns, banded=False)
    afresh = {feature.name: feature for feature in encoder.features(terms)}
    features = tuple(
        afresh.get(feature.name, feature) if feature.kind in ("number", "ordinal") else feature
        for feature in learned.matrix.features
    )
    return rule_of(replace(learned.matrix, features=features), learned.fit.score)

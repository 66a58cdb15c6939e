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


def run_method(recipe: Recipe, m: Matrix) -> tuple[Matrix, Fit]:
    """The fit, pointing the right way, and the columns that it is on."""
    method, notes = recipe.method, list[Message]()
    if method.columns.drop == "collinear":
        m, notes = without_collinear(m)
    elif not m.features and method.learns == "nothing":
        if not (recipe.selectors and recipe.ranks):
            raise PovspecError(
                "there is nothing to fit: in every indicator, all the households agree, or all "
                "but one or two. If one household's amount dwarfs the rest, use its log"
            )
        return m, Fit(Score.linear([]), notes=[_NO_INDICATOR])
    fit = method.fit(m, **recipe.options)
    if not isinstance(fit, Fit) or not isinstance(fit.score, Score):
        raise PovspecError(f"method {method.name} must return pp.Fit(pp.Score...)")
    score = fit.score
    if score.evaluate is None and score.weights.shape[1] != len(m.features):
        raise PovspecError(f"method {method.name} must give one weight for each column of x")
    if recipe.ranks and len(score.weights) != 1:
        raise PovspecError(f'method {method.name} gives several outputs: declare gives="classes"')
    if not all(np.isfinite(part).all() for part in (score.constants, score.weights, score.centres)):
        raise PovspecError(f"method {method.name} gives weights that are not finite numbers")
    if method.is_oriented_by_core:
        score = _oriented(recipe, m, score)
        if method.gives != "types":
            notes.append(_orientation_note(m))
    return m, replace(fit, score=score, notes=(*notes, *fit.notes))


def _orientation_note(m: Matrix) -> Message:
    return message(
        ORIENTATION,
        "Which end is better off was settled by {evidence}.",
        evidence=orientation_evidence(m)[0],
    )


def _oriented(recipe: Recipe, m: Matrix, score: Score) -> Score:
    order = []
    if recipe.ranks:
        backwards = direction(m, score) < 0
    else:
        order = order_classes(m, score, must=recipe.method.gives == "classes").tolist()
        backwards = order != sorted(order)
    if not backwards:
        return score
    if score.evaluate:
        raise PovspecError("a custom score must point the right way; see pp.direction")
    return -score if recipe.ranks else score.reordered(order)


def rule_of(m: Matrix, score: Score) -> Rule:
    """A score on the columns of a matrix, as a rule over the answers behind them."""
    columns = tuple(feature.pieces for feature in m.features)
    if score.evaluate:
        return Opaque(columns, score.evaluate, score.state)
    sums = []
    for constant, weights, centres in zip(
        score.constants, score.weights, score.centres, strict=True
    ):
        parts = zip(columns, weights.tolist(), centres.tolist(), strict=True)
        sums.append(Sum.of(constant, (Effect(p, w, score.shape, c) for p, w, c in parts)))
    return Additive(tuple(sums))


def learned_from(recipe: Recipe, m: Matrix, fit: Fit) -> Learned:
    """A method that learns welfare scores in log welfare, and by default cuts at the line."""
    if recipe.method.learns == "welfare":
        fit = replace(fit, is_welfare=True, line=m.line if fit.line is None else fit.line)
    return Learned(
        fit=fit,
        matrix=m,
        rule=rule_of(m, fit.score),
        classes=0 if recipe.ranks else fit.score(m.x[:1]).shape[1],
    )


def reencoded_rule(survey: Survey, recipe: Recipe, learned: Learned) -> Rule:
    """The same score, with numbers and scales encoded afresh on another survey."""
    terms = [term for term in recipe.terms if set(term.questions) <= set(survey.answers)]
    encoder = Encoder(survey, attrgetter("weight"), recipe.method.columns, False)
    afresh = {feature.name: feature for feature in encoder.features(terms)}
    features = tuple(
        afresh.get(feature.name, feature) if feature.kind in ("number", "ordinal") else feature
        for feature in learned.matrix.features
    )
    return rule_of(replace(learned.matrix, features=features), learned.fit.score)

"""Runs a method on a matrix, and turns its score into a rule over answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Literal

import numpy as np

from povspec.arrays import Floats
from povspec.errors import PovspecError, some
from povspec.exhibits import Exhibit
from povspec.plugin.coding import coding_of
from povspec.plugin.fit import Coefficients, Fit, Score
from povspec.plugin.matrix import Matrix
from povspec.plugin.orientation import direction, order_classes, yardstick
from povspec.plugin.redundancy import without_collinear
from povspec.survey.survey import Survey
from povspec.tool.rule import Additive, Effect, Opaque, Rule, Sum
from povspec.training.encoding import Encoder
from povspec.training.recipe import Recipe
from povspec.training.single_cluster import single_cluster_terms


@dataclass(frozen=True, eq=False)
class Equation:
    """A regression's coefficients by name."""

    group: str
    names: tuple[str, ...]
    coefficients: Coefficients
    households: int
    r_squared: float | None
    coding: Mapping[str, str]  # by question, what its terms stand for
    sign: int  # the score is this times the sum of coefficients by terms; 0 if it is no such sum
    single_cluster: tuple[str, ...] = ()  # terms whose answer or reference lies in one cluster

    @property
    def errors(self) -> Floats:
        """The standard errors to report: NaN for a term that rests on one cluster."""
        is_single = [name in self.single_cluster for name in self.names]
        return np.where(is_single, np.nan, self.coefficients.errors)

    @property
    def notes(self) -> list[str]:
        """Why some terms have no standard error, if any has none."""
        if not self.single_cluster:
            return []
        group = f"{self.group}: " if self.group else ""
        return [
            f"{group}No standard error, as the answer or its reference answer lies in one "
            f"cluster: {some(list(self.single_cluster), 20)}."
        ]


def coefficient_sign(equations: Sequence[Equation]) -> int:
    """The sign that all of a model's equations share, or 0."""
    signs = {equation.sign for equation in equations}
    return signs.pop() if len(signs) == 1 else 0


@dataclass(frozen=True, eq=False)
class Learned:
    rule: Rule
    classes: int
    link: Literal["normal", "probit", "logit"] | None
    line: float | None
    is_welfare: bool
    unusual: float | None
    details: Mapping[str, Any]
    notes: tuple[str, ...]
    equations: Callable[[], Sequence[Equation]]
    exhibits: Callable[[], Sequence[Exhibit]]
    tuned: Mapping[str, Any]
    carried: Callable[[Survey], Rule]  # the same score, on another survey's own percentiles
    orientation: str = ""  # the one of its notes that says how an index was turned
    warnings: tuple[str, ...] = ()


def run_method(recipe: Recipe, m: Matrix) -> tuple[Matrix, Fit]:
    """The fit, pointing the right way, and the columns that it is on."""
    method, notes = recipe.method, list[str]()
    if method.style == "regression":
        m, notes = without_collinear(m)
    elif not m.features and method.learns == "nothing":
        if not (recipe.selectors and recipe.ranks):
            raise PovspecError(
                "there is nothing to fit: in every indicator, all the households agree, or all "
                "but one or two. If one household's amount dwarfs the rest, use its log"
            )
        return m, Fit(Score.linear([]), notes=["No indicator is left, so all scores are the same."])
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
    if method.learns == "nothing" and method.style != "given":
        score = _oriented(recipe, m, score)
        if method.gives != "types":
            notes.append(_orientation_note(m))
    return m, replace(fit, score=score, notes=(*notes, *fit.notes))


def _orientation_note(m: Matrix) -> str:
    return f"Which end is better off was settled by {yardstick(m)[0]}."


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
    score, learns = fit.score, recipe.method.learns

    def equations() -> list[Equation]:
        if fit.coefficients:
            found = fit.coefficients()
        elif recipe.method.style == "regression" and score.is_linear and recipe.ranks:
            sign = -1 if learns == "status" else 1
            found = Coefficients(sign * np.append(score.constants, score.weights))
        else:
            return []
        equation = Equation(
            group="",
            names=("Intercept", *m.names),
            coefficients=found,
            households=len(m),
            r_squared=fit.details.get("r_squared"),
            coding=coding_of(m),
            sign=0 if recipe.card else _sign_of(score, found),
            single_cluster=() if found.covariance is None else single_cluster_terms(m),
        )
        return [equation]

    def carried(survey: Survey) -> Rule:
        terms = [term for term in recipe.terms if set(term.questions) <= set(survey.answers)]
        own = {
            f.name: f
            for f in Encoder(survey, attrgetter("weight"), recipe.method.style, False).features(
                terms
            )
        }
        features = [
            own.get(f.name, f) if f.kind in ("number", "ordinal") else f for f in m.features
        ]
        return rule_of(replace(m, features=tuple(features)), score)

    classes = 0 if recipe.ranks else score(m.x[:1]).shape[1]
    line = m.line if fit.line is None and learns == "welfare" else fit.line
    return Learned(
        rule_of(m, score),
        classes,
        fit.link,
        line,
        fit.is_welfare or learns == "welfare",
        fit.unusual,
        fit.details,
        tuple(fit.notes),
        equations,
        fit.exhibits,
        fit.tuned,
        carried,
        orientation=_orientation_note(m) if recipe.is_index else "",
        warnings=tuple(fit.warnings),
    )


def _sign_of(score: Score, coefficients: Coefficients) -> int:
    """Found by comparing the two, so that a report never claims what a plugin does not do."""
    weights = np.append(score.constants, score.weights)
    if score.is_linear and weights.shape == coefficients.estimates.shape:
        for sign in (1, -1):
            if np.allclose(weights, sign * coefficients.estimates, rtol=1e-9, atol=0):
                return sign
    return 0

"""A regression's coefficients by name, as the report and results.json show them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr, stdtrit

from povspec.arrays import Floats
from povspec.messages import Message, listing, message
from povspec.phrases import phrase
from povspec.plugin.coding import coding_of
from povspec.plugin.findings import values_of
from povspec.plugin.fit import Coefficients, Fit, Score
from povspec.plugin.matrix import Matrix
from povspec.tool.listing import level_names
from povspec.tool.pieces import Points, Value
from povspec.training.encoding import term_name
from povspec.training.learned import Learned, in_group
from povspec.training.recipe import Recipe
from povspec.training.single_cluster import single_cluster_terms


@dataclass(frozen=True, eq=False, kw_only=True)
class Equation:
    """A regression's coefficients by name."""

    group: str = ""  # under `by`, such as "urban[yes]"
    names: tuple[str, ...]
    coefficients: Coefficients
    households: int
    r_squared: float | None
    pseudo_r_squared: float | None = None  # the method's statistic of that name
    coding: Mapping[str, str]  # by question, what its terms stand for
    sign: int  # the score is this times the sum of coefficients by terms; 0 if it is no such sum
    single_cluster: tuple[str, ...] = ()  # terms whose answer or reference lies in one cluster
    references: tuple[str, ...] = ()  # answers that the others are compared with, as "roof[Iron]"

    @property
    def errors(self) -> Floats:
        """The standard errors to report: NaN for a term that rests on one cluster."""
        is_single = [name in self.single_cluster for name in self.names]
        return np.where(is_single, np.nan, self.coefficients.errors)

    @property
    def t_ratios(self) -> Floats:
        """Each coefficient over its standard error; NaN where it has none."""
        errors = self.errors
        return self.coefficients.estimates / np.where(errors > 0, errors, np.nan)

    @property
    def p_values(self) -> Floats:
        """Two-sided, from Student's t on the design degrees of freedom, as after Stata's `svy`."""
        return np.asarray(2 * stdtr(self.coefficients.degrees, -np.abs(self.t_ratios)))

    def margins(self, level: float) -> Floats:
        """Half the width of each confidence interval, on the same degrees of freedom."""
        return np.asarray(stdtrit(self.coefficients.degrees, (1 + level) / 2) * self.errors)

    @property
    def adjusted_r_squared(self) -> float | None:
        """1 - (1 - R-squared) (n - 1) / (n - k), for n households and k coefficients."""
        residual_degrees = self.households - len(self.names)
        if self.r_squared is None or residual_degrees < 1:
            return None
        return 1 - (1 - self.r_squared) * (self.households - 1) / residual_degrees

    @property
    def notes(self) -> list[Message]:
        """Why some terms have no standard error, if any has none."""
        if not self.single_cluster:
            return []
        note = message(
            "coefficients.single_cluster",
            "No standard error, as the answer or its reference answer lies in one "
            "cluster: {terms}.",
            terms=listing(self.single_cluster, 20),
        )
        return [in_group(self.group, note) if self.group else note]


def equations_of(recipe: Recipe, learned: Learned) -> list[Equation]:
    """One equation, or one for each `by` group; none where the method has no coefficients."""
    if learned.groups:
        return [
            replace(equation, group=term_name(recipe.by, label))
            for label, group in learned.groups.items()
            for equation in equations_of(recipe, group)
        ]
    matrix = learned.matrix
    fit = learned.fit
    coefficients = _coefficients(recipe, fit)
    if coefficients is None:
        return []
    census = matrix.survey.census
    if census and coefficients.covariance is not None:  # the method saw only the sample's design
        degrees = int(census.stratum_sizes.sum()) - len(census.stratum_sizes)
        coefficients = replace(coefficients, degrees=max(degrees, 1))
    equation = Equation(
        names=(phrase("Intercept"), *matrix.names),
        coefficients=coefficients,
        households=matrix.survey.households,
        r_squared=coefficients.r_squared,
        pseudo_r_squared=values_of(fit.statistics).get("pseudo_r_squared"),
        references=_references(matrix),
        coding=coding_of(matrix),
        sign=0 if recipe.card else _sign_of(fit.score, coefficients),
        single_cluster=() if coefficients.covariance is None else single_cluster_terms(matrix),
    )
    return [equation]


def _references(matrix: Matrix) -> tuple[str, ...]:
    """The answers and bands that are zero in all of their question's own dummies."""
    dummies: dict[str, list[Points]] = defaultdict(list)
    for feature in matrix.features:
        piece = feature.pieces[0]
        if feature.kind in ("answer", "band") and not isinstance(piece, Value):
            dummies[piece.question].append(piece)
    references = []
    for name, pieces in dummies.items():
        levels = level_names(pieces[0], matrix.survey.questions[name])
        has_term = np.any([piece.values for piece in pieces], axis=0)
        references += [term_name(name, levels[level]) for level in np.flatnonzero(~has_term)]
    return tuple(references)


def coefficient_sign(equations: Sequence[Equation]) -> int:
    """The sign that all of a model's equations share, or 0."""
    signs = {equation.sign for equation in equations}
    return signs.pop() if len(signs) == 1 else 0


def _coefficients(recipe: Recipe, fit: Fit) -> Coefficients | None:
    """Those that the method gives, or else the weights of a linear regression's score."""
    if fit.coefficients:
        return fit.coefficients()
    if recipe.method.columns.drop == "collinear" and fit.score.is_linear and recipe.ranks:
        sign = -1 if recipe.method.learns == "status" else 1
        return Coefficients(sign * np.append(fit.score.constants, fit.score.weights))
    return None


def _sign_of(score: Score, coefficients: Coefficients) -> int:
    """1 or -1 if the score's weights are that times the coefficients; or else 0."""
    weights = np.append(score.constants, score.weights)
    if score.is_linear and weights.shape == coefficients.estimates.shape:
        for sign in (1, -1):
            if np.allclose(weights, sign * coefficients.estimates, rtol=1e-9, atol=0):
                return sign
    return 0

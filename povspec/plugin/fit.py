"""What a method returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import fdtrc

from povspec.arrays import Floats
from povspec.errors import PovspecError
from povspec.exhibits import Exhibit
from povspec.messages import Message
from povspec.plugin.findings import Component, Statistic
from povspec.tool.rule import SHAPES, Shape


@dataclass(frozen=True, eq=False)
class Score:
    """Evaluates rows. Higher is better off; of several outputs, the least is the class."""

    constants: Floats  # one for each output
    weights: Floats  # outputs by columns
    centres: Floats
    shape: Shape = "identity"
    evaluate: Callable[[Floats], Floats] | None = None
    state: Any = None

    @classmethod
    def linear(cls, weights: ArrayLike, constant: ArrayLike = 0.0) -> "Score":
        """`constant + x @ weights`. Give a row of weights and a constant for each class."""
        rows = np.atleast_2d(np.asarray(weights, dtype=float))
        return cls(np.zeros(len(rows)) + np.asarray(constant), rows, np.zeros(rows.shape))

    @classmethod
    def distances(cls, centres: ArrayLike, weights: ArrayLike, shape: Shape) -> "Score":
        """For each centre, the sum of `weight * shape(x - centre)`."""
        rows = np.asarray(centres, dtype=float)
        return cls(np.zeros(len(rows)), np.zeros(rows.shape) + np.asarray(weights), rows, shape)

    @classmethod
    def custom(cls, evaluate: Callable[[Floats], Floats], state: Any = None) -> "Score":
        """Any function of `x`. With JSON `state`, and the method's `restore`, it can be saved."""
        return cls(np.zeros(1), np.zeros((1, 0)), np.zeros((1, 0)), evaluate=evaluate, state=state)

    @property
    def is_linear(self) -> bool:
        return self.evaluate is None and self.shape == "identity"

    def __call__(self, x: Floats) -> Floats:
        """Households by outputs."""
        if self.evaluate:
            return np.asarray(self.evaluate(x), dtype=float).reshape(len(x), -1)
        pairs = zip(self.weights, self.centres, strict=True)
        return self.constants + np.array([SHAPES[self.shape](x - c) @ w for w, c in pairs]).T

    def __neg__(self) -> "Score":
        if self.evaluate:  # a saved tool would lose the sign
            raise PovspecError("a custom score cannot be negated: negate inside its function")
        return replace(self, constants=-self.constants, weights=-self.weights)

    def reordered(self, order: Sequence[int]) -> "Score":
        at = list(order)
        return Score(self.constants[at], self.weights[at], self.centres[at], self.shape)


@dataclass(frozen=True)
class Wald:
    chi_squared: float
    terms: int
    degrees: int  # of the denominator
    f: float
    p: float


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The intercept, then one for each column, with R's signs."""

    estimates: Floats
    covariance: Floats | None = None
    degrees: int = 1  # of the design
    r_squared: float | None = None  # weighted, for the foot of the table

    @property
    def errors(self) -> Floats:
        if self.covariance is None:
            return np.full(len(self.estimates), np.nan)
        return np.asarray(np.sqrt(np.diag(self.covariance).clip(min=0)))

    def wald(self, columns: Sequence[int]) -> Wald:
        """The design-based test that these columns' coefficients are zero, adjusted as in Stata."""
        at, terms = [column + 1 for column in columns], len(columns)
        degrees, errors = self.degrees - terms + 1, self.errors[at]
        if self.covariance is None or not terms or degrees < 1 or not (errors > 0).all():
            return Wald(np.nan, terms, degrees, np.nan, np.nan)
        t = self.estimates[at] / errors
        correlation = self.covariance[np.ix_(at, at)] / np.outer(errors, errors)
        chi_squared = float(t @ np.linalg.pinv(correlation, hermitian=True) @ t)
        f = chi_squared * degrees / (self.degrees * terms)
        return Wald(chi_squared, terms, degrees, f, float(fdtrc(terms, degrees, f)))


@dataclass(frozen=True, eq=False)
class Fit:
    """`coefficients` and `exhibits` are called for the reported fit only, never in the folds."""

    score: Score
    details: Mapping[str, Any] = field(default_factory=dict)  # only for results.json
    notes: Sequence[Message | str] = ()
    # How the score gives a probability: it predicts log welfare with normal errors, or is a
    # negated probit or logit index. By default, a logit is fitted to it.
    link: Literal["normal", "probit", "logit"] | None = None
    line: float | None = None  # the score at which `cutoff=line` cuts
    is_welfare: bool = False  # whether the score is log welfare, as it is if that was learned
    unusual: float | None = None  # the distance beyond which a household is like no class
    tuned: Mapping[str, Any] = field(default_factory=dict)  # options that would refit it untuned
    coefficients: Callable[[], Coefficients] | None = None
    exhibits: Callable[[], Sequence[Exhibit]] = tuple
    warnings: Sequence[Message | str] = ()  # like notes, but shown on the report's first screen
    statistics: Sequence[Statistic] = ()
    component: Component | None = None

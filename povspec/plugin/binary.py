"""Weighted probit and logit by Fisher scoring. The tests hold it to statsmodels' GLM and to R."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import ndtr

from povspec.arrays import Floats
from povspec.plugin.newton import Likelihood, newton
from povspec.plugin.regressors import Regressors

Link = Literal["probit", "logit"]


@dataclass(frozen=True, eq=False)
class BinaryFit:
    """The maximum likelihood estimates of a probit or logit."""

    beta: Floats
    information: Floats  # the expected Fisher information
    residual: Floats  # each row's weighted score is its x times this
    converged: bool


def fit_binary(x: Floats | Regressors, y: Floats, w: Floats, link: Link) -> BinaryFit:
    """Fit `P(y = 1) = F(x @ beta)` by weighted maximum likelihood, with Fisher scoring.

    See McCullagh and Nelder (1989), Generalized Linear Models, chapter 4.

    Args:
        x: Households by columns, including any intercept.
        y: 1 or 0, or a share between them.
        w: The weights. The information is on their scale.
        link: "probit" if F is the normal distribution function, "logit" if it is the logistic.
    """
    maximum = newton(partial(likelihood, x, y, w, link), np.zeros(Regressors.of(x).width))
    return BinaryFit(
        beta=maximum.beta,
        information=maximum.information,
        residual=_likelihood_terms(x @ maximum.beta, y, w, link)[0],
        converged=maximum.converged,
    )


def likelihood(
    x: Floats | Regressors, y: Floats, w: Floats, link: Link, beta: Floats
) -> Likelihood:
    """The weighted deviance, score and expected information at `beta`."""
    x = Regressors.of(x)
    slope, curvature, deviance = _likelihood_terms(x @ beta, y, w, link)
    return Likelihood(loss=deviance, score=x.totals(slope), information=x.cross_products(curvature))


def _likelihood_terms(
    index: Floats, y: Floats, w: Floats, link: Link
) -> tuple[Floats, Floats, float]:
    """The log likelihood's weighted slope and expected curvature in the index, and the deviance."""
    # Work with the less likely outcome, whose small probability keeps its digits.
    distance = np.minimum(np.abs(index), 30)
    sign = np.copysign(1, -index)  # 1 if that outcome is y = 1, and otherwise -1
    in_tail = (1 - sign) / 2 + sign * y
    if link == "logit":
        odds = np.exp(-distance)
        tail = odds / (1 + odds)
        deviance = 2 * w @ (in_tail * distance + np.log1p(odds))
        return w * sign * (in_tail - tail), w * tail * (1 - tail), float(deviance)
    tail = ndtr(-distance)
    density = np.exp(-(distance**2) / 2) / np.sqrt(2 * np.pi)
    deviance = -2 * w @ (in_tail * np.log(tail) + (1 - in_tail) * np.log1p(-tail))
    factor = w * density / (tail * (1 - tail))
    return factor * sign * (in_tail - tail), factor * density, float(deviance)

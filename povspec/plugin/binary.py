"""Weighted probit and logit by Fisher scoring. The tests hold it to statsmodels' GLM and to R."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import expit, ndtr

from povspec.arrays import Floats
from povspec.plugin.newton import Likelihood, newton

Link = Literal["probit", "logit"]


@dataclass(frozen=True, eq=False)
class BinaryFit:
    beta: Floats
    information: Floats  # expected, with the prior's
    residual: Floats  # each row's weighted score is its x times this
    converged: bool


def fit_binary(x: Floats, y: Floats, w: Floats, link: Link) -> BinaryFit:
    """`x` holds its own constant. `y` may be a share."""
    maximum = newton(partial(likelihood, x, y, w, link), np.zeros(x.shape[1]))
    return BinaryFit(
        beta=maximum.beta,
        information=maximum.information,
        residual=_terms(x @ maximum.beta, y, w, link)[0],
        converged=maximum.converged,
    )


def likelihood(x: Floats, y: Floats, w: Floats, link: Link, beta: Floats) -> Likelihood:
    """The weighted deviance, score and expected information at `beta`."""
    slope, curvature, deviance = _terms(x @ beta, y, w, link)
    scaled = x * np.sqrt(curvature)[:, None]
    return Likelihood(loss=deviance, score=slope @ x, information=scaled.T @ scaled)


def _terms(index: Floats, y: Floats, w: Floats, link: Link) -> tuple[Floats, Floats, float]:
    """The log likelihood's weighted slope and expected curvature in the index, and the deviance."""
    size = np.minimum(np.abs(index), 30)
    rare = expit(-size) if link == "logit" else ndtr(-size)  # the smaller tail keeps its digits
    variance = rare * (1 - rare)
    density = variance if link == "logit" else np.exp(-(size**2) / 2) / np.sqrt(2 * np.pi)
    side = np.where(index > 0, -1.0, 1.0)
    seen = np.where(index > 0, 1 - y, y)
    deviance = -2 * w @ (seen * np.log(rare) + (1 - seen) * np.log1p(-rare))
    gain = w * density / variance
    return gain * side * (seen - rare), gain * density, float(deviance)

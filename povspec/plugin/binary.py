"""Weighted probit and logit by Fisher scoring. The tests hold it to statsmodels' GLM and to R."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.special import expit, ndtr

from povspec.arrays import Floats

Link = Literal["probit", "logit"]


@dataclass(frozen=True, eq=False)
class BinaryFit:
    beta: Floats
    information: Floats  # expected, with the prior's
    residual: Floats  # each row's weighted score is its x times this
    converged: bool


def fit_binary(x: Floats, y: Floats, w: Floats, link: Link) -> BinaryFit:
    """`x` holds its own constant. `y` may be a share."""
    beta, sums, converged = fisher_scoring(partial(likelihood, x, y, w, link), np.zeros(x.shape[1]))
    return BinaryFit(beta, sums[1:, 1:], _terms(x @ beta, y, w, link)[0], converged)


def likelihood(x: Floats, y: Floats, w: Floats, link: Link, beta: Floats) -> Floats:
    """The information, bordered by the score and with the deviance first. It adds up over rows."""
    slope, curvature, deviance = _terms(x @ beta, y, w, link)
    scaled, sums = x * np.sqrt(curvature)[:, None], np.full((len(beta) + 1,) * 2, deviance)
    sums[1:, 1:] = scaled.T @ scaled
    sums[0, 1:] = sums[1:, 0] = slope @ x
    return sums


def fisher_scoring(at: Callable[[Floats], Floats], beta: Floats) -> tuple[Floats, Floats, bool]:
    """The maximum, the `likelihood` there, and whether it was reached."""
    sums = at(beta)
    for _ in range(60):
        step, deviance = np.linalg.lstsq(sums[1:, 1:], sums[0, 1:], rcond=1e-14)[0], sums[0, 0]
        if np.abs(step).max() < 1e-9:
            return beta + step, sums, True
        for _ in range(30):
            if (sums := at(beta + step))[0, 0] <= deviance * (1 + 1e-12):
                break
            step /= 2
        beta = beta + step
    return beta, sums, False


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

"""Weighted probit and logit by Fisher scoring. The tests hold it to statsmodels' GLM and to R."""

from dataclasses import dataclass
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


def fit_binary(
    x: Floats, y: Floats, w: Floats, link: Link, start: Floats | None = None
) -> BinaryFit:
    """`x` holds its own constant. `y` may be a share."""
    beta = np.zeros(x.shape[1]) if start is None else start
    slope, curvature, deviance = _terms(x @ beta, y, w, link)
    for _ in range(60):
        scaled = x * np.sqrt(curvature)[:, None]
        information = scaled.T @ scaled
        step = np.linalg.lstsq(information, slope @ x, rcond=1e-14)[0]
        if np.abs(step).max() < 1e-9:
            return BinaryFit(beta + step, information, slope, converged=True)
        for _ in range(30):
            slope, curvature, after = _terms(x @ (beta + step), y, w, link)
            if after <= deviance * (1 + 1e-12):
                break
            step /= 2
        beta, deviance = beta + step, after
    return BinaryFit(beta, information, slope, converged=False)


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

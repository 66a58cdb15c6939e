"""A penalised logit aimed at the poverty line. `pmt`, `best` and `boost` share its target."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

import povspec.plugin as pp

SMOOTHING = 0.35


def soft_target(m: pp.Matrix) -> pp.Floats:
    """Poor or not, blurred near the line: a household just above it says much about the poor."""
    assert m.poor is not None
    if m.welfare is None:
        return m.poor
    spread = np.sqrt(np.cov(m.welfare, aweights=m.w, bias=True))
    return np.asarray(ndtr((m.line - m.welfare) / (SMOOTHING * spread)))


@dataclass(frozen=True, eq=False)
class Optimum:
    beta: pp.Floats
    curvature: pp.Floats  # of the penalised log likelihood
    probability: pp.Floats


def penalised_logit(
    x: pp.Floats, y: pp.Floats, w: pp.Floats, penalty: pp.Floats, start: pp.Floats
) -> Optimum:
    """Newton's method on the log likelihood less `beta' penalty beta / 2`."""

    def likelihood(beta: pp.Floats) -> pp.Likelihood:
        index = x @ beta
        p = expit(index)
        root = x * np.sqrt(w * p * (1 - p))[:, None]
        return pp.Likelihood(
            loss=float(w @ (np.logaddexp(0, index) - y * index) + beta @ penalty @ beta / 2),
            score=(w * (y - p)) @ x - penalty @ beta,
            information=root.T @ root + penalty,
        )

    maximum = pp.newton(likelihood, start, tolerance=1e-3, may_be_singular=False)
    return Optimum(maximum.beta, maximum.information, expit(x @ maximum.beta))


def flat_start(columns: int, y: pp.Floats, w: pp.Floats) -> pp.Floats:
    rate = np.average(y, weights=w)
    return np.append(np.log(rate / (1 - rate)), np.zeros(columns - 1))


def dispersion(y: pp.Floats, p: pp.Floats, w: pp.Floats) -> float:
    """A blurred target varies less than a yes or no."""
    return max(float(w @ (y - p) ** 2 / (w @ (p * (1 - p)))), 1e-6)

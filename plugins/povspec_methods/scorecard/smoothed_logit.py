"""The smoothed target of `pmt`, `best` and `boost`, and a penalised logit to fit it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

import povspec.plugin as pp

SMOOTHING = 0.35  # the bandwidth, in standard deviations of welfare


def smoothed_target(m: pp.Matrix) -> pp.Floats:
    """Poverty status smoothed near the line: Phi((line - welfare) / (SMOOTHING * s)).

    Phi is the normal distribution function, and s the weighted standard deviation of `m.welfare`. A
    household just above the line says much about the poor, so it counts as almost half poor.
    Without welfare, the target is the 0/1 status.
    """
    assert m.poor is not None
    if m.welfare is None:
        return m.poor
    spread = np.sqrt(np.cov(m.welfare, aweights=m.w, bias=True))
    return np.asarray(ndtr((m.line - m.welfare) / (SMOOTHING * spread)))


@dataclass(frozen=True, eq=False)
class PenalisedFit:
    """A penalised logit at its maximum, with each household's fitted probability."""

    beta: pp.Floats
    information: pp.Floats  # minus the Hessian of the penalised log likelihood
    probability: pp.Floats


def penalised_logit(
    x: pp.Regressors, y: pp.Floats, w: pp.Floats, penalty: pp.Floats, start: pp.Floats
) -> PenalisedFit:
    """A fractional logit (Papke and Wooldridge, 1996) with a quadratic penalty.

    Newton's method maximises, with p = expit(x beta),

        sum w (y log p + (1 - y) log(1 - p)) - beta' penalty beta / 2.

    Args:
        x: The columns, with the constant first.
        y: The target, from 0 to 1.
        w: Weights in households. Their scale sets the strength of the penalty.
        penalty: A symmetric matrix with a row for each column of `x`.
        start: The first coefficients to try.
    """

    def likelihood(beta: pp.Floats) -> pp.Likelihood:
        index = x @ beta
        odds = np.exp(-np.abs(index))  # of the less likely outcome, which cannot overflow
        p = np.where(index < 0, odds, 1) / (1 + odds)
        losses = np.log1p(odds) + np.maximum(index, 0) - y * index
        return pp.Likelihood(
            loss=float(w @ losses + beta @ penalty @ beta / 2),
            score=x.totals(w * (y - p)) - penalty @ beta,
            information=x.cross_products(w * p * (1 - p)) + penalty,
        )

    maximum = pp.newton(likelihood, start, tolerance=1e-3, may_be_singular=False)
    return PenalisedFit(maximum.beta, maximum.information, expit(x @ maximum.beta))


def intercept_only(columns: int, y: pp.Floats, w: pp.Floats) -> pp.Floats:
    """Starting coefficients: the log odds of the weighted mean of `y`, then zeros."""
    rate = np.average(y, weights=w)
    return np.append(np.log(rate / (1 - rate)), np.zeros(columns - 1))


def dispersion(y: pp.Floats, p: pp.Floats, w: pp.Floats) -> float:
    """The quasi-binomial dispersion: sum w (y - p)^2 / sum w p (1 - p).

    It is usually under one, because a smoothed target varies less than a 0/1 status.
    """
    return max(float(w @ (y - p) ** 2 / (w @ (p * (1 - p)))), 1e-6)

"""Weighted least squares, from moments alone so that it streams."""

from dataclasses import replace

import numpy as np

import povspec.plugin as pp
from povspec.disk.array import collected


def solve(moments: pp.Moments) -> pp.Floats:
    """The intercept, then the slopes."""
    slopes = np.linalg.solve(moments.correlation, moments.xy / moments.sd) / moments.sd
    return np.append(moments.y_mean - moments.x_mean @ slopes, slopes)


def standardised(m: pp.Matrix, rows: pp.Ints | slice = slice(None)) -> pp.Floats:
    """A constant, then the columns in standard units: well conditioned, whatever the raw units."""
    moments, block = m.moments(), m.block(rows)
    z = np.ones((len(m.features) + 1, len(block)))
    z[1:] = (block.T - moments.x_mean[:, None]) / moments.sd[:, None]
    return z.T


def to_raw(m: pp.Matrix) -> pp.Floats:
    """Takes coefficients on `standardised` columns to coefficients on the raw ones."""
    moments = m.moments()
    change = np.diag(np.append(1, 1 / moments.sd))
    change[0, 1:] = -moments.x_mean / moments.sd
    return change


def sandwich(m: pp.Matrix, information: pp.Floats, residual: pp.Floats) -> pp.Floats | None:
    """Linearised covariance of raw coefficients, for scores `standardised(m) * residual`."""
    if len(m.design.occupied) < 2:
        return None
    meat = m.design.covariance(lambda rows: standardised(m, rows) * residual[rows][:, None])
    bread = to_raw(m) @ np.linalg.pinv(information, 1e-14, hermitian=True)
    return np.asarray(bread @ meat @ bread.T)


def _regression(m: pp.Matrix, sign: int) -> pp.Fit:
    moments = m.moments()
    beta = solve(moments)

    def coefficients() -> pp.Coefficients:
        fitted = collected(beta[0] + m.block(rows) @ beta[1:] for rows in m.blocks())
        information = np.eye(len(beta))
        information[1:, 1:] = moments.correlation
        covariance = sandwich(m, moments.weight * information, m.w * (m.target - fitted))
        return pp.Coefficients(beta, covariance, m.design.degrees)

    explained = beta[1:] @ moments.xy / moments.yy if moments.yy else 0.0
    score = pp.Score.linear(sign * beta[1:], sign * beta[0])
    return pp.Fit(score, {"r_squared": explained}, coefficients=coefficients)


def ols(m: pp.Matrix) -> pp.Fit:
    """Least squares on log welfare. The probability of poverty assumes normal errors."""
    return replace(_regression(m, 1), link="normal")


def lpm(m: pp.Matrix) -> pp.Fit:
    """The linear probability model: least squares on poor or not."""
    return replace(_regression(m, -1), line=-0.5)


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [
        pp.Method("ols", ols, learns="welfare", tests=True, streams=True),
        pp.Method("lpm", lpm, learns="status", tests=True, streams=True),
    ]

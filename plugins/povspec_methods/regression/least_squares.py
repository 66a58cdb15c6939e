"""Weighted least squares, from moments alone so that it streams."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

import povspec.plugin as pp


def solve(moments: pp.Moments) -> pp.Floats:
    """The intercept, then the slopes."""
    slopes = np.linalg.solve(moments.correlation, moments.xy / moments.sd) / moments.sd
    return np.append(moments.y_mean - moments.x_mean @ slopes, slopes)


def standardised(m: pp.Matrix) -> pp.Floats:
    """A constant, then the columns in standard units: well conditioned, whatever the raw units."""
    return _in_standard_units(m.x, m.moments())


def _in_standard_units(x: pp.Floats, moments: pp.Moments) -> pp.Floats:
    z = np.ones((x.shape[1] + 1, len(x)))
    z[1:] = (x.T - moments.x_mean[:, None]) / moments.sd[:, None]
    return z.T


def to_raw(m: pp.Matrix) -> pp.Floats:
    """Takes coefficients on `standardised` columns to coefficients on the raw ones."""
    moments = m.moments()
    change = np.diag(np.append(1, 1 / moments.sd))
    change[0, 1:] = -moments.x_mean / moments.sd
    return change


def sandwich(m: pp.Matrix, information: pp.Floats, residual: pp.Floats) -> pp.Floats | None:
    """Linearised covariance of raw coefficients, for scores `standardised(m) * residual`."""
    return _sandwich(m, information, lambda _: standardised(m) * residual[:, None])


def _sandwich(
    m: pp.Matrix, information: pp.Floats, scores: Callable[[pp.Matrix], pp.Floats]
) -> pp.Floats | None:
    if len(m.design.occupied) < 2:
        return None
    bread = to_raw(m) @ np.linalg.pinv(information, 1e-14, hermitian=True)
    return np.asarray(bread @ m.covariance(scores) @ bread.T)


def _regression(m: pp.Matrix, sign: int) -> pp.Fit:
    moments = m.moments()
    beta = solve(moments)
    r_squared = float(beta[1:] @ moments.xy / moments.yy) if moments.yy else 0.0

    def scores(part: pp.Matrix) -> pp.Floats:
        def of_rows(x: pp.Floats, rows: slice) -> pp.Floats:
            residual = part.target[rows] - beta[0] - x @ beta[1:]
            return _in_standard_units(x, moments) * (part.w[rows] * residual)[:, None]

        return part.by_household(of_rows)

    def coefficients() -> pp.Coefficients:
        information = np.eye(len(beta))
        information[1:, 1:] = moments.correlation
        covariance = _sandwich(m, moments.weight * information, scores)
        return pp.Coefficients(beta, covariance, m.design.degrees, r_squared)

    score = pp.Score.linear(sign * beta[1:], sign * beta[0])
    statistics = [pp.Statistic("r_squared", r_squared, "R-squared")]
    return pp.Fit(score, statistics=statistics, coefficients=coefficients)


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

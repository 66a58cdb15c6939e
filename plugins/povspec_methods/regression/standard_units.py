"""Columns in standard units, and the sandwich covariance of a regression on them."""

from collections.abc import Callable

import numpy as np

import povspec.plugin as pp


def standardised(m: pp.Matrix) -> pp.Floats:
    """A constant, then the columns in standard units: well conditioned, whatever the raw units."""
    return in_standard_units(m.x, m.moments())


def in_standard_units(x: pp.Floats, moments: pp.Moments) -> pp.Floats:
    """A constant, then (x - mean) / sd, by the weighted means and deviations in `moments`."""
    z = np.ones((x.shape[1] + 1, len(x)))
    z[1:] = (x.T - moments.x_mean[:, None]) / moments.sd[:, None]
    return z.T


def to_raw(m: pp.Matrix) -> pp.Floats:
    """The matrix that takes coefficients on `standardised` columns to those on raw ones."""
    moments = m.moments()
    change = np.diag(np.append(1, 1 / moments.sd))
    change[0, 1:] = -moments.x_mean / moments.sd
    return change


def sandwich(
    m: pp.Matrix, information: pp.Floats, scores: Callable[[pp.Matrix], pp.Floats]
) -> pp.Floats | None:
    """The linearised covariance of the raw coefficients: A^-1 B A^-1 (Binder, 1983).

    A is `information`. B is the design-based covariance of the total of `scores`, which gives each
    household's weighted term in the estimating equations. Both are on standardised columns. With
    fewer than two clusters there is no estimate, and the result is None.
    """
    if len(m.design.occupied) < 2:
        return None
    bread = to_raw(m) @ np.linalg.pinv(information, 1e-14, hermitian=True)
    return np.asarray(bread @ m.covariance(scores) @ bread.T)

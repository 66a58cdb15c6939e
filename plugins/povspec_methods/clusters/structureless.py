"""The Gap statistic's reference: households like the survey's, but with no groups."""

import numpy as np

import povspec.plugin as pp

_GRID = 40


def structureless(m: pp.Matrix, rows: int, rng: np.random.Generator) -> pp.Floats:
    """Households with no groups: each indicator is drawn apart from the others.

    Answers keep their own shares, and a continuous number keeps its shape with any valley filled.
    """
    x = np.empty((rows, len(m.features)))
    for columns in m.columns.values():
        x[:, columns] = m.x[:, columns][rng.choice(len(m), rows, p=m.w / m.w.sum())]
        if len(columns) == 1 and _is_continuous(m.x[:, columns[0]], m.w):
            x[:, columns[0]] = _one_peak(m.x[:, columns[0]], m.w, rng.random(rows))
    return x


def _is_continuous(values: pp.Floats, w: pp.Floats) -> bool:
    shares = np.bincount(np.unique(values, return_inverse=True)[1], w) / w.sum()
    return len(shares) > 20 and shares.max() < 0.1


def _one_peak(values: pp.Floats, w: pp.Floats, shares: pp.Floats) -> pp.Floats:
    """Quantiles of the nearest distribution whose quantiles first close up, then spread out."""
    from scipy.optimize import isotonic_regression

    grid = np.linspace(0, 1, _GRID + 1)
    edges = pp.weighted_quantile(values, w, grid)
    gaps = np.diff(edges)
    fits = [
        np.append(
            isotonic_regression(gaps[:peak], increasing=False).x, isotonic_regression(gaps[peak:]).x
        )
        for peak in range(1, _GRID)
    ]
    closest = min(fits, key=lambda fit: np.sum((fit - gaps) ** 2))
    smooth = edges[0] + np.append(0, np.cumsum(closest))
    return np.asarray(np.interp(pp.weighted_quantile(values, w, shares), edges, smooth))

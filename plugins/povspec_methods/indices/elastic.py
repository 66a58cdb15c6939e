"""Sparse principal components of a correlation matrix (Zou, Hastie and Tibshirani, 2006)."""

from collections.abc import Sequence

import numpy as np

from povspec.plugin import Floats
from povspec_methods.indices.components import eigen


def sparse_components(
    r: Floats, lasso: Sequence[float], ridge: float, tolerance: float = 1e-9
) -> Floats:
    """Unit-length weights, a column for each lasso penalty. `r` has no negative eigenvalue.

    Elastic nets for the weights alternate with a rotation for their targets. A column is all
    zeros where its penalty is too strong.

    With `alpha` orthonormal, each column of `beta` minimises

        (alpha - beta)' r (alpha - beta) + ridge |beta|^2 + lasso sum |beta_j|.

    Then alpha = U V', from the singular value decomposition of r beta.
    """
    gram = r + ridge * np.eye(len(r))
    alpha = eigen(r)[1][:, : len(lasso)]
    beta = alpha.copy()
    weights = alpha
    for _ in range(20_000):
        targets = r @ alpha
        for j, penalty in enumerate(lasso):
            beta[:, j] = elastic_net(gram, targets[:, j], penalty / 2, beta[:, j])
        before = weights
        weights = beta / np.sqrt(np.sum(beta**2, axis=0)).clip(min=1e-300)
        if np.abs(weights - before).max() < tolerance or not beta.any():
            break
        alpha = r @ beta
        if len(lasso) == 1:
            alpha /= np.linalg.norm(alpha)
        else:
            u, _, vt = np.linalg.svd(alpha, full_matrices=False)
            alpha = u @ vt
    return np.asarray(weights)


def elastic_net(gram: Floats, target: Floats, threshold: float, start: Floats) -> Floats:
    """The b that minimises b' gram b - 2 target'b + 2 threshold sum |b_j|.

    It is exact: an active-set search over the signs of b, from those of `start`.
    """
    beta = start.copy()
    signs = np.sign(start)
    for _ in range(20 * len(target) + 20):
        active = np.flatnonzero(signs)
        solved = np.linalg.solve(
            gram[active][:, active], target[active] - threshold * signs[active]
        )
        crossed = solved * signs[active] < 0
        if crossed.any():
            current = beta[active]
            to_zero = current[crossed] / (current - solved)[crossed]
            beta[active] += to_zero.min() * (solved - current)
            first = active[crossed][np.argmin(to_zero)]
            beta[first] = signs[first] = 0
            continue
        beta[active] = solved
        gradient = np.where(signs == 0, target - gram @ beta, 0)
        strongest = np.argmax(np.abs(gradient))
        if abs(gradient[strongest]) <= threshold + 1e-12:
            break
        signs[strongest] = np.sign(gradient[strongest])
    return beta

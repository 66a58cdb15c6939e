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
    """
    gram = r + ridge * np.eye(len(r))
    alpha = eigen(r)[1][:, : len(lasso)]
    beta, weights = alpha.copy(), alpha
    for _ in range(20_000):
        aims = r @ alpha
        for j, penalty in enumerate(lasso):
            beta[:, j] = elastic_net(gram, aims[:, j], penalty / 2, beta[:, j])
        before, weights = weights, beta / np.sqrt(np.sum(beta**2, axis=0)).clip(min=1e-300)
        if np.abs(weights - before).max() < tolerance or not beta.any():
            break
        alpha = r @ beta
        if len(lasso) == 1:
            alpha /= np.linalg.norm(alpha)
        else:
            u, _, vt = np.linalg.svd(alpha, full_matrices=False)
            alpha = u @ vt
    return np.asarray(weights)


def elastic_net(gram: Floats, aim: Floats, threshold: float, start: Floats) -> Floats:
    """Minimises b'Gb - 2 aim'b + 2 threshold |b| exactly, by a search over signs from `start`."""
    beta, signs = start.copy(), np.sign(start)
    for _ in range(20 * len(aim) + 20):
        active = np.flatnonzero(signs)
        solved = np.linalg.solve(gram[active][:, active], aim[active] - threshold * signs[active])
        crossed = solved * signs[active] < 0
        if crossed.any():
            now = beta[active]
            reach = now[crossed] / (now - solved)[crossed]
            beta[active] += reach.min() * (solved - now)
            first = active[crossed][np.argmin(reach)]
            beta[first] = signs[first] = 0
            continue
        beta[active] = solved
        pull = np.where(signs == 0, aim - gram @ beta, 0)
        strongest = np.argmax(np.abs(pull))
        if abs(pull[strongest]) <= threshold + 1e-12:
            break
        signs[strongest] = np.sign(pull[strongest])
    return beta

"""K-harmonic means (Zhang, 2000): every household pulls on every centre, the ill-served most."""

import numpy as np

from povspec.plugin import Floats
from povspec_methods.clusters.partition import Objective, Partition, Patterns, distances


def harmonic_means(patterns: Patterns, centres: Floats, power: float) -> Partition:
    """Minimises the mean of k / sum(1 / distance^power) from these centres, by L-BFGS.

    Zhang's own step seeks the same minima, but overshoots at powers above two and is far slower.
    """
    k = len(centres)
    squares = np.sum(patterns.x**2, axis=1)

    def cost_and_gradient(centres: Floats) -> tuple[float, Floats]:
        to_centres = -2 * centres @ patterns.columns + squares + np.sum(centres**2, axis=1)[:, None]
        np.maximum(to_centres, 1e-12, out=to_centres)
        nearest = to_centres.min(axis=0)
        closeness = nearest / to_centres  # at most one, so that no power of it overflows
        pull = _raised(closeness, power / 2)
        total = pull.sum(axis=0)
        losses = k * patterns.w * _raised(nearest, power / 2) / total
        pull *= closeness
        pull *= power * losses / nearest / total
        return float(losses.sum()), centres * pull.sum(axis=1, keepdims=True) - pull @ patterns.x

    first_cost = max(cost_and_gradient(centres)[0], 1e-15)

    def relative(flat: Floats) -> tuple[float, Floats]:
        """The optimiser's tolerances assume a cost of about one."""
        cost, gradient = cost_and_gradient(flat.reshape(k, -1))
        return cost / first_cost, gradient.ravel() / first_cost

    from scipy.optimize import minimize  # slow to import, and every run loads this module

    options = {"ftol": 1e-11, "gtol": 1e-8, "maxcor": 20, "maxiter": 500}
    result = minimize(relative, centres.ravel(), jac=True, method="L-BFGS-B", options=options)
    centres = result.x.reshape(k, -1)
    member = np.argmin(distances(patterns.x, centres, "l2"), axis=1)
    return Partition(centres, member, float(result.fun * first_cost))


def _raised(x: Floats, exponent: float) -> Floats:
    """x^exponent. The default's, 1.75, is by square roots, which are five times as fast."""
    return x * np.sqrt(x * np.sqrt(x)) if exponent == 1.75 else x**exponent


def harmonic_objective(power: float) -> Objective:
    """The K-harmonic means objective: the harmonic mean of each pattern's distances^power."""

    def losses(squared_distances: Floats) -> Floats:
        inverses = squared_distances.clip(min=1e-12) ** (-power / 2)
        return np.asarray(1 / inverses.mean(axis=1))

    # A descent is slow, but far more often ends at the best partition than one of k-means does.
    return Objective(
        "l2", lambda patterns, centres: [harmonic_means(patterns, centres, power)], losses, 100
    )

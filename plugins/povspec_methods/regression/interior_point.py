"""Exact weighted quantile regression: Frisch-Newton with preprocessing.

Portnoy and Koenker (1997), "The Gaussian hare and the Laplacian tortoise". Households that a
rough fit puts surely above or below the plane are merged into two rows, and the small problem
is solved. Its answer is the whole problem's if no merged household turns out to be misplaced.
"""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from povspec.plugin import Flags, Floats, PovspecError, Regressors

_STEP = 0.99995


def frisch_newton(
    x: Regressors, y: Floats, w: Floats, tau: float, tolerance: float = 1e-11
) -> Floats:
    """The coefficients that minimise sum w u (tau - [u < 0]), where u = y - x beta.

    Mehrotra's (1992) predictor-corrector method solves the dual: maximise y'a, subject to x'a = (1
    - tau) x'w and 0 <= a <= w. Here s = w - a, `over` and `under` are the positive and negative
    parts of u, mu is the barrier parameter, and d_ marks a Newton direction.
    """
    a, s = (1 - tau) * w, tau * w
    total = x.totals(a)
    beta = np.zeros(x.width)
    slack = np.average(np.abs(y), weights=np.minimum(w, 50 * np.median(w))) / 2 + 1e-9
    over, under = np.maximum(y, 0) + slack, np.maximum(-y, 0) + slack
    for _ in range(200):
        gap = a @ under + s @ over
        if gap < tolerance * (slack * len(y)):
            return beta
        newton_weight = 1 / (under / a + over / s)
        solve = _solver_of(x.cross_products(newton_weight))
        residual = y - x @ beta
        infeasibility = x.totals(a) - total
        centring_a = centring_s = 0.0 * a
        for corrector in (False, True):
            working_residual = residual + centring_a - centring_s
            d_beta = solve(x.totals(newton_weight * working_residual) + infeasibility)
            d_a = newton_weight * (working_residual - x @ d_beta)
            d_under = centring_a - under * (1 + d_a / a)
            d_over = centring_s - over * (1 - d_a / s)
            primal_step = _STEP / max(np.max(-d_a / a), np.max(d_a / s), _STEP)
            dual_step = _STEP / max(np.max(-d_under / under), np.max(-d_over / over), _STEP)
            if not corrector:
                predicted_gap = (a + primal_step * d_a) @ (under + dual_step * d_under)
                predicted_gap += (s - primal_step * d_a) @ (over + dual_step * d_over)
                mu = (predicted_gap / gap) ** 3 * gap / (2 * len(y))
                centring_a, centring_s = (mu - d_a * d_under) / a, (mu + d_a * d_over) / s
        a, s = a + primal_step * d_a, s - primal_step * d_a
        beta, under, over = (
            beta + dual_step * d_beta,
            under + dual_step * d_under,
            over + dual_step * d_over,
        )
    raise PovspecError("the quantile regression does not converge")


def _solver_of(normal: Floats) -> Callable[[Floats], Floats]:
    """Solves the normal equations by Cholesky's factors, which overwrite them.

    Near the optimum their weights span twenty powers of ten, and where it is not unique, as with
    the median of an even number, they are all but singular. The factors still give a step that
    keeps the constraints (Wright, 1999), where an explicit inverse does not.
    """
    from scipy.linalg import cho_factor, cho_solve

    normal[np.diag_indices_from(normal)] = np.diag(normal) * (1 + 1e-13) + 1e-30
    factors = cho_factor(normal.T, overwrite_a=True, check_finite=False)
    return partial(cho_solve, factors, check_finite=False)


class QuantileSolver:
    """Solves one problem at any tau. Each solution is the next one's rough fit."""

    def __init__(self, x: Floats | Regressors, y: Floats, w: Floats) -> None:
        """`x` holds its own constant first, and has full rank."""
        self.x, self.y, self.w = Regressors.of(x), y, w / w.mean()
        self.inverse: Floats = np.asarray(np.linalg.inv(self.x.cross_products(self.w)), float)
        self.solved: dict[float, Floats] = {}

    @cached_property
    def _leverage(self) -> Floats:
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", self.x @ self.inverse, self.x.array())))

    def solve(self, tau: float) -> Floats:
        """The coefficients at quantile `tau`, with the intercept first."""
        if tau not in self.solved:
            self.solved[tau] = self._solve(tau)
        return self.solved[tau]

    def _rough(self, tau: float) -> Floats:
        """A few Newton steps, with the density of the residuals taken as the same for all."""
        x, y, w = self.x, self.y, self.w
        nearest = min(self.solved, key=lambda done: abs(done - tau), default=None)
        beta = self.inverse @ x.totals(w * y) if nearest is None else self.solved[nearest].copy()
        width = min(0.05, tau / 2, (1 - tau) / 2)
        residual = y - x @ beta
        low, middle, high = np.quantile(residual, [tau - width, tau, tau + width])
        beta[0] += middle
        residual -= middle
        loss = w @ (residual * (tau - (residual < 0)))
        for damping in (1, 1, 0.8, 0.5):
            score = x.totals(w * (tau - (residual < 0)))
            sparsity = damping * (high - low) / (2 * width)  # one over the density, damped
            step = sparsity * (self.inverse @ score)
            moved = residual - x @ step
            moved_loss = w @ (moved * (tau - (moved < 0)))
            if moved_loss < loss:
                beta, residual, loss = beta + step, moved, moved_loss
        return np.asarray(beta)

    def _solve(self, tau: float) -> Floats:
        x, y, w = self.x, self.y, self.w
        # The households to leave unmerged. With under four for each column, most tries fail.
        size = int(max(300, 4 * x.width, 0.6 * np.sqrt(len(y) * x.width)))
        beta = self._rough(tau)
        residual = y - x @ beta
        free = np.zeros(len(y), bool)
        # A sparse problem is cheap whole, and its small groups would not all be among the free.
        while 2 * size < len(y) and not x.sparse:
            distance = np.abs(residual) / self._leverage
            free |= distance <= np.partition(distance, size)[size]
            for _ in range(3):
                step = self._reduced(residual, free, tau)
                if step is None:
                    break
                moved = residual - x @ step
                misplaced = ~free & (moved * residual < 0)
                if not misplaced.any():
                    return np.asarray(beta + step)
                if misplaced.sum() > size / 2:
                    break
                free |= misplaced
            size *= 2
        return np.asarray(beta + frisch_newton(x, residual, w, tau))

    def _reduced(self, residual: Floats, free: Flags, tau: float) -> Floats | None:
        """The step that solves the problem with the other households merged."""
        rows = np.flatnonzero(free)
        w = self.w
        sides = np.array([np.where(~free & side, w, 0) for side in (residual > 0, residual < 0)])
        sides = sides[sides.any(axis=1)]
        weights = sides.sum(axis=1)
        x = self.x.take(rows).above(sides @ self.x.array() / weights[:, None])
        y = np.append(residual[rows], sides @ residual / weights)
        try:
            return frisch_newton(x, y, np.append(w[rows], weights), tau)
        except (PovspecError, np.linalg.LinAlgError):
            return None

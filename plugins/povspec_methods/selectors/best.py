"""`select=best(k)`: the questions that best tell who is under the line."""

from collections.abc import Sequence

import numpy as np

import povspec.plugin as pp
from povspec_methods.scorecard.smoothed_logit import (
    intercept_only,
    penalised_logit,
    smoothed_target,
)
from povspec_methods.selectors.subsets import SubsetSearch, path_table, too_few


def best(
    c: pp.Candidates, k: pp.Count | None = None, *, cost: pp.Positive | None = None
) -> pp.Selection:
    """The `k` questions, or those within a total `cost`, that best tell who is under the line.

    It maximises R^2 - columns / n, in a regression of the probabilities from a logit on all the
    candidates.
    """
    if k is None and cost is None:
        raise pp.PovspecError(
            "best needs a number of questions or a budget: best(10), best(cost=12)"
        )

    def is_allowed(chosen: Sequence[str]) -> bool:
        return len(chosen) <= (k or np.inf) and sum(map(c.cost, chosen)) <= (cost or np.inf) + 1e-9

    search = SubsetSearch(c, *_working_problem(c.matrix))
    paths = [list(search.path(is_allowed, per_cost)) for per_cost in {False, cost is not None}]
    steps = max(paths, key=lambda path: path[-1].explained if path else 0)
    chosen = steps[-1].chosen if steps else ()
    return pp.Selection(
        chosen,
        too_few("best", len(chosen), k) if k and not cost else [],
        exhibits=lambda: [path_table("The path of best", "Share of all questions' signal", steps)],
        path=[step.chosen for step in steps],
    )


def _working_problem(m: pp.Matrix) -> tuple[pp.Floats, float]:
    """Least squares on the probabilities from a logit on all the candidates.

    Returns the covariance and the penalty for `SubsetSearch`. The probabilities are far less
    noisy than poverty status. Each column is charged 1 / n, which is what chance alone would
    explain, so that many-answer questions get no head start.
    """
    assert m.poor is not None
    m = m.towards(m.poor)
    moments = m.moments()
    y = smoothed_target(m)
    w = m.w / m.household_weight()
    units = np.where([f.kind in ("number", "interaction") for f in m.features], moments.sd, 1)
    x = np.vstack([np.ones(len(m)), ((m.x - moments.x_mean) / units).T]).T
    ridge = np.diag([0, *[3.0] * len(m.features)])
    pilot = penalised_logit(x, y, w, ridge, intercept_only(x.shape[1], y, w))
    return m.towards(pilot.probability).moments().covariance, 1 / w.sum()


@pp.hookimpl
def povspec_selectors() -> list[pp.Selector]:
    """Registers `best`."""
    return [pp.Selector("best", best, needs=("status",))]

"""`select=best(k)`: the questions that best tell who is under the line."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import povspec.plugin as pp
from povspec_methods.aim import dispersion, flat_start, penalised_logit, soft_target
from povspec_methods.subsets import Step, SubsetSearch, path_table, too_few


def best(
    c: pp.Candidates, k: pp.Count | None = None, *, cost: pp.Positive | None = None
) -> pp.Selection:
    """The `k` questions, or those within a total `cost`, that best tell who is under the line."""
    if k is None and cost is None:
        raise pp.PovspecError(
            "best needs a number of questions or a budget: best(10), best(cost=12)"
        )

    def fits(chosen: Sequence[str]) -> bool:
        return len(chosen) <= (k or np.inf) and sum(map(c.cost, chosen)) <= (cost or np.inf) + 1e-9

    search = SubsetSearch(c, *_working_problem(c.matrix))
    paths = [list(search.steps(fits, per_cost)) for per_cost in {False, cost is not None}]
    steps = max(paths, key=lambda path: path[-1].explained if path else 0)
    chosen = (steps or [Step((), 0)])[-1].chosen
    return pp.Selection(
        chosen,
        too_few("best", len(chosen), k) if k and not cost else [],
        exhibits=lambda: [path_table("The path of best", "Share explained near the line", steps)],
        path=[step.chosen for step in steps],
    )


def _working_problem(m: pp.Matrix) -> tuple[pp.Floats, float]:
    """A logit on all the candidates, as the least squares problem that it is near its optimum.

    That weights households by their closeness to the line (Lawless and Singhal, 1978). Each column
    is charged what chance alone would explain, so that many-answer questions get no head start.
    """
    assert m.poor is not None
    m = m.towards(m.poor)
    moments, y, w = m.moments(), soft_target(m), m.w / m.household_weight()
    units = np.where([f.kind in ("number", "interaction") for f in m.features], moments.sd, 1)
    x = np.vstack([np.ones(len(m)), ((m.x - moments.x_mean) / units).T]).T
    ridge = np.diag([0, *[3.0] * len(m.features)])
    pilot = penalised_logit(x, y, w, ridge, flat_start(x.shape[1], y, w))
    p = pilot.probability.clip(1e-3, 1 - 1e-3)
    closeness = p * (1 - p)
    working = replace(
        m, w=w * closeness, y=x @ pilot.beta + (y - pilot.probability) / closeness
    ).moments()
    return working.covariance, 2 * dispersion(y, p, w) / (working.weight * working.yy)


@pp.hookimpl
def povspec_selectors() -> list[pp.Selector]:
    return [pp.Selector("best", best, needs=("status",))]

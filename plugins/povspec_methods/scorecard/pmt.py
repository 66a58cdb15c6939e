"""Our own proxy means test: an additive score, aimed at the poverty line."""

import numpy as np

import povspec.plugin as pp
from povspec_methods.scorecard.aim import (
    Optimum,
    dispersion,
    flat_start,
    penalised_logit,
    soft_target,
)
from povspec_methods.scorecard.merging import ZERO, Ladder, ladders_of, merge, tying

PENALTIES = (1.0, 3.0, 10.0, 30.0, 100.0)
_FOLDS = 5


def pmt(m: pp.Matrix, *, penalty: pp.Positive | None = None) -> pp.Fit:
    """The recommended method. Numbers are cut into a few bands, rare or alike answers are merged,
    effects are shrunk by a cross-validated `penalty`, and declared signs and orders hold."""
    x = np.vstack([np.ones(len(m)), m.x.T]).T
    y, w, ladders = soft_target(m), m.w / m.household_weight(), ladders_of(m)
    shape = _roughness(m, ladders)
    found = penalised_logit(x, y, w, (penalty or 3.0) * shape, flat_start(x.shape[1], y, w))
    if penalty is None:
        penalty = _tuned(m, x, y, w, shape, found)
        found = penalised_logit(x, y, w, penalty * shape, found.beta)
    shares, tied, tidy = np.append(1, m.moments().x_mean), np.eye(x.shape[1]), True
    scale = dispersion(y, found.probability, w)
    while merge(
        ladders,
        beta := tied @ found.beta,
        scale * tied @ np.linalg.inv(found.curvature) @ tied.T,
        shares,
        tidy,
    ):
        tied, tidy = tying(ladders, x.shape[1]), False
        start = tied.T @ beta / tied.sum(axis=0)
        found = penalised_logit((tied.T @ x.T).T, y, w, penalty * tied.T @ shape @ tied, start)
    for ladder in ladders:
        if len(ladder.groups) == 1 and ZERO not in ladder.groups[0]:
            _fold_into_constant(m, beta, ladder.groups[0])
    score = -pp.Score.linear(beta[1:], beta[0])
    return pp.Fit(score, statistics=[pp.Statistic("penalty", penalty)])


def _roughness(m: pp.Matrix, ladders: list[Ladder]) -> pp.Floats:
    """Answers are shrunk to zero, and ordered ones to a steady slope."""
    units = [
        sd**2 if f.kind == "interaction" else 1
        for f, sd in zip(m.features, m.moments().sd, strict=True)
    ]
    shape = np.diag([1e-9, *units])
    for ladder in ladders:
        at = [group[0] for group in ladder.groups]
        if ladder.ordered and ZERO not in at and len(at) > 1:
            slopes, bends = (np.diff(np.eye(len(at)), order, axis=0) for order in (1, 2))
            shape[np.ix_(at, at)] = (
                0.1 * np.eye(len(at)) + 0.5 * slopes.T @ slopes + 2 * bends.T @ bends
            )
    return shape


def _tuned(
    m: pp.Matrix, x: pp.Floats, y: pp.Floats, w: pp.Floats, shape: pp.Floats, pilot: Optimum
) -> float:
    """Cross-validation over whole clusters, on the likelihood's quadratic form at a pilot fit."""
    p, folds = pilot.probability, m.folds(_FOLDS)
    forms = []
    for rows in (np.flatnonzero(folds == k) for k in np.unique(folds)):
        root = x[rows] * np.sqrt((w * p * (1 - p))[rows, None])
        curvature = root.T @ root
        forms.append((curvature, curvature @ pilot.beta + (w * (y - p))[rows] @ x[rows]))
    whole, aim = (sum(parts) for parts in zip(*forms, strict=True))

    def loss(penalty: float) -> float:
        fits = [np.linalg.solve(whole - h + penalty * shape, aim - g) for h, g in forms]
        return sum(b @ h @ b / 2 - b @ g for b, (h, g) in zip(fits, forms, strict=True))

    return min(PENALTIES, key=loss)


def _fold_into_constant(m: pp.Matrix, beta: pp.Floats, group: list[int]) -> None:
    """A question whose answers have all merged need not be asked."""
    name, level = m.features[group[0] - 1].question.name, beta[group[0]]
    blank = [
        j + 1 for j, f in enumerate(m.features) if f.kind == "blank" and f.question.name == name
    ]
    beta[0] += level
    beta[[*group, *blank]] -= level


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [pp.Method("pmt", pmt, learns="status", encoding="bands")]

"""Probit and logit. Columns that separate the poor from the rest get a weak prior."""

from collections.abc import Collection

import numpy as np

import povspec.plugin as pp
from povspec_methods.regression.least_squares import sandwich, standardised, to_raw

_RUNAWAY = 25.0  # a standardised coefficient that no real indicator has


def separating(m: pp.Matrix) -> tuple[list[int], list[str]]:
    """Columns on which the poor and the others overlap at one value at most, and the causes."""
    references: dict[str, list[int]] = {}
    poor, others = m.x[m.target == 1], m.x[m.target == 0]
    apart = (poor.max(axis=0) <= others.min(axis=0)) | (others.max(axis=0) <= poor.min(axis=0))
    for name, columns in m.columns.items():
        answers = [j for j in columns if m.features[j].kind in ("answer", "band", "blank")]
        if len(answers) > 1:
            # The reference answer has no column, and a rare blank's fill hides a dummy's gap.
            cells = np.column_stack([m.x[:, answers] == 1, ~m.x[:, answers].any(axis=1)])
            pure = np.array([c.any() and not np.ptp(m.target[c]) for c in cells.T])
            apart[answers] |= pure[:-1]
            references |= {f"the reference answer of {name}": answers} if pure[-1] else {}
    for j, feature in enumerate(m.features):
        if feature.kind in ("binary", "answer", "band") and not apart[j]:
            apart[j] = any(
                len(y) and not np.ptp(y) for y in (m.target[m.x[:, j] == v] for v in (0, 1))
            )
    own = np.flatnonzero(apart).tolist()
    return sorted(set(own).union(*references.values())), [*(m.names[j] for j in own), *references]


def _solve(m: pp.Matrix, z: pp.Floats, link: pp.Link, shrunk: Collection[int]) -> pp.BinaryFit:
    """Each prior is one more household, half poor, that differs only in that column.

    This is the log-F(1, 1) prior of Greenland and Mansournia (2015). For a number, the household
    differs by two standard deviations.
    """
    if not shrunk:
        return pp.fit_binary(z, m.target, m.w, link)
    prior = np.zeros((len(shrunk), z.shape[1]))
    for row, j in zip(prior, shrunk, strict=True):
        row[j + 1] = 2 if m.features[j].kind in ("number", "interaction") else 1 / m.moments().sd[j]
    y = np.append(m.target, np.full(len(shrunk), 0.5))
    w = np.append(m.w, np.full(len(shrunk), m.household_weight()))
    return pp.fit_binary(np.vstack([z, prior]), y, w, link)


def _fit(m: pp.Matrix, link: pp.Link) -> pp.Fit:
    (shrunk, causes), z, notes = separating(m), standardised(m), []
    fit = _solve(m, z, link, shrunk)
    if shrunk:
        note = pp.message(
            "probit.separation",
            "{causes}: separates the poor from the others, so a weak prior keeps the coefficient "
            "finite. It rests on few households; do not rank by it.",
            causes=", ".join(causes),
        )
        notes.append(note)
    if not fit.converged or np.abs(fit.beta[1:]).max(initial=0) > _RUNAWAY:
        plain = fit
        fit = _solve(m, z, link, range(len(m.features)))
        if plain.converged and np.allclose(z @ plain.beta, z @ fit.beta, atol=3):
            fit = plain  # large only because two columns nearly cancel
        else:
            shrunk = list(range(len(m.features)))
            note = pp.message(
                "probit.joint_separation",
                "Together, {indicators} separate the poor from the others, so a weak prior keeps "
                "every coefficient finite.",
                indicators=", ".join(m.columns),
            )
            notes = [note]
    if not fit.converged:
        raise pp.PovspecError(f"the {link} does not converge. Use fewer or coarser indicators")
    change = to_raw(m)
    beta = change @ fit.beta

    def coefficients() -> pp.Coefficients:
        covariance = sandwich(m, fit.information, fit.residual[: len(m)])
        # With no household on the other side, the sandwich would call these very precise.
        at = [j + 1 for j in shrunk]
        likelihood = np.diag(change @ np.linalg.pinv(fit.information) @ change.T)
        if covariance is not None and shrunk:
            covariance[at, at] += likelihood[at] * m.household_weight()
        return pp.Coefficients(beta, covariance, m.design.degrees)

    score = -pp.Score.linear(beta[1:], beta[0])
    return pp.Fit(score, notes=notes, link=link, line=0.0, coefficients=coefficients)


def probit(m: pp.Matrix) -> pp.Fit:
    """Probit on poor or not."""
    return _fit(m, "probit")


def logit(m: pp.Matrix) -> pp.Fit:
    """Logit on poor or not."""
    return _fit(m, "logit")


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [
        pp.Method("probit", probit, learns="status", tests=True),
        pp.Method("logit", logit, learns="status", tests=True),
    ]

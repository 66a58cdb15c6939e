"""Merges a question's bands or answers where they are alike, rare, too many or out of order."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import povspec.plugin as pp

ZERO = -1  # the "no" of a yes/no question, which has no column
MOST_BANDS = 8
RARE = 0.005
ALIKE = 0.2  # a chi-squared under which two effects are one


@dataclass
class Ladder:
    """One question's groups of columns, which count from 1 after the constant."""

    groups: list[list[int]]
    ordered: bool
    direction: int  # that the effect on poverty must take along the order; 0 for any
    banded: bool = False


def ladders_of(m: pp.Matrix) -> list[Ladder]:
    found = []
    for own in m.columns.values():
        for name in dict.fromkeys(m.features[j].question.name for j in own):
            mine = [j for j in own if m.features[j].question.name == name]
            levels = [j for j in mine if m.features[j].kind in ("band", "answer", "binary")]
            if not levels:
                continue
            first, groups = m.features[levels[0]], [[j + 1] for j in levels]
            ordered = first.question.kind != "category"
            groups = [[ZERO], *groups] if first.kind == "binary" else groups
            direction = -first.question.sign * ordered
            if first.question.kind == "ordinal" and not direction:
                direction = 1 if np.cumsum(m.moments().xy[levels]).sum() < 0 else -1
            found.append(Ladder(groups, ordered, direction, first.kind == "band"))
    return found


def tying(ladders: list[Ladder], columns: int) -> pp.Floats:
    """Takes one effect for each group to one for each column."""
    leader = np.arange(columns)
    for group in (group for ladder in ladders for group in ladder.groups):
        leader[[j for j in group if j != ZERO]] = min(group)
    return np.asarray(leader[:, None] == np.unique(leader[leader != ZERO]), dtype=float)


def merge(
    ladders: list[Ladder], beta: pp.Floats, covariance: pp.Floats, shares: pp.Floats, tidy: bool
) -> bool:
    """Merges the cheapest pair in turn, moving all effects as a normal posterior would.

    Order is always enforced; the other merges are made only when `tidy`. Returns whether any was.
    """
    beta, covariance, merged = np.append(beta, 0), np.pad(covariance, (0, 1)), False
    for _ in range(2):
        for ladder in ladders:
            while wanted := list(_wanted(ladder, beta, covariance, shares, tidy)):
                _, a, b = min(wanted)
                i, j = ladder.groups[a][0], ladder.groups[b][0]
                shift = covariance[i] - covariance[j]
                variance = max(shift[i] - shift[j], 1e-300)
                beta = beta - shift * (beta[i] - beta[j]) / variance
                covariance = covariance - np.outer(shift, shift) / variance
                ladder.groups[a] += ladder.groups[b]
                del ladder.groups[b]
                merged = True
    return merged


def _wanted(
    ladder: Ladder, beta: pp.Floats, covariance: pp.Floats, shares: pp.Floats, tidy: bool
) -> Iterator[tuple[float, int, int]]:
    """Each merge called for, with its cost. Unordered answers are neighbours by their effects."""
    leaders = [group[0] for group in ladder.groups]
    order = (
        range(len(leaders)) if ladder.ordered else np.argsort(beta[leaders].round(9), kind="stable")
    )
    rare = [ZERO not in group and shares[group].sum() < RARE for group in ladder.groups]
    crowded = ladder.banded and len(leaders) > MOST_BANDS
    for a, b in pairwise(order):
        i, j = leaders[a], leaders[b]
        rise = beta[j] - beta[i]
        cost = round(
            rise**2 / max(covariance[i, i] + covariance[j, j] - 2 * covariance[i, j], 1e-300), 9
        )
        if ladder.direction * rise < 0:
            yield -cost, int(a), int(b)
        elif tidy and (cost < ALIKE or crowded or (len(leaders) > 2 and (rare[a] or rare[b]))):
            yield cost, int(min(a, b)), int(max(a, b))

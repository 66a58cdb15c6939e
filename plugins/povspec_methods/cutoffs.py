"""The cut-off rules. Households that score below the cut are selected."""

import numpy as np

import povspec.plugin as pp
from povspec_methods import cut_checks

_EACH_SIDE = 10


def bpac(r: pp.Ranking) -> float:
    """The cut with the highest BPAC, searched over all distinct scores."""
    return r.best(r.bpac)


def accuracy(r: pp.Ranking) -> float:
    """The cut with the highest total accuracy."""
    return r.best(r.total_accuracy)


def line(r: pp.Ranking) -> float:
    """Predicted welfare under the line, or a probability of being poor over one half."""
    return probability(r, 0.5) if r.line is None else r.line


def probability(r: pp.Ranking, p: pp.Share) -> float:
    """A probability of being poor over `p`."""
    assert r.probability is not None
    selected = int(np.sum(r.probability(r.scores) > p + 1e-12))
    if selected in (0, len(r.scores)):
        return float(r.cuts[selected])
    low, high = r.scores[selected - 1 : selected + 1]
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if r.probability(np.array([middle]))[0] > p else (low, middle)
    return float(high)


def rate(r: pp.Ranking) -> float:
    """The mean score of the ten households on each side of the one ranked at the poverty rate."""
    ranked = np.cumsum(r.households)
    anchor = max(int(np.ceil(np.interp(r.rate, r.selected, np.append(0, ranked)) - 1e-9)) - 1, 0)
    side = min(_EACH_SIDE, anchor, ranked[-1] - 1 - anchor)
    scores = r.scores[np.searchsorted(ranked, np.arange(anchor - side, anchor + side + 1), "right")]
    around = np.delete(scores, side) if side else scores
    return float(r.cuts[np.searchsorted(r.scores, np.mean(around) + 1e-10)])


def quota(r: pp.Ranking, share: pp.Share) -> float:
    """The poorest `share`, as nearly as tied scores allow."""
    return r.share(share)


def coverage(r: pp.Ranking, share: pp.Share) -> float:
    """The fewest households that include `share` of the poor."""
    return float(r.cuts[np.searchsorted(r.found, share * r.rate - 1e-12)])


def below(r: pp.Ranking, score: float) -> float:
    """Strictly below a given score, such as the published cut of a formula in use."""
    return score


def above(r: pp.Ranking, score: float) -> float:
    """Strictly above a given value of a typed formula on which higher is poorer."""
    return -score


@pp.hookimpl
def povspec_cutoffs() -> list[pp.Cutoff]:
    return [
        pp.Cutoff("bpac", bpac, streams=True),
        pp.Cutoff("line", line, streams=True, check=cut_checks.line),
        pp.Cutoff("accuracy", accuracy, streams=True),
        pp.Cutoff("rate", rate, streams=True),
        pp.Cutoff("probability", probability, streams=True, check=cut_checks.probability),
        pp.Cutoff("coverage", coverage, streams=True),
        pp.Cutoff("quota", quota, needs=(), streams=True),
        pp.Cutoff("below", below, needs=(), streams=True, typed=True, check=cut_checks.below),
        pp.Cutoff("above", above, ("negated",), streams=True, typed=True, check=cut_checks.above),
    ]

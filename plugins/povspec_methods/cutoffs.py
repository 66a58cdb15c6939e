"""The cut-off rules. Households that score below the cut are selected."""

import numpy as np

import povspec.plugin as pp
from povspec_methods import cut_checks

_EACH_SIDE = 10


def bpac(ranking: pp.Ranking) -> float:
    """The cut with the highest BPAC, searched over all distinct scores.

    BPAC = 100 (poor selected - |poor missed - others selected|) / poor, all weighted. It is the
    Balanced Poverty Accuracy Criterion of the IRIS Center (2005).
    """
    return ranking.best(ranking.bpac)


def accuracy(ranking: pp.Ranking) -> float:
    """The cut with the highest total accuracy.

    Total accuracy is the weighted share of households that are classed correctly.
    """
    return ranking.best(ranking.total_accuracy)


def line(ranking: pp.Ranking) -> float:
    """Predicted welfare under the line, or a probability of being poor over one half."""
    return probability(ranking, 0.5) if ranking.line is None else ranking.line


def probability(ranking: pp.Ranking, p: pp.Share) -> float:
    """A probability of being poor over `p`."""
    assert ranking.probability is not None
    selected = int(np.sum(ranking.probability(ranking.scores) > p + 1e-12))
    if selected in (0, len(ranking.scores)):
        return float(ranking.cuts[selected])
    low, high = ranking.scores[selected - 1 : selected + 1]
    for _ in range(60):
        middle = (low + high) / 2
        if ranking.probability(np.array([middle]))[0] > p:
            low = middle
        else:
            high = middle
    return float(high)


def rate(ranking: pp.Ranking) -> float:
    """The mean score of the ten households on each side of the one ranked at the poverty rate."""
    ranked = np.cumsum(ranking.households)
    rank_at_rate = np.interp(ranking.rate, ranking.selected, np.append(0, ranked))
    anchor = max(int(np.ceil(rank_at_rate - 1e-9)) - 1, 0)
    side = min(_EACH_SIDE, anchor, ranked[-1] - 1 - anchor)
    scores = ranking.scores[
        np.searchsorted(ranked, np.arange(anchor - side, anchor + side + 1), "right")
    ]
    around = np.delete(scores, side) if side else scores
    return float(ranking.cuts[np.searchsorted(ranking.scores, np.mean(around) + 1e-10)])


def quota(ranking: pp.Ranking, share: pp.Share) -> float:
    """The poorest `share`, as nearly as tied scores allow."""
    return ranking.share(share)


def coverage(ranking: pp.Ranking, share: pp.Share) -> float:
    """The fewest households that include `share` of the poor."""
    return float(ranking.cuts[np.searchsorted(ranking.found, share * ranking.rate - 1e-12)])


def below(ranking: pp.Ranking, score: float) -> float:
    """Strictly below a given score, such as the published cut of a formula in use."""
    return score


def above(ranking: pp.Ranking, score: float) -> float:
    """Strictly above a given value of a typed formula on which higher is poorer."""
    return -score


@pp.hookimpl
def povspec_cutoffs() -> list[pp.Cutoff]:
    """Registers the built-in cut-off rules."""
    return [
        pp.Cutoff("bpac", bpac, streams=True),
        pp.Cutoff("line", line, streams=True, check=cut_checks.line),
        pp.Cutoff("accuracy", accuracy, streams=True),
        pp.Cutoff("rate", rate, streams=True),
        pp.Cutoff("probability", probability, streams=True, check=cut_checks.probability),
        pp.Cutoff("coverage", coverage, streams=True),
        pp.Cutoff("quota", quota, needs=(), streams=True),
        pp.Cutoff("below", below, needs=(), streams=True, typed=True, check=cut_checks.below),
        pp.Cutoff(
            "above", above, needs=("negated",), streams=True, typed=True, check=cut_checks.above
        ),
    ]

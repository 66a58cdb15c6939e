"""How poor each answer's households are, which is what `pmt` shrinks its effect towards."""

import numpy as np

import povspec.plugin as pp

SLOPE_VARIANCE = 10.0  # the slope's prior variance, as a multiple of an effect's. Nearly flat


class AnswerPoverty:
    """The households that give each unordered answer, and each yes and no."""

    def __init__(self, m: pp.Matrix, x: pp.Regressors) -> None:
        """`x` has a constant and then the columns of `m`."""
        # A blank, or an answer too rare for a column, has fractions in x and is in no group here.
        self._ones = x.where(lambda cells: cells == 1)
        self._not_zeros = x.where(lambda cells: cells != 0)
        self._binary = 1 + np.flatnonzero([f.kind == "binary" for f in m.features])
        self._question = np.full(x.width, -1)  # by number, for each column that is such a group
        numbers: dict[str, int] = {}
        for j, feature in enumerate(m.features, 1):
            is_unordered = feature.kind == "answer" and feature.question.kind == "category"
            if is_unordered or feature.kind in ("binary", "code", "blank"):
                self._question[j] = numbers.setdefault(feature.question.name, len(numbers))

    def excess(self, y: pp.Floats, w: pp.Floats) -> pp.Floats:
        """How much poorer than average each answer's households are, roughly in log odds.

        There is an entry for the constant and then for each column. A yes/no question's is that of
        yes less that of no. Steps on a scale have zero, since their order says more, as do
        interactions.

        Args:
            y: The smoothed target.
            w: Weights in households. An inner fold that is held out has zero.
        """
        excess = np.zeros(self._ones.width)
        if not w.any() or not np.ptp(y[w > 0]):  # as when the poor are all in the held-out fold
            return excess
        rate = np.average(y, weights=w)
        variance = np.average((y - rate) ** 2, weights=w)
        terms = (w, w * (y - rate))
        of_ones = np.array([self._ones.totals(term) for term in terms])
        of_zeros = np.array([term.sum() - self._not_zeros.totals(term) for term in terms])
        columns, binary = np.flatnonzero(self._question >= 0), self._binary
        households, totals = np.hstack([of_ones[:, columns], of_zeros[:, binary]])
        question = np.append(self._question[columns], self._question[binary])
        smoothed = _smoothed_deviations(households, totals, question, variance)
        excess[columns] = smoothed[: len(columns)]
        excess[binary] -= smoothed[len(columns) :]
        return np.asarray(excess / (rate * (1 - rate)))


def _smoothed_deviations(
    households: pp.Floats, totals: pp.Floats, question: pp.Ints, variance: float
) -> pp.Floats:
    """Each group's mean of y less the overall mean, shrunk by empirical Bayes.

    `totals` are each group's, of y less that mean, and `variance` is that of y.

    A deviation d on n households has the sampling variance v = var(y) / n, and becomes
    d t / (t + v). The variance between the groups of one `question`, t, is a weighted mean of
    d^2 - v, or else zero. Groups of well over ten households count alike in it, and smaller
    ones for little.
    """
    households = households.clip(min=1)
    deviations = totals / households
    sampling = variance / households
    precision = (households / (households + 10)) ** 2
    sums = np.bincount(question, precision * (deviations**2 - sampling))
    between = (sums / np.bincount(question, precision)).clip(min=0)[question]
    return np.asarray(deviations * between / (between + sampling))


def shrinking_towards(excess: pp.Floats, roughness: pp.Floats) -> pp.Floats:
    """The penalty matrix that shrinks the effects b towards a multiple of `excess`, u, not zero.

    The multiple s is one slope for all the questions, so the common answers settle it. Minimising
    (b - s u)'R (b - s u) + s^2 / SLOPE_VARIANCE over s leaves the quadratic form in b of

        R - R u u'R / (u'R u + 1 / SLOPE_VARIANCE).

    This is shrinkage towards a regression, as in Lindley and Smith (1972).
    """
    ru = roughness @ excess
    return roughness - np.outer(ru, ru) / (excess @ ru + 1 / SLOPE_VARIANCE)

"""How many clusters: Calinski-Harabasz, and the Gap statistic of Tibshirani et al. (2001)."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

import povspec.plugin as pp
from povspec.survey import weighted
from povspec_methods.partition import Partition, Patterns, between_share

_REFERENCES = 10
_REFERENCE_ROWS = 1000
_GRID = 40
# Evenly split yes/no items give almost no spread, and any wobble would then pass for groups.
_LEAST_ERROR = 0.04


def gap_rule(gap: Callable[[int], tuple[float, float]], most: int) -> int:
    """The smallest k with Gap(k) >= Gap(k + 1) - s(k + 1). `gap` gives Gap and s."""
    return next((k for k in range(1, most) if gap(k)[0] >= gap(k + 1)[0] - gap(k + 1)[1]), most)


def calinski_harabasz(p: Patterns, member: pp.Ints, households: int) -> float:
    k, between = int(member.max()) + 1, between_share(p, member)
    return between / max(1 - between, 1e-15) * (households - k) / (k - 1) if k > 1 else np.nan


def structureless(m: pp.Matrix, rows: int, rng: np.random.Generator) -> pp.Floats:
    """Households with no groups: each indicator is drawn apart from the others.

    Answers keep their own shares, and a continuous number keeps its shape with any valley filled.
    """
    x = np.empty((rows, len(m.features)))
    for own in m.columns.values():
        x[:, own] = m.x[:, own][rng.choice(len(m), rows, p=m.w / m.w.sum())]
        if len(own) == 1 and _is_continuous(m.x[:, own[0]], m.w):
            x[:, own[0]] = _one_peak(m.x[:, own[0]], m.w, rng.random(rows))
    return x


def _is_continuous(values: pp.Floats, w: pp.Floats) -> bool:
    shares = np.bincount(np.unique(values, return_inverse=True)[1], w) / w.sum()
    return len(shares) > 20 and shares.max() < 0.1


def _one_peak(values: pp.Floats, w: pp.Floats, shares: pp.Floats) -> pp.Floats:
    """Quantiles of the nearest distribution whose quantiles first close up, then spread out."""
    from scipy.optimize import isotonic_regression

    grid = np.linspace(0, 1, _GRID + 1)
    edges = weighted.quantile(values, w, grid)
    gaps = np.diff(edges)
    fits = [
        np.append(
            isotonic_regression(gaps[:at], increasing=False).x, isotonic_regression(gaps[at:]).x
        )
        for at in range(1, _GRID)
    ]
    smooth = edges[0] + np.append(
        0, np.cumsum(min(fits, key=lambda fit: np.sum((fit - gaps) ** 2)))
    )
    return np.asarray(np.interp(weighted.quantile(values, w, shares), edges, smooth))


class ClusterCount:
    """Works out each statistic only as far as it is asked for."""

    def __init__(
        self,
        m: pp.Matrix,
        place: Callable[[pp.Floats], pp.Floats],
        cluster: Callable[[Patterns, int], Partition],
        most: int,
    ) -> None:
        self.m, self.place, self.cluster = m, place, cluster
        self.patterns = Patterns.of(place(m.x), m.w)
        self.most = min(most, len(self.patterns.x))
        self.partition = cache(lambda k: cluster(self.patterns, k))
        self.gap = cache(self._gap)

    @cached_property
    def _references(self) -> list[Patterns]:
        # A third of the sample: at full size, one standard error finds groups in noise too often.
        effective = self.m.w.sum() ** 2 / (self.m.w @ self.m.w)
        rows, rng = (
            int(np.clip(effective / 3, 20, _REFERENCE_ROWS)),
            np.random.default_rng(self.m.seed),
        )
        drawn = np.split(structureless(self.m, rows * _REFERENCES, rng), _REFERENCES)
        return [Patterns.of(self.place(x), np.ones(rows)) for x in drawn]

    def _gap(self, k: int) -> tuple[float, float]:
        costs = [self.cluster(p, min(k, len(p.x))).cost for p in self._references]
        logs = np.log(np.maximum([self.partition(k).cost, *costs], 1e-12))
        error = max(float(logs[1:].std() * np.sqrt(1 + 1 / _REFERENCES)), _LEAST_ERROR)
        return float(logs[1:].mean() - logs[0]), error

    def ch(self, k: int) -> float:
        return calinski_harabasz(self.patterns, self.partition(k).member, len(self.m))

    def choose(self, rule: str) -> int:
        if rule == "gap":
            return gap_rule(self.gap, self.most)
        return max(range(2, self.most + 1), key=self.ch)

    def exhibits(self, chosen: int) -> Sequence[pp.Exhibit]:
        ks = list(range(1, self.most + 1))
        gaps, errors = np.array([self.gap(k) for k in ks]).T
        bars = np.append((gaps - errors)[1:], np.nan)
        rows: list[list[pp.Cell]] = [
            [k, pp.Figure(self.ch(k), 1), gaps[k - 1], errors[k - 1], bars[k - 1]] for k in ks
        ]
        header = ["Clusters", "Calinski-Harabasz", "Gap", "s", "Next Gap less its s"]
        note = (
            "Calinski-Harabasz takes its largest value, and cannot answer one. Gap compares the "
            "fit with that on households whose indicators are unrelated, and takes the first row "
            "whose Gap is at least its last column."
        )
        gap = pp.Series("Gap", ks, gaps.tolist(), "both", list(gaps - errors), list(gaps + errors))
        ch = pp.Series("CH", ks[1:], [self.ch(k) for k in ks[1:]], "both")
        return [
            pp.Table("The number of clusters", header, rows, note, [chosen - 1]),
            pp.Chart("The Gap statistic", "Clusters", "Gap, with one standard error", [gap]),
            pp.Chart("The Calinski-Harabasz index", "Clusters", "Index", [ch]),
        ]

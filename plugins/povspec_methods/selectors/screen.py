"""`select=screen(k)`: the screening of Zeller et al. (2006), made automatic."""

from itertools import combinations

import numpy as np

import povspec.plugin as pp
from povspec_methods.indices.components import communalities, eigen, kmo, oriented
from povspec_methods.indices.correlations import Correlations
from povspec_methods.regression.least_squares import ols
from povspec_methods.selectors.subsets import too_few

SIGNIFICANT, LOADING, COMMUNALITY = 0.001, 0.3, 0.1


def screen(c: pp.Candidates, k: pp.Count, *, duplicate: pp.Share = 0.8) -> pp.Selection:
    """Keeps indicators that follow welfare, drops near-duplicates (correlated above `duplicate`
    within a dimension) and weak or wrong-signed loadings, and takes the `k` largest loadings."""
    funnel = _Funnel(c)
    if c.matrix.welfare is not None:
        funnel.by_welfare(c.matrix.welfare)
    funnel.by_duplicates(duplicate)
    funnel.by_loadings()
    funnel.by_size(k)
    stages = pp.Table("The screening funnel", ["Stage", "Indicators", "KMO"], funnel.stages)
    left = pp.Table("Why each indicator left", ["Indicator", "Reason"], list(funnel.left.items()))
    return pp.Selection(
        funnel.alive,
        too_few("screen", len(funnel.alive), k),
        exhibits=lambda: [stages, left] if funnel.left else [stages],
    )


class _Funnel:
    def __init__(self, c: pp.Candidates) -> None:
        self.c, self.alive = c, c.free
        self.r = Correlations(c.matrix, c.options.get("corr", "pearson")).whole()
        self.left: dict[str, str] = {}
        self.strength: dict[str, float] = {}
        self.stages: list[list[pp.Cell]] = []
        self._stage("Candidates")

    def _now(self) -> tuple[pp.Matrix, pp.Floats]:
        at = sorted(self.c.matrix.columns_of([*self.c.keep, *self.alive]))
        return self.c.matrix.keeping(at), self.r[np.ix_(at, at)]

    def _stage(self, name: str) -> None:
        self.stages.append([name, len(self.alive) + len(self.c.keep), kmo(*self._now())])

    def _drop(self, name: str, reason: str) -> None:
        self.alive.remove(name)
        self.left[name] = reason

    def by_welfare(self, welfare: pp.Floats) -> None:
        aimed = self.c.matrix.towards(welfare)
        aimed.moments()  # once, for all the indicators
        for name in list(self.alive):
            m = pp.without_collinear(pp.without_constants(aimed.only([name]))[0])[0]
            fit = ols(m)
            assert fit.coefficients is not None
            coefficients = fit.coefficients()
            p = coefficients.wald(range(len(m.features))).p
            self.strength[name] = coefficients.r_squared or 0.0
            if not m.features or p >= SIGNIFICANT:  # with too few clusters to test, it stays
                self._drop(name, f"not related to welfare at p < {SIGNIFICANT} (p = {p:.3f})")
            elif m.features[0].sign * coefficients.estimates[1] < 0:
                self._drop(name, "related to welfare against its declared sign")
        self._stage("Related to welfare")

    def by_duplicates(self, threshold: float) -> None:
        m, names = self.c.matrix, [*self.c.keep, *self.alive]
        dimension = {name: m.features[m.columns[name][0]].question.dimension for name in names}
        pairs = [(a, b) for a, b in combinations(names, 2) if dimension[a] == dimension[b] != ""]
        alike = {pair: self._likeness(*pair) for pair in pairs}
        for pair in sorted(alike, key=lambda pair: -alike[pair]):
            free = [name for name in pair if name in self.alive]
            if alike[pair] > threshold and free and not self.left.keys() & set(pair):
                worse = max(free, key=lambda n: (self.c.cost(n), -self.strength.get(n, 0), n))
                other = pair[1 - pair.index(worse)]
                self._drop(worse, f"near-duplicate of {other} (correlation {alike[pair]:.2f})")
        self._stage("Without near-duplicates")

    def _likeness(self, one: str, other: str) -> float:
        """The correlation's size; for categories, the root mean square canonical correlation."""
        r, (a, b) = (
            self.c.matrix.moments().correlation,
            (self.c.matrix.columns[n] for n in (one, other)),
        )
        within = [r[np.ix_(at, at)] for at in (a, b)]
        inverses, cross = (
            [np.linalg.pinv(own, 1e-9, hermitian=True) for own in within],
            r[np.ix_(a, b)],
        )
        ranks = [np.linalg.matrix_rank(own, 1e-9) for own in within]
        return float(np.sqrt(np.trace(inverses[0] @ cross @ inverses[1] @ cross.T) / max(ranks)))

    def _loadings(self) -> dict[str, tuple[float, float, bool]]:
        """Each indicator's largest loading, its communality, and whether its sign is wrong."""
        if not self.alive:
            return {}
        m, r = self._now()
        values, vectors = eigen(r)
        loadings, shared = oriented(m, vectors[:, 0]) * np.sqrt(values[0]), communalities(r)
        found = {}
        for name in self.alive:
            own = m.columns[name]
            wrong = m.features[own[0]].sign * loadings[own[0]] < 0
            found[name] = float(np.abs(loadings[own]).max()), float(shared[own].max()), bool(wrong)
        return found

    def by_loadings(self) -> None:
        while len(self.alive) + len(self.c.keep) > 1:
            found = self._loadings()
            poor = [
                n
                for n, (size, shared, wrong) in found.items()
                if size < LOADING or shared < COMMUNALITY or wrong
            ]
            if not poor:
                break
            name = min(poor, key=lambda n: (round(found[n][0], 10), n))
            size, shared, wrong = found[name]
            reason = f"loading of {size:.2f}, under {LOADING}"
            if size >= LOADING:
                reason = (
                    "loads against its declared sign" if wrong else f"communality of {shared:.2f}"
                )
            self._drop(name, reason)
        self._stage("Loadings, signs and communalities")

    def by_size(self, k: int) -> None:
        found = self._loadings()
        for name in sorted(found, key=lambda n: (-round(found[n][0], 10), n))[k:]:
            self._drop(name, f"loading of {found[name][0]:.2f}, not among the {k} largest")
        self._stage(f"The {k} largest loadings")


@pp.hookimpl
def povspec_selectors() -> list[pp.Selector]:
    return [pp.Selector("screen", screen, needs=("index",), streams=True)]

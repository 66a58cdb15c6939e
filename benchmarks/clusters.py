"""How much K-harmonic means depends on its start, and the speed of blinding."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import povspec
from benchmarks.measuring import agree, show, timed
from povspec.tool.decision import nearest_class
from povspec.training.targets import encode
from povspec_methods.clusters.cluster import cluster
from povspec_methods.clusters.harmonic import harmonic_means
from povspec_methods.clusters.partition import Patterns, between_share, lloyd
from povspec_methods.selectors.blinding import Blinding


def starts():
    """Twelve planted groups, and the same 30 starts of random households for both."""
    rng = np.random.default_rng(1)
    x = rng.random((12, 3))[rng.integers(12, size=3000)] + rng.normal(0, 0.05, (3000, 3))
    patterns = Patterns.of(x, np.ones(len(x)))
    firsts = [x[rng.choice(len(x), 12, replace=False)] for _ in range(30)]
    rows = []
    for name, fit in (
        ("k-means", lambda c: lloyd(patterns, c, "l2", partial(patterns.means, k=12))),
        ("K-harmonic means", lambda c: harmonic_means(patterns, c, 3.5)),
    ):
        members = [fit(centres).member for centres in firsts]
        rs = [between_share(patterns, member) for member in members]
        rand = np.mean([adjusted_rand_score(a, b) for a, b in combinations(members, 2)])
        rows.append([name, f"{np.mean(rs):.4f}", f"{np.std(rs):.4f}", f"{rand:.3f}"])
    show(
        ["Method", "Mean RS", "Its spread over starts", "Agreement between starts (adjusted Rand)"],
        rows,
    )


def blinding():
    """Like the paper's data: income, three ladders of 0 to 10, and eleven yes/no items."""
    rng = np.random.default_rng(1)
    z = 0.7 * rng.normal(size=(16_000, 1)) + 0.7 * rng.normal(size=(16_000, 15))
    x = np.column_stack(
        [z[:, 0], np.round(5 + 2 * z[:, 1:4]).clip(0, 10), z[:, 4:] > np.linspace(-1, 0.8, 11)]
    )
    data = pd.DataFrame(x).add_prefix("x")

    def fit():
        results = povspec.fit("~ ., method=cluster, k=2, select=blind(0.95)", data, indicators="x*")
        results.page()
        return results

    whole, results = timed(fit, 1)
    m = encode(results.study.plan.recipes[0], results.study.survey, 1)
    score, scaled = cluster(m).score, m.x / np.ptp(m.x, axis=0)
    subsets, member = (
        [s for size in (1, 2) for s in combinations(range(15), size)],
        nearest_class(score(m.x)),
    )

    def ours():
        blind = Blinding(m, score, 10)
        return [blind.agreement(frozenset(m.names[j] for j in subset)) for subset in subsets]

    def plain(subset):
        near = (
            NearestNeighbors(n_neighbors=10).fit(scaled[:, subset]).kneighbors(scaled[:, subset])[1]
        )
        blinded = m.x[near].mean(axis=1)
        blinded[:, subset] = m.x[:, subset]
        return np.mean(nearest_class(score(blinded)) == member)

    (fast, found), (slow, expected) = timed(ours, 2), timed(lambda: [plain(s) for s in subsets], 1)
    # scikit-learn picks ten among tied neighbours, so compare only where income parts them.
    untied = [at for at, subset in enumerate(subsets) if 0 in subset]
    agree("Agreement", np.array(found)[untied], np.array(expected)[untied], 1e-3)
    rows = [
        [f"The {len(subsets)} subsets of one or two indicators", fast, slow, slow / fast],
        ["`blind(0.95)` whole, with five folds and its exhibits", whole, "", ""],
    ]
    show(["16,000 x 15", "povspec (s)", "scikit-learn (s)", "Times faster"], rows)


def main(folder):
    starts()
    blinding()

"""The first principal component as a wealth index (Filmer and Pritchett, 2001)."""

import povspec.plugin as pp
from povspec_methods.indices.components import eigen, index_fit
from povspec_methods.indices.correlations import Correlations, Kind, check_items


def pca(m: pp.Matrix, *, corr: Kind = "pearson") -> pp.Fit:
    """The first principal component of the weighted correlation matrix."""
    correlations = Correlations(m, corr)
    r = correlations.whole()
    weights = eigen(r)[1][:, 0]
    return index_fit(
        m,
        r,
        weights,
        variance_explained=float(100 * weights @ r @ weights / len(r)),
        settings=[pp.Statistic("corr", corr)],
        notes=correlations.notes,
    )


@pp.hookimpl
def povspec_methods() -> list[pp.Method]:
    return [pp.Method("pca", pca, streams=True, check=check_items)]

"""Bootstrap replicates of a matrix's weights."""

from collections.abc import Iterator

from povspec.arrays import Floats
from povspec.plugin.matrix import Matrix
from povspec.survey.replicates import rao_wu_factors


def replicate_weights(m: Matrix, count: int) -> Iterator[Floats]:
    """`m.w` in each of `count` resamples of clusters within strata (Rao and Wu, 1988).

    A household that was not drawn has a weight of 0. A single cluster gives no resamples.
    """
    unit, factors, _ = rao_wu_factors(m.design.take(slice(None)), count, m.seed)
    for replicate in factors.T[1:]:
        yield m.w * replicate[unit]

"""The rescaled bootstrap of Rao and Wu (1988): what each replicate multiplies weights by."""

import numpy as np

from povspec.arrays import Floats, Ints
from povspec.sorting import dense_ranks
from povspec.survey import variance
from povspec.survey.design import Design

MOST_UNITS = 4_000


def rao_wu_factors(design: Design, count: int, seed: int) -> tuple[Ints, Floats, Ints]:
    """Each household's unit, the factors as units by replicates, and each unit's stratum.

    A unit is a cluster, or a random group of clusters. The first replicate is the sample itself,
    and `count` follow it; none do if the design has a single cluster.
    """
    rng = np.random.default_rng([seed, 1])
    stratum = design.stratum
    unit: Ints = np.arange(len(stratum))
    if len(unit) > MOST_UNITS:
        unit, stratum = _grouped(_bounded_strata(design), rng)
    count = count if len(stratum) > 1 else 0
    factors = np.ones((len(stratum), count + 1))
    order = np.argsort(stratum, kind="stable")
    if count:
        for members in np.split(order, np.cumsum(np.bincount(stratum))[:-1]):
            factors[members, 1:] = variance.replicate_factors(len(members), count, rng)
    # Lonely clusters may all be dropped. Keeping them all moves a ratio just as little.
    factors[:, ~factors.any(axis=0)] = 1
    return unit[design.cluster], factors, stratum


def _bounded_strata(design: Design) -> Ints:
    """Each cluster's stratum. Lonely clusters too many to be units are pooled, to be grouped."""
    lonely = design.sizes == 1
    if lonely.sum() <= MOST_UNITS:
        return design.stratum
    return dense_ranks(np.where(lonely[design.stratum], np.argmax(lonely), design.stratum))


def _grouped(stratum: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Random groups of clusters within strata have the same variance, at a fixed cost."""
    sizes = np.bincount(stratum)
    groups = np.clip(np.round(sizes * MOST_UNITS / sizes.sum()).astype(int), 2, sizes)
    places = Design(np.arange(0), stratum).places(rng)
    first = np.cumsum(groups) - groups
    unit = first[stratum] + places % groups[stratum]
    return unit, np.repeat(np.arange(len(sizes)), groups)

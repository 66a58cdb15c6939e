"""A census: households too many for memory, which are read again a part at a time."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from povspec.arrays import Ints
from povspec.tables.database import Database

SurveyT = TypeVar("SurveyT")  # always Survey, whose module imports this one
Hashes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Census(Generic[SurveyT]):
    """All the households behind a Survey that holds only a sample. `everyone` sums over them."""

    parts: Callable[[Collection[str]], Iterator[SurveyT]]  # with the answers to these questions
    database: Database
    households: int
    stratum_sizes: Ints  # in clusters
    has_clusters: bool  # if not, each household is its own
    # What a variance from the sample is multiplied by, to be that of the census.
    variance_factor: float


def scrambled(bits: Hashes, salt: int) -> Hashes:
    """SplitMix64's mix: numbers that look random, and are the same whenever the input is."""
    bits = bits + np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits

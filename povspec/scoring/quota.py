"""The poorest share of a registry. Ties at the margin go to a seeded lottery."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from povspec.arrays import Flags, Floats
from povspec.disk.array import collected
from povspec.disk.sorting import tallied

Chunk = tuple[Floats, pa.Array]  # scores, NaN where unscored; and each household's id or row


@dataclass(frozen=True)
class Quota:
    margin: float  # the highest score that is selected
    last_ticket: int  # at the margin, the highest ticket that wins
    tied: int
    places: int  # for the tied
    seed: int

    def selects(self, score: Floats, keys: pa.Array) -> Flags:
        score = _level(score)
        selected, tied = score < self.margin, score == self.margin
        selected[tied] = _tickets(keys.filter(tied), self.seed) <= self.last_ticket
        return np.asarray(selected)


def _level(score: Floats) -> Floats:
    return np.round(score, 10)


def _tickets(keys: pa.Array, seed: int) -> Floats:
    drawn = (hashlib.sha256(f"{seed}:{key}".encode()).digest()[:8] for key in keys.to_pylist())
    return np.frombuffer(b"".join(drawn), ">u8").astype(np.uint64)


def find_quota(passes: Callable[[], Iterable[Chunk]], share: float, seed: int) -> Quota:
    """One pass counts each distinct score, and a second draws the tickets at the margin."""
    scores = (_level(score[~np.isnan(score)]) for score, _ in passes())
    levels, counts = tallied(collected(chain([np.zeros(0)], scores)))
    reached = np.cumsum(counts)
    wanted = int(share * reached[-1] + 1e-9) if len(reached) else 0
    if not wanted:
        return Quota(-np.inf, 0, 0, 0, seed)
    edge = int(np.searchsorted(reached, wanted))
    places = wanted - int(reached[edge - 1] if edge else 0)
    margin, tied = float(levels[edge]), int(counts[edge])
    drawn = (_tickets(keys.filter(_level(score) == margin), seed) for score, keys in passes())
    tickets = tallied(collected(drawn))[0]
    return Quota(margin, int(tickets[places - 1]), tied, places, seed)

"""The poorest share of a registry. Ties at the margin go to a seeded lottery."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from povspec.arrays import Flags, Floats, Ints
from povspec.tables.database import Database

Chunk = tuple[Floats, pa.Array]  # scores, NaN where unscored; and each household's id or row


@dataclass(frozen=True)
class Quota:
    """The rule that fills a quota: scores below the margin, and the lottery winners at it."""

    margin: float  # the highest score that is selected
    last_ticket: int  # at the margin, the highest ticket that wins
    tied: int
    places: int  # for the tied
    seed: int

    def selects(self, score: Floats, keys: pa.Array) -> Flags:
        """Whether each household is selected. `keys` are the ids that tickets are drawn from."""
        score = _rounded(score)
        selected = score < self.margin
        tied = score == self.margin
        selected[tied] = _tickets(keys.filter(tied), self.seed) <= self.last_ticket
        return np.asarray(selected)


def _rounded(score: Floats) -> Floats:
    return np.round(score, 10)


def _tickets(keys: pa.Array, seed: int) -> Ints:
    drawn = (hashlib.sha256(f"{seed}:{key}".encode()).digest()[:8] for key in keys.to_pylist())
    return np.frombuffer(b"".join(drawn), ">u8").astype(np.uint64)


def find_quota(
    database: Database, passes: Callable[[], Iterable[Chunk]], share: float, seed: int
) -> Quota:
    """The quota for this share of the scored households, unweighted and rounded down.

    Each call of `passes` reads the data again. One pass finds the score at the margin, and a second
    draws the tickets of the households tied there.
    """
    scores, tickets = database.new_name(), database.new_name()
    for score, _ in passes():
        levels, households = np.unique(_rounded(score[~np.isnan(score)]), return_counts=True)
        # Adding zero turns -0.0 into 0.0.
        database.append(scores, {"score": levels + 0.0, "households": households})
    (scored,) = database.row(f"SELECT coalesce(sum(households), 0) FROM {scores}")
    wanted = int(share * int(scored) + 1e-9)
    if not wanted:
        return Quota(margin=-np.inf, last_ticket=0, tied=0, places=0, seed=seed)
    margin, tied, reached = database.row(
        "SELECT score, sum(households) AS tied, sum(tied) OVER (ORDER BY score) AS reached "
        f"FROM {scores} GROUP BY score QUALIFY reached >= {wanted} ORDER BY score LIMIT 1"
    )
    places = wanted - int(reached - tied)
    for score, keys in passes():
        database.append(tickets, {"ticket": _tickets(keys.filter(_rounded(score) == margin), seed)})
    (last,) = database.row(
        f"SELECT ticket FROM {tickets} ORDER BY ticket LIMIT 1 OFFSET {places - 1}"
    )
    return Quota(margin=margin, last_ticket=last, tied=int(tied), places=places, seed=seed)

"""A tool whose scores can be worked out by eye, and registries for it."""

import hashlib
from functools import cache

import numpy as np
import pandas as pd

from support import fit


@cache
def by_eye():
    """Scores 10 a room and 4 for a television, and selects below 30. Rooms run from 1 to 9."""
    rooms, tv = np.tile(np.arange(1, 10), 20), np.repeat([0, 1], 90)
    survey = {"hhid": np.arange(180), "rooms": rooms, "tv": tv, "poor": (rooms < 4).astype(int)}
    line = "poor ~ 10*rooms + 4*tv, method=fixed, cutoff=below(30)"
    indicators = {
        "rooms": {"question": "How many rooms?", "range": [1, 9]},
        "tv": {"question": "Is there a television?"},
    }
    return fit(line, survey, id="hhid", indicators=indicators).tool


def registry(rooms, tv=0, **columns):
    """Households A, B, C and so on."""
    ids = [chr(ord("A") + row) for row in range(len(rooms))]
    return pd.DataFrame({"hhid": ids, "rooms": rooms, "tv": tv, **columns})


def random_registry(size=300, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "hhid": [f"H{number}" for number in random.permutation(size)],
            "rooms": random.integers(1, 10, size),
            "tv": random.integers(0, 2, size),
            "region": random.choice(["01", "1", "n1", "N1"], size),
            "members": random.integers(1, 9, size),
        }
    )


def lined_up(data, seed=1):
    """Poorest first, and equals by the lottery as the manual describes it."""
    tickets = [hashlib.sha256(f"{seed}:{id}".encode()).hexdigest() for id in data["hhid"]]
    scored = data.assign(score=10 * data["rooms"] + 4 * data["tv"], ticket=tickets)
    return scored.sort_values(["score", "ticket"])


def decisions(scores):
    """The column `poor` as text, with ? for a household that is undecided."""
    return "".join("?" if pd.isna(poor) else str(int(poor)) for poor in scores["poor"])

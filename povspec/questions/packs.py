"""Several questions' answers as one small key, so that one look-up or count does for them all."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from povspec.arrays import Ints, Rows


@dataclass(frozen=True, eq=False)
class Pack:
    levels: Mapping[str, range]  # each question's stored answers, from -1 if it may be blank

    def __len__(self) -> int:
        return prod(map(len, self.levels.values()))

    @cached_property
    def answers(self) -> dict[str, Ints]:
        """Those that each key stands for."""
        grids = np.meshgrid(*(np.array(own) for own in self.levels.values()), indexing="ij")
        return {name: grid.ravel() for name, grid in zip(self.levels, grids, strict=True)}

    def keys(self, answers: Mapping[str, Any], rows: Rows = slice(None)) -> Ints:
        key: Any = 0
        narrow = np.min_scalar_type(len(self))  # unsigned, so a blank wraps round and back
        for name, levels in self.levels.items():
            own = answers[name][rows].astype(narrow)
            own += key * len(levels) + abs(levels.start)
            key = own
        return key


def packs_of(levels: Mapping[str, range], most: int) -> list[Pack]:
    """Each with at most so many keys, unless it is of one question."""
    packs: list[dict[str, range]] = []
    for name, own in levels.items():
        if not packs or len(Pack(packs[-1])) * len(own) > most or len(packs[-1]) > 20:
            packs.append({})
        packs[-1][name] = own
    return [Pack(own) for own in packs]

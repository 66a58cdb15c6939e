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
    """A few categorical questions, with a key from 0 for each combination of their answers."""

    levels: Mapping[str, range]  # each question's stored answers, from -1 if it may be blank

    def __len__(self) -> int:
        return prod(map(len, self.levels.values()))

    @cached_property
    def answers(self) -> dict[str, Ints]:
        """For each question, the stored answer that each key stands for."""
        grids = np.meshgrid(*(np.array(levels) for levels in self.levels.values()), indexing="ij")
        return {name: grid.ravel() for name, grid in zip(self.levels, grids, strict=True)}

    def keys(self, answers: Mapping[str, Any], rows: Rows = slice(None)) -> Ints:
        """Each household's key: its stored answers as the digits of one mixed-radix number."""
        narrow = np.min_scalar_type(len(self))  # unsigned, so a blank wraps round and back
        first, *others = self.levels
        key = answers[first][rows].astype(narrow)
        offset = -self.levels[first].start  # the key of all the lowest answers is 0
        for name in others:
            levels = self.levels[name]
            key *= len(levels)
            key += answers[name][rows].astype(narrow)
            offset = offset * len(levels) - levels.start
        key += offset
        return key


def packs_of(levels: Mapping[str, range], most: int) -> list[Pack]:
    """The questions in packs of at most `most` keys. A question with more has a pack alone."""
    packs: list[dict[str, range]] = []
    for name, question_levels in levels.items():
        if not packs or len(Pack(packs[-1])) * len(question_levels) > most or len(packs[-1]) > 20:
            packs.append({})
        packs[-1][name] = question_levels
    return [Pack(pack) for pack in packs]

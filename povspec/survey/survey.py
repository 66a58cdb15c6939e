"""Households with their answers, weights, design and welfare."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from povspec.arrays import Floats, Rows
from povspec.survey.design import Design
from povspec.survey.question import Question
from povspec.survey.spilling import spilled

_BLOCK = 65_536


@dataclass(frozen=True, eq=False)
class Survey:
    """Rows are in an order fixed by their content, so nothing depends on the file's order."""

    questions: Mapping[str, Question]
    answers: Mapping[str, Any]  # in each question's stored form
    weight: Floats  # as `count` says
    design: Design
    size: Floats | None = None
    welfare: Floats | None = None
    lines: Mapping[str, Floats] = field(default_factory=dict)
    poor: Mapping[str, Floats] = field(default_factory=dict)  # by target: 1, 0 or NaN
    worked_out: dict[Any, Any] = field(default_factory=dict, init=False)  # from these rows alone

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, rows: Rows) -> "Survey":
        """A copy of these households alone."""
        return replace(self.domain(rows), design=self.design.take(rows))

    def domain(self, rows: Rows) -> "Survey":
        """These households, with standard errors that still count every cluster."""
        return Survey(
            self.questions,
            {name: spilled(stored[rows]) for name, stored in self.answers.items()},
            spilled(self.weight[rows]),
            self.design.domain(rows),
            None if self.size is None else self.size[rows],
            None if self.welfare is None else self.welfare[rows],
            {name: spilled(line[rows]) for name, line in self.lines.items()},
            {name: spilled(status[rows]) for name, status in self.poor.items()},
        )

    def fingerprints(self, rows: Rows = slice(None)) -> Any:
        """A number for each household that only an identical household shares."""
        prints = np.zeros(len(self.weight[rows]), np.uint64)
        for salt, name in enumerate(sorted(self.answers), 1):
            question, stored = self.questions[name], self.answers[name][rows]
            if question.kind == "number":
                prints += _scrambled(stored, salt)
            else:
                table = _scrambled(question.values(np.arange(len(question.answers) + 1)), salt)
                for at in range(0, len(stored), _BLOCK):
                    prints[at : at + _BLOCK] += table.take(stored[at : at + _BLOCK])
        targets = [*([] if self.welfare is None else [self.welfare]), *self.poor.values()]
        for salt, values in enumerate(targets, len(self.answers) + 1):
            prints += _scrambled(values[rows], salt)
        return prints

    def distinct(self, rows: Rows = slice(None)) -> int:
        """How many different households these are. Repeating a row adds no evidence.

        Without welfare, many households look alike, so their clusters tell them apart too.
        """
        apart = self.design.cluster[rows].astype(np.uint64) if self.welfare is None else 0
        return len(np.unique(self.fingerprints(rows) + apart))


def _scrambled(values: Floats, salt: int) -> Any:
    """SplitMix64's mix of each number's bits."""
    bits = np.nan_to_num(values + 0.0, nan=-1e300).view(np.uint64)
    bits += np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits

"""Households with their answers, weights, design and welfare."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from povspec.arrays import Floats, Rows
from povspec.survey.design import Design
from povspec.survey.question import Question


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

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, rows: Rows) -> "Survey":
        """A copy of these households alone."""
        return replace(self.domain(rows), design=self.design.take(rows))

    def domain(self, rows: Rows) -> "Survey":
        """These households, with standard errors that still count every cluster."""
        return Survey(
            self.questions,
            {name: stored[rows] for name, stored in self.answers.items()},
            self.weight[rows],
            self.design.domain(rows),
            None if self.size is None else self.size[rows],
            None if self.welfare is None else self.welfare[rows],
            {name: line[rows] for name, line in self.lines.items()},
            {name: status[rows] for name, status in self.poor.items()},
        )

    def fingerprints(self, rows: Rows = slice(None)) -> Any:
        """A number for each household that only an identical household shares."""
        columns = [
            self.questions[name].values(self.answers[name][rows]) for name in sorted(self.answers)
        ]
        columns += [self.welfare[rows]] if self.welfare is not None else []
        columns += [status[rows] for status in self.poor.values()]
        prints = np.zeros(len(self.weight[rows]), np.uint64)
        for values in columns:
            prints ^= np.nan_to_num(values, nan=-1e300).astype(float).view(np.uint64)
            prints ^= prints >> np.uint64(32)
            prints *= np.uint64(0x9E3779B97F4A7C15)
            prints += np.uint64(1)
        return prints

    def distinct(self, rows: Rows = slice(None)) -> int:
        """How many different households these are. Repeating a row adds no evidence.

        Without welfare, many households look alike, so their clusters tell them apart too.
        """
        apart = self.design.cluster[rows].astype(np.uint64) if self.welfare is None else 0
        return len(np.unique(self.fingerprints(rows) + apart))

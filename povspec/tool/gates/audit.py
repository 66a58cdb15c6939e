"""Counts of how a file answers a tool's questions. They add up over the parts of the file."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from povspec.arrays import Flags, Floats
from povspec.files.column import Column
from povspec.questions.question import Question
from povspec.tool.gates.baseline import Distribution, Expected, Signals
from povspec.tool.gates.number_counts import NumberCounts, count_numbers
from povspec.tool.gates.responses import Responses, cell_texts

_SAMPLED_ROWS = 10_000  # of each part, for shares and correlations. Counts use every row
_KEPT_EXAMPLES = 20


@dataclass(frozen=True, eq=False)
class AnswerCounts:
    """How many households of a file gave each kind of answer to one question."""

    blank: int = 0
    refused: int = 0  # unknown, impossible, or against the question's rule
    pooled: int = 0  # unknown, and given the pooled effect of the survey's withheld answers
    unknown_cells: Counter[str] = field(default_factory=Counter)  # the commonest of both kinds
    known: Any = 0  # an array: about how many gave each of the baseline's answers or bands
    numbers: NumberCounts = field(default_factory=NumberCounts)  # of a number that was read

    def __add__(self, other: "AnswerCounts") -> "AnswerCounts":
        commonest = (self.unknown_cells + other.unknown_cells).most_common(_KEPT_EXAMPLES)
        return AnswerCounts(
            blank=self.blank + other.blank,
            refused=self.refused + other.refused,
            pooled=self.pooled + other.pooled,
            unknown_cells=Counter(dict(commonest)),
            known=self.known + other.known,
            numbers=self.numbers + other.numbers,
        )


@dataclass(frozen=True, eq=False)
class Audit:
    households: int = 0
    counts: Mapping[str, AnswerCounts] = field(default_factory=dict)  # by question
    # For the questions of each relation: sums of squares and products of 1, their signal, and the
    # signal of the rest of the score.
    products: Mapping[tuple[str, ...], Floats] = field(default_factory=dict)

    def __add__(self, other: "Audit") -> "Audit":
        if not (self.households and other.households):
            return self if self.households else other
        return Audit(
            self.households + other.households,
            {name: counts + other.counts[name] for name, counts in self.counts.items()},
            {names: sums + other.products[names] for names, sums in self.products.items()},
        )


def audit_of(expected: Expected, plan: Mapping[str, str | None], responses: Responses) -> Audit:
    """Of one part of a file. `plan` says which questions were read, and which worked out."""
    households, distributions = len(responses.unscored), expected.baseline.distributions
    step = households // _SAMPLED_ROWS + 1
    counts = {
        name: _counts(
            expected.questions[name], distributions.get(name), responses, step, bool(source)
        )
        for name, source in plan.items()
    }
    sample = {name: stored[::step] for name, stored in responses.answers.items()}
    signals, products = Signals(distributions, expected.questions, expected.scored, sample), {}
    for relation in expected.baseline.relations:
        if all(plan.get(name) for name in relation.questions):
            pair = signals.pair(relation.questions, relation.overlapping)
            rows = np.vstack([np.ones(pair.shape[1]), pair])
            products[relation.questions] = step * rows @ rows.T
    return Audit(households, counts, products)


def _counts(
    question: Question,
    distribution: Distribution | None,
    responses: Responses,
    step: int,
    is_read: bool,
) -> AnswerCounts:
    """A question that was worked out counts no blanks, since they are those of its inputs."""
    stored = responses.answers[question.name]
    blank, refused = question.is_blank(stored), responses.refused.get(question.name)
    unknown_cells, pooled_count = Counter[str](), 0
    if refused is not None:
        blank = blank & ~refused
        unknown_cells += _commonest_cells(responses.columns[question.name], refused)
    if question.withheld is not None:
        pooled = stored == question.withheld
        pooled_count = int(pooled.sum())
        unknown_cells += _commonest_cells(responses.columns[question.name], pooled)
    known: Any = 0
    if distribution:
        positions = distribution.positions(question, stored[::step])
        known = step * np.bincount(positions[positions >= 0], minlength=len(distribution.shares))
    numbers = NumberCounts()
    if is_read and distribution and distribution.profile:
        numbers = count_numbers(distribution.profile, stored, step)
    return AnswerCounts(
        blank=int(np.count_nonzero(blank)) if is_read else 0,
        refused=0 if refused is None else int(refused.sum()),
        pooled=pooled_count,
        unknown_cells=unknown_cells,
        known=known,
        numbers=numbers,
    )


def _commonest_cells(column: Column, rows: Flags) -> Counter[str]:
    entries, times = np.unique(column.entries.index[rows], return_counts=True)
    commonest = np.argsort(-times, kind="stable")[:_KEPT_EXAMPLES]
    cells = Counter[str]()
    for text, count in zip(cell_texts(column, entries[commonest]), times[commonest], strict=True):
        cells[text] += int(count)
    return cells

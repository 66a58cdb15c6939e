"""Households with their answers, weights, design and welfare."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

import numpy as np

from povspec.arrays import Floats, Rows
from povspec.disk.array import collected
from povspec.disk.sizes import spans
from povspec.disk.sorting import tallied
from povspec.questions.packs import packs_of
from povspec.questions.question import Question
from povspec.survey.design import Design
from povspec.survey.line_error import LineError

_KEYS = 255


@dataclass(frozen=True, eq=False)
class Survey:
    """Rows are in an order that neither the file's order nor the models change: see `row_order`.

    The columns of a census are on disk: see `povspec.disk`.
    """

    questions: Mapping[str, Question]
    answers: Mapping[str, Any]  # in each question's stored form
    weight: Floats  # as `count` says
    design: Design
    size: Floats | None = None
    welfare: Floats | None = None
    lines: Mapping[str, Floats] = field(default_factory=dict)
    poor: Mapping[str, Floats] = field(default_factory=dict)  # by target: 1, 0 or NaN
    # By estimated line. They are of the whole survey, so a part of it has none.
    line_errors: Mapping[str, Sequence[LineError]] = field(default_factory=dict)
    worked_out: dict[Any, Any] = field(default_factory=dict, init=False)  # from these rows alone

    def __len__(self) -> int:
        return len(self.weight)

    def take(self, rows: Rows) -> "Survey":
        """A copy of these households alone."""
        return self.mapped(itemgetter(rows), self.design.take(rows))

    def domain(self, rows: Rows) -> "Survey":
        """These households, with standard errors that still count every cluster."""
        return self.mapped(itemgetter(rows), self.design.domain(rows))

    def only(self, questions: Collection[str], target: str, *, with_welfare: bool) -> "Survey":
        """The same households with just these questions and this target.

        Models that ask for the same columns get the same object, and so share `worked_out`.
        """
        narrowed = replace(
            self,
            questions={name: q for name, q in self.questions.items() if name in questions},
            answers={name: stored for name, stored in self.answers.items() if name in questions},
            welfare=self.welfare if with_welfare else None,
            lines={name: line for name, line in self.lines.items() if name == target},
            poor={name: poor for name, poor in self.poor.items() if name == target},
            line_errors={},
        )
        key = (frozenset(narrowed.answers), target, with_welfare)
        shared: Survey = self.worked_out.setdefault(key, narrowed)
        return shared

    def in_memory(self) -> "Survey":
        if isinstance(self.weight, np.ndarray):
            return self
        design = Design(np.asarray(self.design.cluster), np.asarray(self.design.stratum))
        return self.mapped(np.asarray, design)

    def mapped(self, change: Callable[[Any], Any], design: Design) -> "Survey":
        """With each column changed alike."""
        answers, lines, poor = (
            {name: change(column) for name, column in columns.items()}
            for columns in (self.answers, self.lines, self.poor)
        )
        size, welfare = (None if own is None else change(own) for own in (self.size, self.welfare))
        weight = change(self.weight)
        return Survey(self.questions, answers, weight, design, size, welfare, lines, poor)

    def fingerprints(self) -> Any:
        """A number for each household that only an identical household shares."""
        salts = {name: salt for salt, name in enumerate(sorted(self.answers), 1)}
        listed = {name: q for name in salts if (q := self.questions[name]).kind != "number"}
        targets = [*([] if self.welfare is None else [self.welfare]), *self.poor.values()]
        numbers = {salts[name]: self.answers[name] for name in salts if name not in listed}
        numbers |= dict(enumerate(targets, len(salts) + 1))
        tables = {
            pack: sum(
                _scrambled(listed[n].values(own), salts[n]) for n, own in pack.answers.items()
            )
            for pack in packs_of({name: own.levels for name, own in listed.items()}, _KEYS)
        }

        def prints(rows: slice) -> Any:
            found = np.zeros(rows.stop - rows.start, np.uint64)
            for pack, table in tables.items():
                found += np.take(table, pack.keys(self.answers, rows))
            for salt, column in numbers.items():
                found += _scrambled(column[rows], salt)
            return found

        return collected(map(prints, spans(len(self))))

    def distinct(self, rows: Rows = slice(None)) -> int:
        """How many different households these are. Repeating a row adds no evidence.

        Without welfare, many households look alike, so their clusters tell them apart too.
        """
        own = self.domain(rows)
        apart = own.design.cluster.astype(np.uint64) if own.welfare is None else 0
        return len(tallied(own.fingerprints() + apart)[0])


def _scrambled(values: Floats, salt: int) -> Any:
    """SplitMix64's mix of each number's bits."""
    bits = np.nan_to_num(values + 0.0, nan=-1e300).view(np.uint64)
    bits += np.uint64(salt * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits

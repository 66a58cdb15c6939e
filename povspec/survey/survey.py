"""Households with their answers, weights, design and welfare."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any

import numpy as np

from povspec.arrays import Floats, Ints, Rows
from povspec.questions.packs import packs_of
from povspec.questions.question import Question
from povspec.sorting import starts_of_runs
from povspec.survey.census import Census, Hashes, scrambled
from povspec.survey.design import Design
from povspec.survey.geography import Geography
from povspec.survey.line_error import LineError

_KEYS = 255


@dataclass(frozen=True, eq=False)
class Survey:
    """Households with their answers, weights, design, welfare and poverty status.

    Rows are in an order that neither the file's order nor the models change: see `row_order`.
    Every column is a plain array. Of a census they hold a sample, and `everyone` reaches the rest.
    """

    questions: Mapping[str, Question]
    answers: Mapping[str, Any]  # in each question's stored form
    weight: Floats  # times size under `count: people`; rescaled, so only its ratios mean anything
    design: Design
    size: Floats | None = None
    counts_people: bool = False  # whether `weight` is already multiplied by `size`
    welfare: Floats | None = None
    lines: Mapping[str, Floats] = field(default_factory=dict)
    poor: Mapping[str, Floats] = field(default_factory=dict)  # by target: 1, 0 or NaN
    # Expressions that no tool asks, such as a transfer or an outcome, by their text.
    numbers: Mapping[str, Floats] = field(default_factory=dict)
    tests: Mapping[str, Floats] = field(default_factory=dict)  # the same, as 1, 0 or NaN
    # By level, each household's number among its `geography`. Of a census, only the sample's.
    places: Mapping[str, Ints] = field(default_factory=dict)
    geography: Geography = field(default_factory=Geography)
    # By estimated line. They are of the whole survey, so a part of it has none.
    line_errors: Mapping[str, Sequence[LineError]] = field(default_factory=dict)
    census: "Census[Survey] | None" = None  # which a part of the survey does not keep
    draws: Hashes | None = None  # in a census, a seeded lot that each cluster's households share
    worked_out: dict[Any, Any] = field(default_factory=dict, init=False)  # from these rows alone

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def households(self) -> int:
        """How many it stands for: its own rows, or those of its census."""
        return self.census.households if self.census else len(self)

    @property
    def weight_by_household(self) -> Floats:
        """The weights that count households, even where the survey counts people."""
        if self.counts_people and self.size is not None:
            return self.weight / np.where(self.size > 0, self.size, 1)
        return self.weight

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
            questions={
                name: question for name, question in self.questions.items() if name in questions
            },
            answers={name: stored for name, stored in self.answers.items() if name in questions},
            welfare=self.welfare if with_welfare else None,
            lines={name: line for name, line in self.lines.items() if name == target},
            poor={name: poor for name, poor in self.poor.items() if name == target},
            line_errors={},
        )
        key = (frozenset(narrowed.answers), target, with_welfare)
        shared: Survey = self.worked_out.setdefault(key, narrowed)
        return shared

    def asking(self, questions: Collection[str]) -> "Survey":
        """With the answers to these questions only, so that a sum over a census reads no others."""
        return replace(self, answers={name: self.answers[name] for name in questions})

    def mapped(self, change: Callable[[Any], Any], design: Design) -> "Survey":
        """A survey with `change` applied to each column, and with this design."""
        answers, lines, poor, numbers, tests = (
            {name: change(column) for name, column in columns.items()}
            for columns in (self.answers, self.lines, self.poor, self.numbers, self.tests)
        )
        size, welfare, draws = (
            None if column is None else change(column)
            for column in (self.size, self.welfare, self.draws)
        )
        return Survey(
            questions=self.questions,
            answers=answers,
            weight=change(self.weight),
            design=design,
            size=size,
            counts_people=self.counts_people,
            welfare=welfare,
            lines=lines,
            poor=poor,
            numbers=numbers,
            tests=tests,
            places={level: change(place) for level, place in self.places.items()},
            geography=self.geography,
            draws=draws,
        )

    def fingerprints(self) -> Hashes:
        """A number for each household that only an identical household shares."""
        salts = {name: salt for salt, name in enumerate(sorted(self.answers), 1)}
        questions = {name: self.questions[name] for name in salts}
        levels = {
            name: question.levels
            for name, question in questions.items()
            if question.kind != "number"
        }
        targets = list(self.poor.values())
        if self.welfare is not None:
            targets.insert(0, self.welfare)
        numbers = {salts[name]: self.answers[name] for name in salts if name not in levels}
        numbers |= dict(enumerate(targets, len(salts) + 1))
        prints = np.zeros(len(self), np.uint64)
        for pack in packs_of(levels, _KEYS):
            by_key = np.zeros(len(pack), np.uint64)
            for name, stored in pack.answers.items():
                by_key += _scrambled(questions[name].values(stored), salts[name])
            prints += np.take(by_key, pack.keys(self.answers))
        for salt, column in numbers.items():
            prints += _scrambled(column, salt)
        return prints

    def distinct(self, rows: Rows = slice(None)) -> int:
        """How many different households these are. Repeating a row adds no evidence.

        Without welfare, many households look alike, so their clusters tell them apart too.
        """
        if "marks" not in self.worked_out:
            apart = self.design.cluster.astype(np.uint64) if self.welfare is None else 0
            self.worked_out["marks"] = self.fingerprints() + apart
        return int(starts_of_runs(np.sort(self.worked_out["marks"][rows])).sum())


def _scrambled(values: Floats, salt: int) -> Hashes:
    return scrambled(np.nan_to_num(values + 0.0, nan=-1e300).view(np.uint64), salt)

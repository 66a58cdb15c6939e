"""The one gate between a new file and a tool: known answers in, or the reason why not."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from povspec.arrays import Flags
from povspec.errors import Faults, PovspecError, nearest, some
from povspec.survey.column import Column, Origin, decode
from povspec.survey.names import Names
from povspec.survey.question import Question

TOO_MANY_BLANKS = "no answer to more than half of the questions"


def unknown_answer(name: str) -> tuple[str, str]:
    """The text before and after the answer."""
    return f'{name}: unknown answer "', '"'


def unexpected_blank(name: str) -> str:
    return f"{name}: no answer, and the survey had no blanks here"


@dataclass(frozen=True, eq=False)
class Responses:
    answers: dict[str, Any]
    reasons: pa.Array  # null where the household can be scored
    unscored: Flags


def sources(
    questions: Mapping[str, Question], scored: Collection[str], names: Names, own: Collection[str]
) -> dict[str, str | None]:
    """The column to read for each question, or None to derive it; inputs come first.

    A derived question is worked out from its inputs where the file has them, unless in `own`.
    """
    plan: dict[str, str | None] = {}
    faults = Faults()
    derivable: dict[str, bool] = {}
    for name, question in questions.items():
        there = [derivable[n] or n in names for n in question.inputs]
        derivable[name] = bool(there) and all(there) and name not in own

    def visit(name: str) -> None:
        if name in plan:
            return
        inputs = questions[name].inputs
        if derivable[name]:
            for needed in inputs:
                visit(needed)
            plan[name] = None
        elif name in names:
            plan[name] = names.resolve(name)
        else:
            absent = [n for n in inputs if not derivable[n] and n not in names]
            close = nearest((absent or [name])[0], names.all)
            raise PovspecError(
                f"{names.file}: no column {name}"
                + (f", nor {some(absent)} to work it out from" if absent else "")
                + (f". Is it {close}? Rename that column" if close else ", which the tool needs")
            )

    for name in scored:
        with faults.at():
            visit(name)
    faults.stop()
    return plan


class _Reasons:
    """The first reason found for each row."""

    def __init__(self, size: int) -> None:
        self.index = np.full(size, -1, np.int32)
        self.texts: list[str] = []

    def add(self, rows: Flags, reason: str) -> None:
        if rows.any():
            self.index[rows & (self.index < 0)] = len(self.texts)
            self.texts.append(reason)

    def add_unknown(self, rows: Flags, name: str, column: Column) -> None:
        rows = rows & (self.index < 0)
        entries, (before, after) = column.entries, unknown_answer(name)
        different, which = np.unique(entries.index[rows], return_inverse=True)
        self.index[rows] = len(self.texts) + which
        for i in different:
            label = column.labels.get(entries.codes[i])
            self.texts.append(f"{before}{label or entries.spellings[i]}{after}")


def read_responses(
    questions: Mapping[str, Question],
    scored: Collection[str],
    counted: Collection[str],
    plan: Mapping[str, str | None],
    column_of: Callable[[str], Column],
    origin: Origin,
) -> Responses:
    answers: dict[str, Any] = {}
    reasons = _Reasons(len(origin.rows))
    for name in (name for name in questions if name in plan):
        question, source = questions[name], plan[name]
        column = column_of(source) if source else question.derived(questions, answers, origin)
        answers[name], unknown = question.read(column)
        if unknown is not None:
            reasons.add_unknown(unknown, name, column)
    blank = {name: questions[name].is_blank(answers[name]) for name in scored}
    for name in scored:
        if not questions[name].blanks:
            reasons.add(blank[name], unexpected_blank(name))
    if gaps := [blank[name] for name in counted if questions[name].blanks]:
        reasons.add(2 * np.sum(gaps, axis=0) > len(counted), TOO_MANY_BLANKS)
    texts = pa.array(reasons.texts, pa.string())
    return Responses(answers, decode(reasons.index, texts), reasons.index >= 0)

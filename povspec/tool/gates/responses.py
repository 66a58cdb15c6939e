"""The gate for one household: its answers as the tool knows them, or why it cannot be scored."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from povspec.arrays import Flags
from povspec.errors import Faults, PovspecError, nearest, some
from povspec.files.column import Column
from povspec.files.entries import decode
from povspec.files.names import Names
from povspec.files.origin import Origin
from povspec.questions.question import Question
from povspec.tool.gates import reasons as wording

ColumnsRead = str | tuple[str, ...] | None
Plan = Mapping[str, ColumnsRead]  # by question: see `sources`


@dataclass(frozen=True, eq=False)
class Responses:
    """Some households' answers. One that is refused is stored as a blank."""

    answers: dict[str, Any]
    reasons: pa.Array  # why a household is not scored, or a remark on its score; otherwise null
    causes: dict[str, str]  # for each reason, its cause: the reason without any quoted answer
    unscored: Flags
    refused: dict[str, Flags]  # for each question with any unknown or impossible answer
    columns: dict[str, Column]  # what each question's answers were read from

    def unscored_by_cause(self, quoted_from: float = math.inf) -> Counter[str]:
        """How many households are not scored, for each cause.

        Args:
            quoted_from: A reason that at least this many households share is listed in full,
                with the answer that it quotes.
        """
        counts = Counter[str]()
        if not self.unscored.any():
            return counts
        by_reason = Counter(self.reasons.filter(self.unscored).to_pylist())
        for reason, households in by_reason.items():
            label = reason if households >= quoted_from else self.causes[reason]
            counts[label] += households
        return counts


def sources(
    questions: Mapping[str, Question],
    scored: Collection[str],
    names: Names,
    as_given: Collection[str],
) -> dict[str, ColumnsRead]:
    """The column to read for each question, or None to derive it; inputs come first.

    A question on dates or lists has instead the file's columns from which it is worked out.

    A derived question is worked out from its inputs where the file has them, unless in `as_given`.
    """
    plan: dict[str, ColumnsRead] = {}
    faults = Faults()
    derivable: dict[str, bool] = {}

    def is_readable(name: str) -> bool:
        columns = questions[name].read_from
        return bool(columns) and all(column in names for column in columns) and name not in as_given

    def is_available(name: str) -> bool:
        return derivable[name] or is_readable(name) or name in names

    for name, question in questions.items():
        available = [is_available(needed) for needed in question.inputs]
        derivable[name] = bool(available) and all(available) and name not in as_given

    def visit(name: str) -> None:
        if name in plan:
            return
        inputs = questions[name].inputs
        if derivable[name]:
            plan[name] = None
            for needed in inputs:
                visit(needed)
        elif is_readable(name):
            plan[name] = tuple(map(names.resolve, questions[name].read_from))
        elif name in names:
            plan[name] = names.resolve(name)
        else:
            absent = [needed for needed in inputs if not is_available(needed)]
            absent = [column for each in absent for column in questions[each].read_from or [each]]
            absent += [column for column in questions[name].read_from if column not in names]
            raise _missing_column(name, absent, questions, names)
        for needed in questions[name].checked_against:
            visit(needed)

    for name in scored:
        with faults.collect():
            visit(name)
    faults.stop()
    return {name: plan[name] for name in questions if name in plan}


def columns_in(plan: Plan) -> list[str]:
    """The file's columns that a plan reads."""
    groups = [[read] if isinstance(read, str) else read or () for read in plan.values()]
    return list(dict.fromkeys(column for group in groups for column in group))


def _missing_column(
    name: str, absent_inputs: list[str], questions: Collection[str], names: Names
) -> PovspecError:
    """The fault for a question that can be neither read nor derived."""
    used = {names.resolve(question) for question in questions if question in names}
    spare = [column for column in names.all if column not in used]
    close = nearest(absent_inputs[0] if absent_inputs else name, spare)
    text = f"{names.file}: no column {name}"
    if absent_inputs:
        text += f", nor {some(absent_inputs)} to work it out from"
    wanted = absent_inputs[0] if absent_inputs else name
    cure = f'Then say so, with --rename "{close}={wanted}" or rename under the spec\'s data'
    text += f". Is it {close}? {cure}" if close else ", which the tool needs"
    return PovspecError(text)


def read_responses(
    questions: Mapping[str, Question],
    scored: Collection[str],
    counted: Collection[str],
    plan: Plan,
    column_of: Callable[[str], Column],
    origin: Origin,
) -> Responses:
    """Read each question in `plan`. export/program.py makes the same checks in the same order."""
    answers: dict[str, Any] = {}
    columns: dict[str, Column] = {}
    refused: dict[str, Flags] = {}
    reasons = _Reasons(len(origin.rows))
    for name, source in plan.items():
        question = questions[name]
        if source is None:
            columns[name] = question.derived(questions, answers, origin)
        elif isinstance(source, str):
            columns[name] = column_of(source)
        else:
            inputs = dict(zip(question.read_from, map(column_of, source), strict=True))
            columns[name] = question.worked_out_from(inputs, origin)
        answers[name], impossible = question.read(columns[name])
        if impossible is not None:
            refused[name] = impossible
            reasons.add_quoting(impossible, columns[name], wording.refused_answer(question))

    for name in plan:
        question = questions[name]
        if not question.valid:
            continue
        broken = question.breaks_rule(questions, answers, origin)
        if broken.any():
            refused[name] = broken | refused.get(name, False)
            reasons.add_quoting(broken, columns[name], wording.broken_rule(question))

    blank = {name: questions[name].is_blank(answers[name]) for name in scored}
    for name in scored:
        if not questions[name].blanks:
            reason = wording.unexpected_blank(questions[name], is_derived=not plan[name])
            reasons.add(blank[name], reason)
    gaps = [blank[name] for name in counted if questions[name].blanks]
    if gaps:
        reasons.add(2 * np.sum(gaps, axis=0) > len(counted), wording.TOO_MANY_BLANKS)
    unscored = reasons.index >= 0

    _note_pooled_answers(reasons, [questions[name] for name in plan], answers)
    texts = pa.array(reasons.texts, pa.string())
    return Responses(
        answers=answers,
        reasons=decode(reasons.index, texts),
        causes=reasons.causes,
        unscored=unscored,
        refused=refused,
        columns=columns,
    )


def _note_pooled_answers(
    reasons: "_Reasons", questions: list[Question], answers: Mapping[str, Any]
) -> None:
    """Remark on each household that is scored with the pooled effect of rare answers."""
    pooling = [question for question in questions if question.withheld is not None]
    pooled = [answers[question.name] == question.withheld for question in pooling]
    several = np.sum(pooled, axis=0) > 1
    for question, rows in zip(pooling, pooled, strict=True):
        reasons.add(rows & several, wording.pooled_answer(question, with_others=True))
        reasons.add(rows, wording.pooled_answer(question, with_others=False))


def cell_texts(column: Column, entries: Collection[int]) -> list[str]:
    """The text of these entries of a column: the value label, or else the cell as spelled."""
    cells = column.entries
    return [column.labels.get(cells.codes[entry]) or cells.spellings[entry] for entry in entries]


class _Reasons:
    """The first reason found for each row."""

    def __init__(self, size: int) -> None:
        self.index = np.full(size, -1, np.int32)
        self.texts: list[str] = []
        self.causes: dict[str, str] = {}  # by text

    def add(self, rows: Flags, reason: str) -> None:
        if rows.any():
            self.index[rows & (self.index < 0)] = len(self.texts)
            self.texts.append(reason)
            self.causes[reason] = reason

    def add_quoting(self, rows: Flags, column: Column, reason: wording.QuotingReason) -> None:
        """A reason that quotes each row's cell."""
        rows = rows & (self.index < 0)
        different, which = np.unique(column.entries.index[rows], return_inverse=True)
        self.index[rows] = len(self.texts) + which
        for cell in cell_texts(column, different):
            text = f"{reason.before}{cell}{reason.after}"
            self.texts.append(text)
            self.causes[text] = reason.cause

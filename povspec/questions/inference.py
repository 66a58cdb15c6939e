"""Works out a question's type and answers from its column and what the spec says of it."""

import re
from dataclasses import replace

import numpy as np

from povspec import limits
from povspec.errors import PovspecError, some
from povspec.files.column import Column
from povspec.language import words
from povspec.language.spec import Indicator, Kind
from povspec.questions.question import Answer, Question
from povspec.tables.comparison import means


def infer(column: Column, said: Indicator, own_labels: dict[str, str]) -> Question:
    """`column` carries the spec's labels and missing codes; `own_labels` are the file's."""
    if column.blank[column.entries.counts > 0].all():
        raise PovspecError(f"{column.name} has no answers at all")
    if said.yes and said.type not in (None, "binary"):
        raise PovspecError(f"yes makes {column.name} binary, so it cannot be {said.type}")
    if said.range and (said.yes or said.type not in (None, "number")):
        raise PovspecError(
            f"range is for numbers. Leave it out, or give {column.name} type: number"
        )
    if said.type != "category" and not said.labels and column.mostly_numbers:
        column.entry_numbers()  # a typo among numbers is a fault, never a category
    kind = "binary" if said.yes else "number" if said.range else said.type or _kind(column)
    refusals = {} if kind == "category" else column.refusals
    missing = {words.code(text) for text in column.missing}
    silent = {c: label for c, label in column.labels.items() if {c, words.code(label)} & missing}
    silent |= refusals
    question = Question(
        name=column.name,
        kind=kind,
        wording=said.question or column.question,
        no_answer=tuple(sorted({*missing, *silent, *map(words.fold, silent.values())})),
        sign={"+": 1, "-": -1, None: 0}[said.sign],
        dimension=said.dimension or "",
        cost=said.cost,
        importance=said.importance,
    )
    if kind == "number":
        values = column.entry_numbers()[column.entries.counts > 0]
        values = values[~np.isnan(values)]
        labelled = [c for c in column.labels if words.is_numeral(c) and c not in silent]
        answers = [Answer(code, column.labels[code], float(code)) for code in labelled]
        is_count = bool(np.all((values >= 0) & (values == np.floor(values))))
        return replace(question, answers=tuple(answers), count=is_count)
    answers = [
        Answer(code, label, aliases=_aliases(code, label, column, own_labels))
        for code, label in _given(column).items()
        if code not in refusals
    ]
    answers = _valued(answers, kind, said, column.name)
    return replace(question, answers=tuple(answers))


def _aliases(code: str, label: str, column: Column, own_labels: dict[str, str]) -> tuple[str, ...]:
    """The file's label, where the spec rewords it; and "true" for a T that means that."""
    others = [own_labels.get(code, label), column.meaning(code)]
    return tuple(text for text in others if text not in (code, label))


def _given(column: Column) -> dict[str, str]:
    """The answers that someone gave, by code and in order, each with its wording."""
    entries = column.entries
    used = np.flatnonzero((entries.counts > 0) & ~column.blank)
    if len(used) > 10 * limits.ANSWERS:
        raise _too_many(column, len(used))
    given: dict[str, str] = {}
    # The commonest spelling of an answer is the one shown.
    for i in sorted(used, key=lambda i: (-entries.counts[i], entries.spellings[i])):
        code = entries.codes[i]
        spelled = "" if words.is_numeral(code) else " ".join(entries.spellings[i].split())
        given.setdefault(code, column.labels.get(code, spelled))
    if len(given) > limits.ANSWERS or len(given) > max(50, entries.counts.sum() / 2):
        raise _too_many(column, len(given))
    return {code: given[code] for code in sorted(given, key=_order)}


def _too_many(column: Column, count: int) -> PovspecError:
    return PovspecError(
        f"{column.name} has {count:,} different answers, past the limit of {limits.ANSWERS:,} or "
        "of one for every two households. Group them in derive, or leave it out"
    )


def _order(code: str) -> tuple[float, str]:
    numbered = re.match(words.NUMERAL, code)
    return (float(numbered[0]) if numbered else np.inf), code


def _kind(column: Column) -> Kind:
    if column.yes_or_no:
        return "binary"
    if not column.mostly_numbers:
        said = [column.meaning(code) for code in _given(column) if not words.means_no_answer(code)]
        return "binary" if all(words.truth(code) is not None for code in said) else "category"
    if len(column.labels) > len(column.refusals) and column.is_text and _has_worded_codes(column):
        return "category"
    values = np.unique(column.entry_numbers()[column.entries.counts > 0])
    values = values[~np.isnan(values)]
    if np.isin(values, (0, 1)).all():
        return "binary"
    labels = [column.labels.get(words.code(value), "") for value in values[: limits.ANSWERS]]
    if len(labels) == 2 and {words.truth(label) for label in labels} == {True, False}:
        return "binary"
    # A label that only repeats its code says nothing. One that is another number does.
    pairs = zip(labels, values, strict=False)
    worded = sum(bool(label) and words.code(label) != words.code(value) for label, value in pairs)
    return "category" if 2 * worded > len(values) else "number"


def _has_worded_codes(column: Column) -> bool:
    return not all(words.is_numeral(code) for code in column.labels)


def _valued(answers: list[Answer], kind: Kind, said: Indicator, name: str) -> list[Answer]:
    if kind == "binary":
        return _yes_or_no(answers, said, name)
    if kind == "ordinal" and not all(np.isfinite(_order(a.code)[0]) for a in answers):
        order = list(said.labels)
        if absent := [answer.text for answer in answers if answer.code not in order]:
            raise PovspecError(
                f"an ordinal needs an order. List all answers under labels, lowest first "
                f"(not listed: {some(absent)})"
            )
        answers = sorted(answers, key=lambda answer: order.index(answer.code))
    coded = kind == "ordinal" and all(words.is_numeral(answer.code) for answer in answers)
    return [replace(a, value=float(a.code if coded else at)) for at, a in enumerate(answers)]


def _yes_or_no(answers: list[Answer], said: Indicator, name: str) -> list[Answer]:
    shown = some([answer.text for answer in answers], 6)
    if not said.yes:
        answers = [answer for answer in answers if not words.means_no_answer(answer.text)]
        truths = [_truth(answer) for answer in answers]
        if None in truths:
            raise PovspecError(f"which of {shown} means yes for {name}? Say so, as yes: 1")
        return [replace(a, value=float(bool(t))) for a, t in zip(answers, truths, strict=True)]

    def is_yes(answer: Answer, typed: str) -> bool:
        return any(means(typed, answer.code, label) for label in (answer.label, *answer.aliases))

    absent = [typed for typed in said.yes if not any(is_yes(a, typed) for a in answers)]
    if len(answers) > 1 and len(absent) == len(said.yes):
        raise PovspecError(f"yes: nobody answers {some(absent)}. {name} has {shown}")
    if len(answers) > 1 and (typos := [t for t in absent if not words.is_numeral(t)]):
        raise PovspecError(f"yes: nobody answers {some(typos)}. {name} has {shown}")
    listed = [any(is_yes(answer, typed) for typed in said.yes) for answer in answers]
    if len(answers) > 1 and all(listed):
        raise PovspecError(
            f"yes lists every answer to {name} ({shown}), so nobody says no. "
            "List only those that mean yes"
        )
    return [replace(a, value=float(t)) for a, t in zip(answers, listed, strict=True)]


def _truth(answer: Answer) -> bool | None:
    for text in (answer.label, *answer.aliases, answer.code):
        if (truth := words.truth(text)) is not None:
            return truth
    return {"1": True, "0": False}.get(answer.code)

"""Equality of answers: a labelled value equals its code and its label."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from povspec.arrays import Flags, Floats
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language import words
from povspec.tables.near_misses import refuse_near_miss


def spellings_of(code: str, label: str) -> set[str]:
    """All that a typed value may be, folded, to mean this answer."""
    spellings = {code, words.gist(code), words.gist(label), words.fold(label)}
    digit = {"yes": "1", "no": "0"}.get(words.gist(code), "")
    return (spellings | {digit}) - {""}


def means(value: str | float, code: str, label: str) -> bool:
    """Whether a value written in a spec means the answer with this code and label."""
    typed = words.code(value)
    if words.is_numeral(typed) and words.is_numeral(code):
        return typed == code or (not isinstance(value, str) and value == float(code))
    if not label and code in ("0", "1") and words.truth(typed) is not None:
        return words.truth(typed) == (code == "1")
    numbered = words.gist(typed) != typed and words.truth(typed) is None
    readings = {typed} if numbered else {typed, words.gist(typed)}
    return bool(readings & spellings_of(code, label))


def is_answer(column: Column, value: str | float) -> Floats:
    """1 where the row gives this answer, 0 where another, NaN where none."""
    entries = column.entries
    if column.mostly_numbers and not column.yes_or_no and not isinstance(value, str):
        # "Don't know" equals its own code, and is otherwise no answer.
        numbers = column.entry_numbers()
        same = (entries.values == value) & ~column.blank
        return np.where(np.isnan(numbers) & ~same, np.nan, same)[entries.index]

    def is_meant(code: str) -> bool:
        label = column.labels.get(code, "")
        return means(value, code, label) or means(value, column.meaning(code), label)

    same = np.array([is_meant(code) for code in entries.codes])
    refused = np.array([code in column.refusals for code in entries.codes]) & ~same
    return np.where(column.blank | refused, np.nan, same)[entries.index]


def yes_answers(column: Column) -> tuple[str, ...] | None:
    """Which answers are yes, where the spec says so or the labels are yes and no."""
    if column.yes:
        return column.yes
    no_answer = {*column.refusals, *map(words.code, column.missing)}
    truths = {c: words.truth(label) for c, label in column.labels.items() if c not in no_answer}
    if set(truths.values()) != {True, False}:
        return None
    return tuple(code for code, is_yes in truths.items() if is_yes)


def truth(column: Column) -> Floats:
    """A column as a test: 1 or 0. Code 2 for no must not pass for true."""
    yes = yes_answers(column)
    if yes is not None:
        return np.asarray(np.max([is_answer(column, answer) for answer in yes], axis=0))
    values = column.numbers()
    other = ~np.isin(values, (0, 1)) & ~np.isnan(values)
    if other.any():
        raise PovspecError(
            f"{column.name} holds {values[other][0]:g}, so it is not a yes or no. Write a test, "
            f"as {column.name} == 1 or {column.name} > 0"
        )
    return values


def addable(column: Column) -> Floats:
    """A column's numbers. Yes and no must be coded 1 and 0, or their sum would run backwards."""
    values = column.numbers()
    yes = yes_answers(column)
    if yes and not np.array_equal(values, truth(column), equal_nan=True):
        raise PovspecError(
            f"{column.name} is a yes or no that is not coded 1 and 0. "
            f"To count it, write ({column.name} == {yes[0]})"
        )
    return values


def same_answers(left: Column, right: Column) -> Floats:
    """1 where two columns give the same answer, 0 where not, NaN where either gives none."""
    if all(column.mostly_numbers or column.yes_or_no for column in (left, right)):
        difference = left.numbers() - right.numbers()
        return np.where(np.isnan(difference), np.nan, difference == 0)
    same = _gists(left) == _gists(right)
    return np.where(is_missing(left) | is_missing(right), np.nan, same)


def _gists(column: Column) -> NDArray[np.str_]:
    """Each row's label, or else its code, as it is compared."""
    gists = [words.gist(column.labels.get(code, code)) for code in column.entries.codes]
    return np.array(gists)[column.entries.index]


def is_missing(column: Column) -> Flags:
    """Whether each row is blank, or is labelled "don't know" or the like."""
    missing = column.blank
    if column.refusals:
        missing = missing | np.array([code in column.refusals for code in column.entries.codes])
    return missing[column.entries.index]


def worded(column: Column) -> pa.Array:
    """Each row's answer in words; null for a blank."""
    entries = column.entries
    pairs = zip(entries.codes, entries.spellings, strict=True)
    answers = pa.array([column.labels.get(code, spelling) for code, spelling in pairs])
    return answers.take(pa.array(entries.index, mask=column.is_blank()))


def refuse_label_or_code(column: Column, value: str) -> None:
    """A number is compared with codes, so in quotes it must not be the label of another code."""
    typed = words.code(value)
    for code, label in column.labels.items():
        if words.is_numeral(typed) and words.code(label) == typed != code:
            raise PovspecError(
                f'in {column.name}, "{value}" is the label of code {code}. Write the code, without '
                f"quotes, as {column.name} == {code}"
            )


def refuse_absent_answer(column: Column, value: str | float, *, strict: bool) -> None:
    """An answer that nobody gave is a fault where it looks like a slip.

    `strict` is true of a survey. A file to be scored may well lack an answer.
    """
    if any(means(value, code, label) for code, label in column.labels.items()):
        return
    known = [*column.labels.values(), *filter(None, column.entries.spellings)]
    if not isinstance(value, str):
        if strict and not column.yes_or_no:
            raise PovspecError(f'{column.name} holds text such as "{known[0]}", never {value:g}')
    elif column.mostly_numbers and not column.labels and not words.is_numeral(value):
        if strict and words.truth(value) is None:
            raise PovspecError(f'{column.name} holds numbers without labels, never "{value}"')
    elif not words.is_numeral(value):
        refuse_near_miss(column.name, value, known, strict=strict)

"""What a column's values show, whatever it is called."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from povspec.arrays import Flags, Floats, Ints
from povspec.authoring.drafting.vocabulary import Concept
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language import words
from povspec.language.tree import Text, quoted, text


def numbers_of(column: Column) -> Floats | None:
    """The column as numbers, or None if it holds text."""
    try:
        return column.numbers() if column.mostly_numbers or column.yes_or_no else None
    except PovspecError:
        return None


def used_entries(column: Column) -> Ints:
    """The positions among the column's entries of the answers that someone gave."""
    return np.flatnonzero((column.entries.counts > 0) & ~column.blank)


def distinct(column: Column) -> int:
    """The number of different answers."""
    return len(used_entries(column))


def answers(column: Column) -> dict[int, str]:
    """The wording of each answer that someone gave, by its position among the entries."""
    entries = column.entries
    return {
        int(entry): column.labels.get(entries.codes[entry], entries.spellings[entry])
        for entry in used_entries(column)
    }


def gives(column: Column, entry: int) -> Flags:
    """Whether each row gives this answer, however it is spelt."""
    codes = np.array(column.entries.codes)
    return (codes == codes[entry])[column.entries.index]


def equals(column: Column, entry: int) -> str:
    """The expression that tests for this answer."""
    code = column.entries.codes[entry]
    value = code if words.is_numeral(code) else text(Text(column.entries.spellings[entry]))
    return f"{quoted(column.name)} == {value}"


def without_codes(column: Column) -> Column:
    """A column of amounts, in which any suspected code for no answer, such as 999, is missing."""
    codes = set(map(words.code, column.suspected_codes))
    return replace(column, missing=column.missing | codes) if codes else column


def rows_of(column: Column, rows: Ints) -> Column:
    """The rows in these positions, where -1 gives a blank."""
    return column.take(rows, column.origin.take(rows))


def is_constant_within(column: Column, groups: Ints) -> bool:
    """Whether the rows of a group that answer all agree. Groups count from 0; -1 is none."""
    grouped = (groups >= 0) & ~column.is_blank()
    index = column.entries.index[grouped]
    one_of_each = np.zeros(groups.max() + 1, index.dtype)
    one_of_each[groups[grouped]] = index
    return bool((one_of_each[groups[grouped]] == index).all())


def called(concept: Concept, columns: Iterable[Column]) -> list[Column]:
    """The columns that fit a concept, those with one of its usual names first."""
    fitting = [column for column in columns if concept.fits(column)]
    return sorted(fitting, key=lambda column: not concept.names_column(column))

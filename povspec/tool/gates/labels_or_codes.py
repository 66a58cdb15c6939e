"""Whether a column holds a question's labels or its codes, where the two look alike.

With codes 1 to 4 labelled "0", "1", "2" and "3 or more", a cell "2" could be either. A column
holds one kind or the other, so its remaining cells tell which.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from povspec.errors import PovspecError, some
from povspec.files.column import Column
from povspec.language import words
from povspec.questions.question import Question


@dataclass(frozen=True)
class Spellings:
    """A question's answers as cells may spell them, by what each shows of its column."""

    unclear: frozenset[str]  # the label of one answer, and the code of another
    only_labels: frozenset[str]
    only_codes: frozenset[str]


def spellings_of(question: Question) -> Spellings:
    """Sort a question's labels and codes by whether each can be mistaken for the other."""
    by_code = {answer.code: answer for answer in question.answers}
    by_label = {words.code(answer.text): answer for answer in question.answers}
    both = by_code.keys() & by_label.keys()
    labels = [(words.code(answer.text), answer) for answer in question.answers]
    return Spellings(
        unclear=frozenset(text for text, answer in labels if by_code.get(text, answer) != answer),
        only_labels=frozenset(by_label.keys() - both),
        only_codes=frozenset(by_code.keys() - both),
    )


def unlabelled_cells(column: Column) -> set[str]:
    """The different cells of a column, except those that the file's own labels explain."""
    entries = column.entries
    used = {entries.codes[entry] for entry in np.flatnonzero(entries.counts)}
    return used - set(column.labels)


def holds_labels(question: Question, cells: Collection[str]) -> bool:
    """Whether a column with these different cells holds labels. A fault if it cannot be told."""
    spellings = spellings_of(question)
    unclear = sorted(spellings.unclear.intersection(cells))
    labels = sorted(spellings.only_labels.intersection(cells))
    codes = sorted(spellings.only_codes.intersection(cells))
    if labels and not codes:
        return True
    if not unclear or (codes and not labels):
        return False
    cause = "nothing else in the column shows which is meant"
    if labels:
        cause = f"the column has both labels ({some(labels)}) and codes ({some(codes)})"
    raise PovspecError(
        f'column {question.name}: "{unclear[0]}" is the label of one answer and the code of '
        f"another, and {cause}. Save the file with its value labels, or score it with "
        f"--labels {question.name} or --codes {question.name}"
    )

"""An export's choice names or labels, turned back into the survey's codes."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.files.entries import decode
from povspec.files.numerals import Marks
from povspec.language import words
from povspec.questions.answers import UNKNOWN
from povspec.questions.question import Question
from povspec.tool.gates.responses import cell_texts
from povspec.tool.submissions import naming
from povspec.tool.submissions.headers import NAMES, Style
from povspec.translation import Language


@dataclass(frozen=True)
class Recoding:
    """How to give one column of an export the survey's codes, and its value labels."""

    codes: Mapping[str, str]  # by the file's cell
    labels: Mapping[str, str]  # by code

    def applied_to(self, column: Column) -> Column:
        """The column as a labelled file would have it. A cell that is no choice stays as it is."""
        entries = column.entries
        texts = cell_texts(column, range(len(entries.codes)))
        cells = [
            "" if is_blank else self.codes.get(cell, cell)
            for cell, is_blank in zip(texts, column.declared_blank, strict=True)
        ]
        return replace(
            column,
            cells=decode(entries.index, pa.array(cells, pa.string())),
            labels=self.labels,
            marks=Marks(".", declared=True),
        )


def value_labels(question: Question) -> dict[str, str]:
    """The label of each code, as the survey's file had them; none if it had only codes."""
    is_labelled = any(answer.label for answer in question.answers)
    return {answer.code: answer.text for answer in question.answers} if is_labelled else {}


def cells_in(column: Column) -> set[str]:
    """A column's different cells, except blanks. As ever, a value label outranks its code."""
    used = np.flatnonzero((column.entries.counts > 0) & ~column.declared_blank)
    return set(cell_texts(column, used.tolist()))


class Choices:
    """What each cell of a question's column means, in each style of export."""

    def __init__(self, question: Question, languages: Sequence[Language]) -> None:
        self.question = question
        self.styles = frozenset({NAMES, *(language.code for language in languages)})
        codes = {naming.choice_name(answer.code): answer.code for answer in question.answers}
        codes |= {naming.NO_ANSWER: "", naming.NOT_LISTED: self._no_answers_code()}
        self._meanings: dict[str, set[tuple[Style, str]]] = defaultdict(set)
        for name, code in codes.items():
            self._meanings[naming.as_compared(name)].add((NAMES, code))
        for language in languages:
            for name, label in naming.choice_labels(question, language).items():
                self._meanings[naming.as_compared(label)].add((language.code, codes[name]))

    def _no_answers_code(self) -> str:
        """A code for "something else", which must not be that of a real answer."""
        code = naming.NOT_LISTED
        while self.question.key.position(code) != UNKNOWN:
            code = f"({code})"
        return code

    def _of(self, cell: str) -> set[tuple[Style, str]]:
        return self._meanings.get(naming.as_compared(cell), set())

    def styles_with(self, cells: Collection[str]) -> frozenset[Style]:
        """The styles that have all these cells, leaving aside any that none has."""
        styles = [{style for style, _ in self._of(cell)} for cell in cells]
        return self.styles.intersection(*filter(None, styles))

    def has_our_names(self, cells: Collection[str]) -> bool:
        """Whether any cell is a choice name that we made up, and so shows the form to be ours."""
        codes = {answer.code for answer in self.question.answers}
        return not set(map(naming.choice_name, codes)).difference(codes).isdisjoint(cells)

    def recoding(self, cells: Collection[str], styles: frozenset[Style]) -> Recoding:
        """For a column with these cells, in one of these styles. A doubtful cell is a fault."""
        codes = {}
        for cell in sorted(cells):
            meanings = self._of(cell)
            meant = {code for style, code in meanings if style in styles}
            meant = meant or {code for _, code in meanings}
            if len(meant) > 1:
                raise self._two_meanings(cell, meanings)
            if meant:
                (codes[cell],) = meant
            else:
                self._refuse_pooling(cell)
        return Recoding(codes, value_labels(self.question))

    def _two_meanings(self, cell: str, meanings: set[tuple[Style, str]]) -> PovspecError:
        name = self.question.name
        cause = "the label of two answers"
        cure = 'Export it again with "XML values and headers"'
        if any(style == NAMES for style, _ in meanings):
            cause = "the label of one answer and the choice name of another"
            cure = (
                f"Export it again and leave it as it is, or say --labels {name} or --codes {name}"
            )
        return PovspecError(
            f'column {name}: "{cell}" is {cause}, and the file does not show which is meant. {cure}'
        )

    def _refuse_pooling(self, cell: str) -> None:
        """A form has a closed list. So this is no rare answer, and may well mean "no answer"."""
        question = self.question
        if question.withheld is not None and question.key.position(words.code(cell)) == UNKNOWN:
            raise PovspecError(
                f'column {question.name}: "{cell}" is none of the choices in this tool\'s form. '
                "Correct the cell; or score with the tool that made the form; or, if the form "
                "had a catalogue of your own, give that to --language"
            )

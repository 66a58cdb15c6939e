"""One column as its file has it. Cells become numbers or answers only as they are used."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats, Ints
from povspec.errors import PovspecError
from povspec.files.dates import DateOrder, looks_like_date
from povspec.files.entries import Entries, as_floats, decode, encode
from povspec.files.numerals import (
    LIST,
    UNCLEAR,
    Marks,
    Proofs,
    mark_in_use,
    may_be_lists,
    proofs_in,
    to_numbers,
)
from povspec.files.odd_codes import labelled_codes, unlabelled_codes
from povspec.files.origin import Origin
from povspec.language import words

PADDING = " \t\r\n\xa0\u200b\ufeff"
_BLANK_OR_ANSWER = {"na", "n/a"}  # among words, these may be Namibia or "not applicable"
_ALWAYS_BLANK = words.BLANKS - _BLANK_OR_ANSWER - {words.UNANSWERED_TEXT}
_UNANSWERED = float(words.UNANSWERED_NUMBER)
_FORMATTED_NUMBER = re.compile(r"[-+($€£¥ ]*[0-9.,][0-9., ']*[-)%$€£¥ ]*")
_NUMBER_WITH_UNIT = re.compile(
    r"-?[0-9][0-9., ]*?(?<![. ]) ?[^\W\d]{1,7}[23]?|[a-z]{1,3} ?[0-9,]+\.[0-9]+"
)


@dataclass(frozen=True, eq=False)
class Column:
    """One variable as its file stores it, with what is needed to interpret its cells.

    Attributes:
        labels: Value labels, by code.
        question: The variable label.
        missing: The codes and texts that the spec declares to mean no answer.
        marks: What is known of the decimal mark.
        yes: The answers that the spec declares to mean yes.
        vouched: Values that look like codes for no answer, but which the spec says are true.
        not_amounts: The `own_codes` of a tool's question, whose column no longer shows them.
        date_order: Whether the day or the month comes first in its dates, if the spec says.
        frequencies: The number of households that each row stands for, if not one.
        profile: Set when these are only some rows of a table. It holds the distinct cells of
            all the rows, so that every part of the table is interpreted alike.
        exact_below: The size from which the file may have rounded a whole number.
        is_single: Whether the file stores its numbers in single precision.
    """

    name: str
    cells: pa.Array
    origin: Origin
    labels: Mapping[str, str] = field(default_factory=dict)
    question: str = ""
    missing: frozenset[str] = frozenset()
    marks: Marks = field(default_factory=Marks)
    yes: tuple[str, ...] = ()
    vouched: frozenset[float] = frozenset()
    not_amounts: tuple[float, ...] = ()
    date_order: DateOrder | None = None
    frequencies: Ints | None = None
    profile: "Column | None" = None
    exact_below: float = 2**53
    is_single: bool = False

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def everyone(self) -> "Column":
        """A column with every distinct cell, in these rows or any others of its table."""
        return self if self.profile is None else self.profile

    @property
    def is_text(self) -> bool:
        """Whether the file stores the cells as text, even if they spell numbers."""
        kind = self.cells.type
        return bool(pa.types.is_string(kind.value_type if pa.types.is_dictionary(kind) else kind))

    @cached_property
    def entries(self) -> Entries:
        """The distinct cells, each with its value as a number."""
        index, cells = encode(self.cells)
        if self.is_text:
            cells = pa.concat_arrays([cells.fill_null(""), pa.array([""])])
            cells = pc.utf8_trim(cells, PADDING)
            return Entries(index, cells, to_numbers(cells, self.marks), self.frequencies)
        cells = pa.concat_arrays([cells, pa.nulls(1, cells.type)])
        values = as_floats(cells)
        return Entries(index, cells, np.where(np.isinf(values), np.nan, values), self.frequencies)

    @cached_property
    def declared_blank(self) -> Flags:
        """Entries that are empty, or that the spec calls missing."""
        entries = self.entries
        codes = {words.code(text) for text in self.missing}
        codes |= {code for code, label in self.labels.items() if words.code(label) in codes}
        blank = np.isin(entries.values, [float(code) for code in codes if words.is_numeral(code)])
        for i, text in entries.words.items():
            blank[i] = text in codes or text in _ALWAYS_BLANK
        return blank

    @cached_property
    def _unanswered(self) -> Flags:
        """Entries that are declared blank, or that Survey Solutions writes for no answer."""
        blank = self.declared_blank | (self.entries.values == _UNANSWERED)
        blank[[i for i, text in self.entries.words.items() if text == words.UNANSWERED_TEXT]] = True
        return blank

    @cached_property
    def blank(self) -> Flags:
        """Entries that mean no answer. Among numbers or yes and no, "NA" does too."""
        blank = self._unanswered.copy()
        ambiguous = [i for i, text in self.entries.words.items() if text in _BLANK_OR_ANSWER]
        if ambiguous and (self.mostly_numbers or self.yes_or_no):
            blank[ambiguous] = True
        return blank

    @cached_property
    def _text_entries(self) -> list[int]:
        """Entries in use that are neither numbers nor any kind of blank."""
        entries = self.entries
        return [
            i
            for i, text in entries.words.items()
            if not self.declared_blank[i] and text not in words.BLANKS and entries.counts[i]
        ]

    @cached_property
    def mostly_numbers(self) -> bool:
        """Whether this is a numeric variable, in which any text is likely to be a typing error."""
        if self.profile is not None:
            return self.profile.mostly_numbers
        entries = self.entries
        with_unit = {i for i in self._text_entries if _NUMBER_WITH_UNIT.fullmatch(entries.words[i])}
        numeric = {i for i in self._text_entries if _FORMATTED_NUMBER.fullmatch(entries.words[i])}
        if len(with_unit) > 12:  # a few may be bands, such as "5 years"
            numeric |= with_unit
        texts = [i for i in self._text_entries if i not in numeric]
        if not texts:
            return True
        is_number = np.isfinite(entries.values) & ~self._unanswered
        is_number[list(numeric)] = True
        counts = entries.counts[is_number]
        many_distinct = np.count_nonzero(counts) > 10 * len(texts)
        return bool(many_distinct or counts.sum() >= entries.counts[texts].sum())

    @cached_property
    def letters(self) -> frozenset[str]:
        """The answers that are a single letter, in lower case."""
        if self.profile is not None:
            return self.profile.letters
        texts = (self.entries.words[i] for i in self._text_entries)
        return frozenset(text for text in texts if len(text) == 1)

    def meaning(self, code: str) -> str:
        """The code, with T spelt "true" where the column shows that it means yes.

        It does beside F, and beside N in Polish. Beside Y it is the Indonesian "tidak", or no.
        """
        if code == "t" and self.letters & {"f", "n"} and "y" not in self.letters:
            return "true"
        return code

    @property
    def _truths(self) -> list[bool | None]:
        return [words.truth(self.meaning(self.entries.words[i])) for i in self._text_entries]

    @cached_property
    def yes_or_no(self) -> bool:
        """Whether it holds words for yes and no, and otherwise only 0 and 1."""
        if self.profile is not None:
            return self.profile.yes_or_no
        entries = self.entries
        if not self._text_entries or None in self._truths:
            return False
        numbers = entries.values[np.isfinite(entries.values) & ~self._unanswered]
        return bool(np.isin(numbers, (0, 1)).all())

    @cached_property
    def refusals(self) -> dict[str, str]:
        """The codes labelled "don't know" or the like."""
        meant = {words.code(answer) for answer in self.yes}
        return {
            code: label
            for code, label in self.labels.items()
            if words.means_no_answer(label) and not meant & {code, words.code(label)}
        }

    @cached_property
    def is_date(self) -> bool:
        """Whether most of its answers are written as dates."""
        if self.profile is not None:
            return self.profile.is_date
        if not self.is_text:
            return False
        entries = self.entries
        dates = [i for i in self._text_entries if looks_like_date(entries.words[i].upper())]
        return bool(2 * entries.counts[dates].sum() > entries.counts @ ~self._unanswered)

    @cached_property
    def _unlabelled(self) -> tuple[Floats, Ints]:
        """The distinct numbers without a label, ascending, and how many households gave each."""
        entries = self.entries
        labelled = [float(code) for code in self.labels if words.is_numeral(code)]
        is_plain = np.isfinite(entries.values) & ~self.blank & ~np.isin(entries.values, labelled)
        used = np.flatnonzero(is_plain & (entries.counts > 0))
        values, position = np.unique(entries.values[used], return_inverse=True)
        return values, np.bincount(position, entries.counts[used]).astype(int)

    @cached_property
    def suspected_codes(self) -> list[float]:
        """Unlabelled values that seem to mean no answer, such as 999 among ages."""
        return [code for code in unlabelled_codes(*self._unlabelled) if code not in self.vouched]

    @property
    def codes_beside_yes_and_no(self) -> list[float]:
        """The `suspected_codes` of an unlabelled column that has just two other values."""
        has_two_others = len(self._unlabelled[0]) == len(self.suspected_codes) + 2
        return self.suspected_codes if has_two_others and not self.labels else []

    @cached_property
    def own_codes(self) -> list[float]:
        """Labelled values that are answers of their own, such as 996 for "on the premises"."""
        no_answer = {*self.refusals, *map(words.code, self.missing)}
        labels = {
            code: label
            for code, label in self.labels.items()
            if not {code, words.code(label)} & no_answer
        }
        codes = labelled_codes(labels, self._unlabelled[0]) if labels else []
        return [code for code in codes if code not in self.vouched]

    def numbers(self) -> Floats:
        """One number a row; NaN for a blank or a "don't know". Stray text is a fault."""
        if pa.types.is_floating(self.cells.type) and not self.missing and not self.labels:
            values = as_floats(self.cells)
            if not (np.isinf(values) | (values == _UNANSWERED)).any():
                return values
        return self.entry_numbers()[self.entries.index]

    def entry_numbers(self) -> Floats:
        """As `numbers`, with one number for each distinct cell. Yes is 1 and no is 0."""
        entries = self.entries
        refused = [float(code) for code in self.refusals if words.is_numeral(code)]
        values = np.where(self.blank | np.isin(entries.values, refused), np.nan, entries.values)
        if self._text_entries:
            if not self.yes_or_no:
                raise self.everyone._not_a_number()
            values[self._text_entries] = self._truths
        return values

    def _not_a_number(self) -> PovspecError:
        entries = self.entries
        flagged = np.isin(entries.index, self._text_entries)
        text = str(entries.cells[int(entries.index[flagged][0])].as_py())
        where = f"{self.origin.cite(flagged)}, column {self.name}"
        if re.fullmatch(LIST, text) and may_be_lists(self.proofs()):
            return PovspecError(
                f'{where}: "{text}" could be a list of answers, or a number with a decimal comma. '
                "For lists, give an indicator type: category, or test for one answer, as in "
                f'has({self.name}, {text.split(",")[0]}). For numbers, say under data: decimal: ","'
            )
        if re.fullmatch(UNCLEAR, text):
            return PovspecError(
                f'{where}: the mark in "{text}" could be decimal or for thousands. '
                'Say which mark is the decimal one, under data: decimal: "." or decimal: ","'
            )
        if re.fullmatch(r"[-+]?\d*[.,]\d+", text):
            return PovspecError(
                f'{where}: "{text}" has a different decimal mark from the rest of the column, '
                "or from decimal under data. Write all of the column's numbers with one mark"
            )
        return PovspecError(
            f'{where}: "{text[:40]}" is not a number. Correct it; or list it under missing, if it '
            "means no answer; or give an indicator type: category"
        )

    def proofs(self) -> Proofs:
        """The evidence that the cells give of the decimal mark."""
        if not self.is_text:
            return Proofs()
        _, distinct = encode(self.cells)
        return proofs_in(pc.utf8_trim(distinct.fill_null(""), PADDING))

    @property
    def guessed_mark(self) -> str | None:
        """The decimal mark that these rows are read with, if the file's other rows may differ."""
        if not self.is_text or self.marks.forms is not None:
            return None
        return mark_in_use(self.marks, self.proofs())

    def is_blank(self) -> Flags:
        """Whether each row has no answer."""
        return self.blank[self.entries.index]

    def texts(self) -> pa.Array:
        """Each cell as trimmed text; null for a blank."""
        entries = self.entries
        cells = entries.cells if self.is_text else pa.array(entries.spellings)
        return cells.take(pa.array(entries.index, mask=self.is_blank()))

    def take(self, rows: Ints, origin: Origin) -> "Column":
        """The rows in these positions, where -1 gives a blank. `origin` is their origin."""
        return replace(self, cells=self.cells.take(pa.array(rows, mask=rows < 0)), origin=origin)

    def compact(self) -> "Column":
        """The same column at about a byte a cell, if few cells differ."""
        if pa.types.is_floating(self.cells.type):
            return self
        return replace(self, cells=decode(*encode(self.cells)))

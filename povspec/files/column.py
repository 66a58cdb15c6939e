"""One column as its file has it. Cells become numbers or answers only as they are used."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats, Ints
from povspec.errors import PovspecError, some
from povspec.files.numerals import (
    UNCLEAR,
    Marks,
    Proofs,
    likeliest_mark,
    matching,
    proofs_in,
    to_numbers,
)
from povspec.language import words

ROWS_PER_FILE = 2**40  # a row's place is its file's position times this, plus its row number
_FEW = 12  # entries that are quicker counted one by one
_PADDING = " \t\r\n\xa0\u200b\ufeff"
_ANSWERS_TOO = {"na", "n/a"}  # among words, these may be Namibia or "not applicable"
_DRESSED = re.compile(r"[-+($€£¥ ]*[0-9.,][0-9., ']*[-)%$€£¥ ]*")
_WITH_UNIT = re.compile(
    r"-?[0-9][0-9., ]*?(?<![. ]) ?[^\W\d]{1,7}[23]?|[a-z]{1,3} ?[0-9,]+\.[0-9]+"
)


@dataclass(frozen=True, eq=False)
class Origin:
    """Where each row came from."""

    files: tuple[str, ...]
    rows: Ints

    def take(self, rows: Ints) -> "Origin":
        return Origin(self.files, self.rows[rows])

    def cite(self, flagged: Flags) -> str:
        """Such as `hh.csv, rows 4, 9, 12 and 5 more`."""
        places = self.rows[flagged]
        return Origin(self.files, places[:3]).cite_first(len(places))

    def cite_first(self, rows: int) -> str:
        """As `cite`, where these are the first of so many rows."""
        file = self.rows[0] // ROWS_PER_FILE
        shown = [place % ROWS_PER_FILE for place in self.rows if place // ROWS_PER_FILE == file]
        more = f" and {rows - len(shown):,} more" if rows > len(shown) else ""
        return f"{self.files[file]}, {'rows' if rows > 1 else 'row'} {some(shown)}{more}"


@dataclass(frozen=True, eq=False)
class Entries:
    """A column's different cells. The last is the blank, which rows point to as -1."""

    index: Ints
    cells: pa.Array
    values: Floats  # NaN where the cell is not a number
    frequencies: Ints | None

    @cached_property
    def spellings(self) -> list[str]:
        cells = self.cells.to_pylist()
        return [cell if isinstance(cell, str) else _spelled(cell) for cell in cells]

    @cached_property
    def codes(self) -> list[str]:
        exact = (np.abs(self.values) < 2**53).tolist()
        triples = zip(self.spellings, self.values.tolist(), exact, strict=True)
        return [words.code(value if is_exact else text) for text, value, is_exact in triples]

    @cached_property
    def counts(self) -> Ints:
        """How many households have each."""
        if self.frequencies is not None:
            return np.roll(
                np.bincount(self.index + 1, self.frequencies, len(self.values)), -1
            ).astype(int)
        if len(self.values) <= _FEW:
            return np.array(
                [np.count_nonzero(self.index == i) for i in [*range(len(self.values) - 1), -1]]
            )
        blocks = np.array_split(self.index, len(self.index) // max(100_000, len(self.values)) + 1)
        counts = sum(np.bincount(block + 1, minlength=len(self.values)) for block in blocks)
        return np.roll(counts, -1)

    @cached_property
    def words(self) -> dict[int, str]:
        """The folded text of each entry that is not a number."""
        at = np.flatnonzero(np.isnan(self.values))
        texts = [str(cell or "") for cell in self.cells.take(at).to_pylist()]
        return {int(i): words.fold(text) for i, text in zip(at, texts, strict=True)}


def _spelled(number: float | None) -> str:
    return "" if number is None or number != number else repr(number).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pa.Array
    origin: Origin
    labels: Mapping[str, str] = field(default_factory=dict)  # by code
    question: str = ""
    missing: frozenset[str] = frozenset()  # codes and texts declared to mean no answer
    marks: Marks = field(default_factory=Marks)
    yes: tuple[str, ...] = ()  # the answers declared to mean yes
    frequencies: Ints | None = None  # the households that each row stands for, if not one
    # Where these are only some of the rows: all their different cells, which say what kind it is.
    profile: "Column | None" = None

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def everyone(self) -> "Column":
        """A column with every distinct cell, in these rows or any others of its table."""
        return self if self.profile is None else self.profile

    @property
    def is_text(self) -> bool:
        kind = self.cells.type
        return bool(pa.types.is_string(kind.value_type if pa.types.is_dictionary(kind) else kind))

    @cached_property
    def entries(self) -> Entries:
        index, cells = encode(self.cells)
        if self.is_text:
            cells = pc.utf8_trim(pa.concat_arrays([cells.fill_null(""), pa.array([""])]), _PADDING)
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
            blank[i] = text in codes or text in words.BLANKS - _ANSWERS_TOO
        return blank

    @cached_property
    def blank(self) -> Flags:
        """Entries that mean no answer. Among numbers or yes and no, "NA" does too."""
        blank = self.declared_blank.copy()
        either = [i for i, text in self.entries.words.items() if text in _ANSWERS_TOO]
        if either and (self.mostly_numbers or self.yes_or_no):
            blank[either] = True
        return blank

    @cached_property
    def _worded(self) -> list[int]:
        """Entries in use that are neither numbers nor any kind of blank."""
        entries = self.entries
        return [
            i
            for i, text in entries.words.items()
            if not self.declared_blank[i] and text not in words.BLANKS and entries.counts[i]
        ]

    @cached_property
    def mostly_numbers(self) -> bool:
        if self.profile is not None:
            return self.profile.mostly_numbers
        entries = self.entries
        amounts = [i for i in self._worded if _WITH_UNIT.fullmatch(entries.words[i])]
        spoilt = set(amounts if len(amounts) > 12 else ())  # a few may be bands: "5 years"
        worded = [
            i for i in self._worded if i not in spoilt and not _DRESSED.fullmatch(entries.words[i])
        ]
        if not worded:
            return True
        numbers = np.isfinite(entries.values) & ~self.declared_blank
        numbers[list(set(self._worded) - set(worded))] = True
        many = np.count_nonzero(entries.counts[numbers]) > 10 * len(worded)
        return bool(many or entries.counts[numbers].sum() >= entries.counts[worded].sum())

    @cached_property
    def letters(self) -> frozenset[str]:
        """Its answers that are a single letter, in lower case."""
        if self.profile is not None:
            return self.profile.letters
        texts = (self.entries.words[i] for i in self._worded)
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
        return [words.truth(self.meaning(self.entries.words[i])) for i in self._worded]

    @cached_property
    def yes_or_no(self) -> bool:
        """Whether it holds words for yes and no, and otherwise only 0 and 1."""
        if self.profile is not None:
            return self.profile.yes_or_no
        entries = self.entries
        if not self._worded or None in self._truths:
            return False
        numbers = entries.values[np.isfinite(entries.values) & ~self.declared_blank]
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

    def numbers(self) -> Floats:
        """One number a row; NaN for a blank or a "don't know". Stray text is a fault."""
        if pa.types.is_floating(self.cells.type) and not self.missing and not self.labels:
            values = as_floats(self.cells)
            if not np.isinf(values).any():
                return values
        return self.entry_numbers()[self.entries.index]

    def entry_numbers(self) -> Floats:
        entries = self.entries
        refused = [float(code) for code in self.refusals if words.is_numeral(code)]
        values = np.where(self.blank | np.isin(entries.values, refused), np.nan, entries.values)
        if self._worded:
            if not self.yes_or_no:
                raise self.everyone._stray()
            values[self._worded] = self._truths
        return values

    def _stray(self) -> PovspecError:
        entries = self.entries
        flagged = np.isin(entries.index, self._worded)
        text = str(entries.cells[int(entries.index[flagged][0])].as_py())
        where = f"{self.origin.cite(flagged)}, column {self.name}"
        if re.fullmatch(UNCLEAR, text) or re.fullmatch(r"[-+]?\d*[.,]\d+", text):
            return PovspecError(
                f'{where}: the mark in "{text}" could be decimal or for thousands. '
                'Say which mark is the decimal one, under data: decimal: "." or decimal: ","'
            )
        return PovspecError(
            f'{where}: "{text[:40]}" is not a number. Correct it; or list it under missing, if it '
            "means no answer; or give an indicator type: category"
        )

    def proofs(self) -> Proofs:
        """What its cells show of the decimal mark."""
        if not self.is_text:
            return Proofs()
        return proofs_in(pc.utf8_trim(encode(self.cells)[1].fill_null(""), _PADDING), self.marks)

    @property
    def guessed_mark(self) -> str | None:
        """The decimal mark that its numbers are read with, where only its own cells suggest one."""
        if not self.is_text or self.marks.decimal:
            return None
        cells = self.entries.cells
        unclear = matching(cells, UNCLEAR) & np.isfinite(self.entries.values)
        return likeliest_mark(cells) or ("." if unclear.any() else None)

    def is_blank(self) -> Flags:
        return self.blank[self.entries.index]

    def texts(self) -> pa.Array:
        """Each cell as trimmed text; null for a blank."""
        entries = self.entries
        cells = entries.cells if self.is_text else pa.array(entries.spellings)
        return cells.take(pa.array(entries.index, mask=self.is_blank()))

    def take(self, rows: Ints, origin: Origin) -> "Column":
        """Those rows; -1 gives a blank."""
        return replace(self, cells=self.cells.take(pa.array(rows, mask=rows < 0)), origin=origin)

    def compact(self) -> "Column":
        """The same column at about a byte a cell, if few cells differ."""
        if pa.types.is_floating(self.cells.type):
            return self
        return replace(self, cells=decode(*encode(self.cells)))


def encode(cells: pa.Array) -> tuple[Ints, pa.Array]:
    if (characters := _single_characters(cells)) is not None:  # as in a census; spares the hashing
        index, different = encode(characters)
        return index, different.view(pa.binary(1)).cast(pa.string())
    if pa.types.is_integer(cells.type) and not cells.null_count and len(cells):
        numbers = cells.to_numpy()
        least, greatest = int(numbers.min()), int(numbers.max())
        if greatest - least <= 1:  # as in a census's yes/no items; spares the hashing
            index = (numbers - numbers.dtype.type(least)).astype(np.int8, copy=False)
            return index, pa.array(range(least, greatest + 1), cells.type)
    coded = cells if pa.types.is_dictionary(cells.type) else pc.dictionary_encode(cells)
    indices = coded.indices
    if indices.null_count:
        indices = indices.cast(pa.from_numpy_dtype(index_type(len(coded.dictionary)))).fill_null(-1)
    index = indices.to_numpy()
    return index.astype(index_type(len(coded.dictionary)), copy=False), coded.dictionary


def _single_characters(cells: pa.Array) -> pa.Array | None:
    """The bytes of a text column that has exactly one in each cell."""
    if not pa.types.is_string(cells.type) or cells.null_count or not len(cells):
        return None
    _, offsets, text = cells.buffers()
    starts = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    if starts[-1] - starts[0] != len(cells) or (np.diff(starts) != 1).any():
        return None
    return pa.Array.from_buffers(pa.uint8(), len(cells), [None, text], offset=starts[0])


def decode(index: Ints, cells: pa.Array) -> pa.Array:
    return pa.DictionaryArray.from_arrays(
        pa.array(index, mask=index < 0 if index.min(initial=0) < 0 else None), cells, safe=False
    )


def index_type(size: int) -> Any:
    return np.min_scalar_type(-size - 1)


def as_floats(cells: pa.Array) -> Floats:
    return np.asarray(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))

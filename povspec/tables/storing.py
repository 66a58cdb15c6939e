"""Puts frames of cells into DuckDB without losing a digit, whatever types their parts have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.files.entries import decode, encode
from povspec.files.frame import Frame, Source, compacted
from povspec.files.ledger import Ledger
from povspec.files.numerals import UNCLEAR, Marks, Proofs, marks_of_parts, unmistakable
from povspec.files.origin import ROWS_PER_FILE, Origin
from povspec.language import words
from povspec.tables import database as db
from povspec.tables.small_cells import SmallCells
from povspec.workers import Progress, current_workers, no_progress

# From narrow to wide, each with DuckDB's name. A column widens when a later part needs that.
_TYPES = {
    pa.int8(): "TINYINT",
    pa.int32(): "INTEGER",
    pa.int64(): "BIGINT",
    pa.float64(): "DOUBLE",
    pa.string(): "VARCHAR",
}
_NOWHERE = Origin((), np.arange(0))
_FEW_CELLS = 20


@dataclass
class StoredColumn:
    """All that is known of a column, apart from its cells."""

    key: str  # its name in DuckDB
    header: Column  # its name, labels and so on, with no cells
    kind: pa.DataType = field(default_factory=pa.int8)
    is_text: bool = False  # in its file, though plain whole numbers are stored as numbers
    is_joined: bool = False  # whether it came from another file's rows, whose places it keeps
    # The evidence of its decimal mark, kept apart for each file.
    proofs: dict[tuple[tuple[str, ...], Marks], Proofs] = field(default_factory=dict)

    @property
    def place(self) -> str:
        """The field in DuckDB that says which file and row each of its cells came from."""
        return f"{self.key}_place" if self.is_joined else "place"

    def with_cells(self, cells: pa.Array, origin: Origin) -> Column:
        """The column as its file had it, read by the decimal mark that its cells there show."""
        if self.is_text and not pa.types.is_floating(self.kind):
            index, different = encode(cells)
            cells = decode(index, self._as_codes(different.cast(pa.string())))
        parts = [(marks, proofs) for (_, marks), proofs in self.proofs.items()]
        marks = marks_of_parts(parts) if parts else self.header.marks
        return replace(self.header, cells=cells, origin=origin, marks=marks)

    def _as_codes(self, texts: pa.Array) -> pa.Array:
        """One part may spell out the answers that another has as labelled codes."""
        labels = self.header.labels
        times = Counter([*labels, *map(words.code, labels.values())])
        codes = {words.code(label): code for code, label in labels.items()}
        codes = {t: code for t, code in codes.items() if times[t] == 1 and not words.is_numeral(t)}
        if not codes:
            return texts
        spelled = texts.to_pylist()
        return pa.array(
            [text and codes.get(words.code(text), text) for text in spelled], pa.string()
        )


def read_parts(
    source: Source, wanted: Sequence[str], progress: Progress = no_progress
) -> Iterator[Frame]:
    """The wanted columns of each part of a source, read by the workers at hand."""
    rows = 0
    for frame in current_workers().map(compacted, source.parts(wanted)):
        rows += len(frame)
        progress("Reading", rows, source.rows)
        yield frame
    if not rows:
        raise no_rows(source)


def no_rows(source: Source) -> PovspecError:
    """The fault for a source that gives no rows."""
    return PovspecError(f"{source.file}: there are no rows under the header, or where keeps none")


class Store:
    """A new table in DuckDB. Beside the cells, `place` says which file and row each came from."""

    def __init__(self, database: db.Database, frames: Iterable[Frame]) -> None:
        self.database = database
        self.name = database.new_name()
        self.columns: dict[str, StoredColumn] = {}
        self.small_cells: dict[str, SmallCells] = defaultdict(SmallCells)
        self.files: dict[str, int] = {}  # each with its number
        self.ledger: Ledger = Counter()
        self.rows = 0
        self._written: dict[str, pa.DataType] = {}  # the types that DuckDB has so far
        self._writing: Future[None] | None = None
        with ThreadPoolExecutor(1) as self._writer:  # writes one batch while the next is read
            waiting: list[dict[str, pa.Array]] = []
            for frame in frames:
                if sum(len(part["place"]) for part in waiting) >= db.BATCH_ROWS:
                    self._write(waiting)
                    waiting = []
                waiting.append(self._fields_of(frame))
            self._write(waiting)
            self._wait()
        pa.default_memory_pool().release_unused()  # or it keeps the room that reading needed

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _fields_of(self, frame: Frame) -> dict[str, pa.Array]:
        self.rows += len(frame)
        self.ledger += frame.ledger
        fields = {"place": pa.array(self._places(frame.origin))}
        for name, column in frame.columns.items():
            if name not in self.columns:
                header = replace(column, cells=pa.nulls(0), origin=_NOWHERE, profile=None)
                self.columns[name] = StoredColumn(
                    key=f"c{len(self.columns)}",
                    header=header,
                    is_joined=column.origin is not frame.origin,
                )
            stored = self.columns[name]
            fields[stored.key] = self._cells_of(column, stored)
            if stored.is_joined:
                fields[stored.place] = pa.array(self._places(column.origin))
        return fields

    def _places(self, origin: Origin) -> Ints:
        numbers = [self.files.setdefault(file, len(self.files)) for file in origin.files]
        if len(numbers) == 1:
            return origin.rows.astype(np.int64) + numbers[0] * ROWS_PER_FILE
        file, row = np.divmod(origin.rows.astype(np.int64), ROWS_PER_FILE)
        return np.array(numbers, np.int64)[file] * ROWS_PER_FILE + row

    def _cells_of(self, column: Column, stored: StoredColumn) -> pa.Array:
        labels = stored.header.labels
        if any(labels.get(code, label) != label for code, label in column.labels.items()):
            raise PovspecError(
                f"{column.origin.files[0]}: {column.name} is labelled unlike the rest: the same "
                "code has another label here. Give every part the same codes, or save that column "
                "as text in each"
            )
        if not labels.keys() >= column.labels.keys():
            stored.header = replace(stored.header, labels={**labels, **column.labels})
        cells = _narrowed(column.cells)
        if cells.type == pa.string():
            part = (column.origin.files, column.marks)
            stored.proofs.setdefault(part, Proofs()).update(column.proofs())
        elif pa.types.is_floating(cells.type):  # should they join text, they will have points
            stored.proofs[(), Marks()] = Proofs({(".", "decimal"): 1})
        stored.is_text |= column.is_text or cells.type == pa.string()
        stored.kind = max(stored.kind, cells.type, key=list(_TYPES).index)
        return cells

    def _write(self, parts: list[dict[str, pa.Array]]) -> None:
        self._wait()
        for stored in self.columns.values():
            self._widen(stored)
            for part in parts:
                part[stored.key] = _widened(part[stored.key], stored.kind)
        fields = {name: pa.concat_arrays([part[name] for part in parts]) for name in parts[0]}
        for name, stored in self.columns.items():
            if stored.kind == pa.int8():
                self.small_cells[name].add(fields[stored.key], fields[stored.place].to_numpy())
        self.database.start()  # in this thread, which alone can watch for a termination
        self._writing = self._writer.submit(self.database.append, self.name, fields)

    def _widen(self, stored: StoredColumn) -> None:
        """Give the rows that are already written the column's present type."""
        if self._written.setdefault(stored.key, stored.kind) == stored.kind:
            return
        value = f"CAST({stored.key} AS {_TYPES[stored.kind]})"
        if stored.kind == pa.string():
            value = rf"nullif(regexp_replace({value}, '\.0$', ''), 'nan')"
            value = rf"regexp_replace({value}, '{UNCLEAR}', '\00')"  # as `unmistakable` does
        self.database.execute(
            f"ALTER TABLE {self.name} ALTER {stored.key} TYPE {_TYPES[stored.kind]} USING {value}"
        )
        self._written[stored.key] = stored.kind


def _narrowed(cells: pa.Array) -> pa.Array:
    """The cells in the narrowest type that gives them back exactly."""
    if pa.types.is_floating(cells.type):
        return cells
    index, different = encode(cells)
    if not pa.types.is_floating(different.type):
        is_short = len(different) <= _FEW_CELLS
        different = (
            _few_as_whole_numbers(tuple(different.to_pylist()), different.type)
            if is_short
            else _as_whole_numbers(different)
        )
    is_zero_or_one = different.type == pa.int8() and different.to_pylist() == [0, 1]
    if is_zero_or_one and index.min(initial=0) >= 0:  # as most of a census is; spares the look-up
        return pa.array(index.astype(np.int8, copy=False))
    return different.take(decode(index, different).indices)


@lru_cache(maxsize=1024)
def _few_as_whole_numbers(cells: tuple[Any, ...], kind: pa.DataType) -> pa.Array:
    """Each part of a census has the same few answers."""
    return _as_whole_numbers(pa.array(cells, kind))


def _as_whole_numbers(cells: pa.Array) -> pa.Array:
    """The cells as text, unless each is blank or is written as a whole number would be."""
    texts = cells.cast(pa.string()).fill_null("")
    is_blank = pc.binary_length(texts).to_numpy() == 0
    try:
        numbers = (pc.if_else(is_blank, None, texts) if is_blank.any() else texts).cast(pa.int64())
    except pa.ArrowInvalid:
        return texts
    if not numbers.cast(pa.string()).fill_null("").equals(texts):  # such as 007
        return texts
    largest = np.abs(numbers.fill_null(0).to_numpy().astype(float)).max(initial=0)
    if largest < 2**7:
        return numbers.cast(pa.int8())
    return numbers.cast(pa.int32()) if largest < 2**31 else numbers


def _widened(cells: pa.Array, kind: pa.DataType) -> pa.Array:
    """The cells in a wider type, which may be text."""
    if pa.types.is_floating(cells.type) and kind == pa.string():
        return unmistakable(pc.if_else(pc.is_nan(cells), None, cells).cast(kind))
    return cells.cast(kind, safe=False)

"""A Frame is some rows in memory. A Source is a table that gives its rows a Frame at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files import stored_dates
from povspec.files.column import Column
from povspec.files.ledger import Ledger
from povspec.files.names import Names
from povspec.files.origin import Origin
from povspec.language.spec import File
from povspec.messages import Message


@dataclass(frozen=True, eq=False)
class Frame:
    """Some rows of a table in memory, with a ledger of the rows skipped on the way."""

    columns: Mapping[str, Column]
    origin: Origin
    ledger: Ledger = field(default_factory=Counter)

    def __len__(self) -> int:
        return len(self.origin.rows)

    def take(self, rows: Ints) -> "Frame":
        """The rows in these positions."""
        origin = self.origin.take(rows)
        columns = {}
        for name, column in self.columns.items():
            is_joined = column.origin is not self.origin
            columns[name] = column.take(rows, column.origin.take(rows) if is_joined else origin)
        return Frame(columns, origin, self.ledger)


FrameLoader = Callable[[], Frame]  # picklable, so that a worker may run it


@dataclass(frozen=True)
class Source:
    """A table that has been opened but not read. It gives its rows a Frame at a time."""

    file: str
    names: Names
    parts: Callable[[Sequence[str]], Iterator[FrameLoader]]  # given the columns wanted
    paths: tuple[Path, ...] = ()
    notes: tuple[Message, ...] = ()  # what was detected, for the reader to check
    rows: int | None = None
    file_names: Mapping[str, str] = field(default_factory=dict)  # where `names` respells them


@dataclass(frozen=True)
class Request:
    """What a reader is asked to open."""

    path: Path
    options: File
    words: frozenset[str] = frozenset()  # folded names that the header row is likely to hold


@dataclass(frozen=True)
class Reader:
    """A file format. `open` takes a Request and gives a Source."""

    name: str
    open: Callable[[Request], Source]
    suffixes: tuple[str, ...]


def frame_of(
    file: str, rows: Ints, cells: Mapping[str, pa.Array], **settings: Mapping[str, object]
) -> Frame:
    """A frame from Arrow arrays. Each setting maps column names to a field of Column."""
    origin = Origin((file,), rows)
    columns = {}
    for name, array in cells.items():
        fields = {key: values[name] for key, values in settings.items() if values.get(name)}
        fields["is_single"] = array.type == pa.float32()
        columns[name] = Column(name, _simplified(array, file, name), origin, **fields)  # type: ignore[arg-type]
    return Frame(columns, origin)


def _simplified(cells: pa.Array, file: str, name: str) -> pa.Array:
    """Cells as whole numbers, doubles or text. A date is ISO text."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    kind = cells.type
    if pa.types.is_dictionary(kind):
        values = _simplified(cells.dictionary, file, name)
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        return pa.DictionaryArray.from_arrays(cells.indices, values, safe=False)
    if pa.types.is_integer(kind) or kind in (pa.float64(), pa.string()):
        return cells
    if pa.types.is_boolean(kind):  # as words, since a survey's code 1 may mean no
        return pa.DictionaryArray.from_arrays(cells.cast(pa.int8()), ["no", "yes"])
    if pa.types.is_null(kind):
        return cells.cast(pa.int8())
    if pa.types.is_nested(kind):
        raise PovspecError(f"{file}: column {name} holds lists, not answers")
    if pa.types.is_temporal(kind):
        return stored_dates.from_arrow(cells)
    if pa.types.is_floating(kind):
        return as_doubles(cells)
    if pa.types.is_decimal(kind):
        return _from_decimals(cells)
    try:
        return cells.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise PovspecError(f"{file}: column {name} holds binary data, not answers") from None


def as_doubles(singles: pa.Array) -> pa.Array:
    """Single-precision numbers as they were typed: 2.15, not 2.150000095. Whole ones are exact."""
    exact = singles.cast(pa.float64())
    shortest = singles.cast(pa.string()).cast(pa.float64())
    return pc.if_else(pc.equal(pc.floor(exact), exact), exact, shortest)


def _from_decimals(cells: pa.Array) -> pa.Array:
    """A database's fixed-point numbers. Whole ones keep every digit, as they may be ids."""
    try:
        whole = cells.cast(pa.decimal256(76, 0))
    except pa.ArrowInvalid:  # some have a fraction
        return cells.cast(pa.string()).cast(pa.float64())
    try:
        return whole.cast(pa.int64())
    except pa.ArrowInvalid:  # some have over 18 digits
        return whole.cast(pa.string())


def renamed(load: FrameLoader, names: Mapping[str, str]) -> Frame:
    """Load a frame and rename its columns. `names` maps each new name to the present one."""
    frame = load()
    columns = {new: replace(frame.columns[old], name=new) for new, old in names.items()}
    return replace(frame, columns=columns)


def compacted(load: FrameLoader) -> Frame:
    """Load a frame and dictionary-encode its columns, to save memory."""
    frame = load()
    columns = {name: column.compact() for name, column in frame.columns.items()}
    return replace(frame, columns=columns)

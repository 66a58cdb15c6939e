"""A Frame is some rows in memory. A Source is a table that gives its rows a Frame at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa

from povspec.arrays import Ints
from povspec.errors import PovspecError
from povspec.files.column import Column, Origin
from povspec.files.ledger import Ledger
from povspec.files.names import Names
from povspec.language.spec import File
from povspec.messages import Message


@dataclass(frozen=True, eq=False)
class Frame:
    columns: Mapping[str, Column]
    origin: Origin
    ledger: Ledger = field(default_factory=Counter)

    def __len__(self) -> int:
        return len(self.origin.rows)

    def take(self, rows: Ints) -> "Frame":
        origin = self.origin.take(rows)
        columns = {
            name: column.take(
                rows, origin if column.origin is self.origin else column.origin.take(rows)
            )
            for name, column in self.columns.items()
        }
        return Frame(columns, origin, self.ledger)


FrameLoader = Callable[[], Frame]  # picklable, so that a worker may run it


@dataclass(frozen=True)
class Source:
    file: str
    names: Names
    parts: Callable[[Sequence[str]], Iterator[FrameLoader]]  # given the columns wanted
    paths: tuple[Path, ...] = ()
    notes: tuple[Message, ...] = ()  # what was detected, for the reader to check
    rows: int | None = None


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
        own = {key: values[name] for key, values in settings.items() if values.get(name)}
        columns[name] = Column(name, _plain(array, file, name), origin, **own)  # type: ignore[arg-type]
    return Frame(columns, origin)


def _plain(cells: pa.Array, file: str, name: str) -> pa.Array:
    """Cells as whole numbers, doubles or text."""
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    kind = cells.type
    if pa.types.is_dictionary(kind):
        values = _plain(cells.dictionary, file, name)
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
    # By way of text, a single-precision 2.15 stays 2.15 and does not become 2.150000095.
    text = cells.cast(pa.string())
    return text.cast(pa.float64()) if pa.types.is_floating(kind) else text


def renamed(part: FrameLoader, names: Mapping[str, str]) -> Frame:
    """`names` gives the present name of each column wanted."""
    frame = part()
    return replace(
        frame, columns={n: replace(frame.columns[own], name=n) for n, own in names.items()}
    )


def compacted(part: FrameLoader) -> Frame:
    frame = part()
    return replace(frame, columns={name: c.compact() for name, c in frame.columns.items()})

"""From the path in a spec to a Source: one file, a folder or pattern of parts, or an example."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.files.diagnosis import cannot_open, reading
from povspec.files.folders import Parts, find_parts
from povspec.files.frame import Frame, FrameLoader, Reader, Request, Source, renamed
from povspec.files.ledger import Ledger
from povspec.files.numerals import Marks
from povspec.language.spec import File

FindReader = Callable[[Path], Reader]


def open_files(options: File, folder: Path, words: frozenset[str], find: FindReader) -> Source:
    """Open the file or files that a spec names as one table.

    Args:
        options: The spec's `data` block, or one of its joins.
        folder: Where a relative path starts.
        words: Names that the header row is likely to hold.
        find: Gives the reader for a path.
    """
    if options.path.startswith("example:"):
        return find(Path("example:")).open(Request(Path(), options, words))
    try:
        files = find_parts(options.path, folder, cache(partial(_readable_suffix, find)))
    except OSError as error:
        raise PovspecError(f"{error.filename}: {cannot_open(error)}") from error

    def opened(path: Path) -> Source:
        with reading(path, files.name_of(path)):
            with path.open("rb") as stream:  # a format's library would not say why it cannot
                if not stream.read(1):
                    raise PovspecError(f"{path.name}: the file is empty")
            return find(path).open(Request(path, options, words))

    first = opened(files.paths[0])
    by_folder = files.folder_columns()

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        for position, path in enumerate(files.paths):
            source = opened(path) if position else first
            file = files.name_of(path)
            constants = {
                name: by_folder[name][position]
                for name in wanted
                if name in by_folder and name not in source.names
            }
            stored = [name for name in wanted if name not in constants]
            spellings = _spellings(source, stored, file, files)
            with reading(path, file):
                for part in source.parts(list(spellings.values())):
                    yield partial(_load, part, path, file, spellings, constants, options)

    return replace(
        first,
        names=first.names.plus(*(name for name in by_folder if name not in first.names)),
        parts=parts,
        paths=files.paths,
        notes=(*first.notes, *files.notes),
        rows=first.rows if len(files.paths) == 1 else None,
    )


def _readable_suffix(find: FindReader, path: Path) -> str | None:
    try:
        suffixes = find(path).suffixes
    except PovspecError:
        return None
    return max((suffix for suffix in suffixes if path.name.lower().endswith(suffix)), key=len)


def _spellings(source: Source, wanted: Sequence[str], file: str, files: Parts) -> dict[str, str]:
    """How one part spells each of the wanted columns."""
    try:
        return {name: source.names.resolve(name) for name in wanted}
    except PovspecError as error:
        fault = f"{file}: {error}"
        if len(files.paths) > 1:
            fault += " If this file is not a part of the table, start its name with _"
        raise PovspecError(fault) from None


def _load(
    part: FrameLoader,
    path: Path,
    file: str,
    spellings: Mapping[str, str],
    constants: Mapping[str, pa.Scalar],
    options: File,
) -> Frame:
    """Load a part, with the columns that its folders give and the spec's ways of reading cells."""
    with reading(path, file):
        frame = renamed(part, spellings)
    origin = replace(frame.origin, files=(file,))
    columns = dict(frame.columns)
    for name, value in constants.items():
        columns[name] = Column(name, pa.repeat(value, len(frame)), origin)
    settings: dict[str, Any] = {"missing": frozenset(options.missing), "origin": origin}
    if options.decimal:  # any format may hold numbers as text
        settings["marks"] = Marks(options.decimal, declared=True)
    columns = {name: replace(column, **settings) for name, column in columns.items()}
    return Frame(columns, origin, _citing(frame.ledger, file))


def _citing(ledger: Ledger, file: str) -> Ledger:
    """The ledger with the part's full name, since parts in two folders may share their last."""
    cited: Ledger = Counter()
    for entry, rows in ledger.items():
        values = tuple((key, file if key == "file" else value) for key, value in entry.named_values)
        cited[replace(entry, named_values=values)] += rows
    return cited

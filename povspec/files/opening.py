"""From the path in a spec to a Source: one file, a folder or pattern of parts, or an example."""

import glob
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from povspec.errors import PovspecError, located, nearest, one_line
from povspec.files.frame import Frame, FrameLoader, Reader, Request, Source, renamed
from povspec.files.numerals import Marks
from povspec.language.spec import File

FindReader = Callable[[Path], Reader]

_PART_SUFFIXES = (".parquet", ".pq", ".csv", ".tsv", ".csv.gz", ".tsv.gz")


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
    paths = _paths(options.path, folder)

    def opened(path: Path) -> Source:
        with _reading(path.name):
            if not path.stat().st_size:
                raise PovspecError(f"{path.name}: the file is empty")
            return find(path).open(Request(path, options, words))

    first = opened(paths[0])

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        for path in paths:
            source = first if path == paths[0] else opened(path)
            file = path.name if len(paths) == 1 else f"{path.parent.name}/{path.name}"
            with located(file):
                spellings = {name: source.names.resolve(name) for name in wanted}
            with _reading(file):
                for part in source.parts(list(spellings.values())):
                    yield partial(_load_with_options, part, file, spellings, options)

    rows = first.rows if len(paths) == 1 else None
    return replace(first, parts=parts, paths=tuple(paths), rows=rows)


def _paths(given: str, folder: Path) -> list[Path]:
    if any(ord(character) < 32 for character in given):
        raise PovspecError(f"the path {given!r} holds a control character; write it with /")
    path = folder / Path(given.replace("\\", "/")).expanduser()
    if path.is_file():
        return [path]
    if path.is_dir():
        paths = [p for p in path.rglob("*") if p.name.lower().endswith(_PART_SUFFIXES)]
    else:
        pattern = Path(glob.escape(str(folder))) / given.replace("\\", "/")
        paths = [Path(match) for match in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207
    paths = sorted(p for p in paths if p.is_file() and not p.name.startswith((".", "_")))
    if paths:
        return paths
    if path.is_dir():
        raise PovspecError(f"the folder {path} holds no Parquet or CSV files")
    neighbours = [p.name for p in path.parent.iterdir()] if path.parent.is_dir() else []
    close = nearest(path.name, neighbours, 0.8)
    cure = f"Did you mean {close}?" if close else "Paths start from the spec, or from --data-dir."
    raise PovspecError(f"no file {path}. {cure}")


@contextmanager
def _reading(file: str) -> Iterator[None]:
    """Each format's library fails in its column way, and all of them mean the same to the user."""
    try:
        yield
    except (PovspecError, MemoryError):
        raise
    except Exception as error:
        raise PovspecError(
            f"{file}: cannot be read ({one_line(error)}). "
            "It may be cut short, damaged, or not of the format that its name says"
        ) from error


def _load_with_options(
    part: FrameLoader, file: str, spellings: dict[str, str], options: File
) -> Frame:
    with _reading(file):
        frame = renamed(part, spellings)
    origin = replace(frame.origin, files=(file,))
    settings: dict[str, Any] = {"missing": frozenset(options.missing), "origin": origin}
    if options.decimal:  # any format may hold numbers as text
        settings["marks"] = Marks(options.decimal, declared=True)
    columns = {name: replace(column, **settings) for name, column in frame.columns.items()}
    return Frame(columns, origin, frame.ledger)

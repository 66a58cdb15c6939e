"""The forms in which Python callers may give a spec or data."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from povspec.errors import PovspecError
from povspec.files.formats.memory import source_of
from povspec.files.frame import Source
from povspec.language.document import Document, build_document, read_document

if TYPE_CHECKING:
    import pandas as pd

PathName = str | PathLike[str]
SpecLike = PathName | Mapping[str, Any]
DataLike = Union[PathName, Mapping[str, Any], "pd.DataFrame"]
Columns = str | Iterable[str] | None


def document_of(
    spec: SpecLike, data: DataLike | None = None, data_dir: PathName | None = None
) -> tuple[Document, Source | None]:
    """The parsed spec, and the source of `data` if that is a pandas frame.

    `data` stands in for the spec's main file, or is the spec's `data` where it has none.
    """
    folder = Path(data_dir) if data_dir is not None else None
    source = None
    options = data
    if isinstance(data, str | PathLike):
        options = {"path": str(data)}
    elif data is not None and not isinstance(data, Mapping):
        if not hasattr(data, "columns") or not hasattr(data, "iloc"):
            raise PovspecError(f"data is a path or a pandas frame, not a {type(data).__name__}")
        source = source_of(data)
        options = {"path": "the data"}
    if isinstance(spec, Mapping):
        given = dict(spec) if options is None else {"data": options, **spec}
        return build_document(given, folder), source
    if data is not None and source is None:
        raise PovspecError("give a spec or a data file, not both: the spec names its own data")
    return read_document(Path(spec), folder), source


def listed(columns: Columns) -> list[str]:
    """A list of names, from one name, several, or `a,b`.

    Text with a bracket or a backtick is one expression, and is not split at its commas.
    """
    if not isinstance(columns, str):
        return list(columns or ())
    if "(" in columns or "`" in columns:
        return [columns]
    return [name.strip() for name in columns.split(",") if name.strip()]

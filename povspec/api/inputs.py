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
    """`data` stands in for the spec's main file, or is the spec's `data` where it has none."""
    folder = Path(data_dir) if data_dir is not None else None
    given, options = None, data
    if isinstance(data, str | PathLike):
        options = {"path": str(data)}
    elif data is not None and not isinstance(data, Mapping):
        if not hasattr(data, "columns") or not hasattr(data, "iloc"):
            raise PovspecError(f"data is a path or a pandas frame, not a {type(data).__name__}")
        given, options = source_of(data), {"path": "the data"}
    if isinstance(spec, Mapping):
        return build_document({"data": options, **spec}, folder or Path()), given
    if data is not None and given is None:
        raise PovspecError("give a spec or a data file, not both: the spec names its own data")
    return read_document(Path(spec), folder), given


def listed(columns: Columns) -> list[str]:
    """One name, several names, or `a,b`. Commas inside brackets or backticks do not part names."""
    found = []
    for item in [columns] if isinstance(columns, str) else columns or ():
        whole = "(" in item or "`" in item or not isinstance(columns, str)
        found += [item] if whole else [name.strip() for name in item.split(",") if name.strip()]
    return found

"""A folder of what came back from the field: Central's exports, Kobo's, and each phone's CSV.

Each has its own headers and its own spelling of the answers. So each is read by itself, and only
then are they put end to end.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from povspec.errors import located
from povspec.files.column import Column
from povspec.files.frame import Frame, FrameLoader, Source, renamed
from povspec.tool.submissions.exports import Households, is_from_a_form
from povspec.tool.submissions.review import REVIEW_COLUMN, review_column

_SUFFIXES = (".csv", ".xlsx", ".zip")  # all that a server or the phone form writes


def households_in(
    table: Source, open_file: Callable[[Path], Source], read: Callable[[Source], Households]
) -> Households:
    """The households of a table, which may be several files from forms.

    Args:
        table: All the files, as the parts of one table.
        open_file: Opens one of them alone.
        read: Puts a form's export under the tool's names and codes.
    """
    candidates = (path for path in table.paths if path.suffix.lower() in _SUFFIXES)
    if len(table.paths) < 2 or not any(is_from_a_form(open_file(p).names) for p in candidates):
        return read(table)
    files = [read(open_file(path)) for path in table.paths]
    first = files[0]

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        for file in files:
            yield from _parts_of(file.source, wanted)

    notes = [*table.notes, *(note for file in files for note in file.source.notes)]
    source = replace(
        table,
        names=first.source.names.plus(REVIEW_COLUMN),
        parts=parts,
        notes=tuple(dict.fromkeys(notes)),
    )
    codes = frozenset.intersection(*(file.assurances.codes for file in files))
    return Households(
        source=source,
        assurances=replace(first.assurances, codes=codes),
        id=first.id,
        headers={name: text for file in files for name, text in file.headers.items()},
    )


def _parts_of(file: Source, wanted: Sequence[str]) -> Iterator[FrameLoader]:
    with located(f"{file.file}, which must be from the same form as the other files"):
        columns = {name: file.names.resolve(name) for name in wanted if name != REVIEW_COLUMN}
    review = review_column(file.names)
    if review:
        columns[REVIEW_COLUMN] = review
    for part in file.parts(list(dict.fromkeys(columns.values()))):
        yield partial(_with_review, partial(renamed, part, columns))


def _with_review(part: FrameLoader) -> Frame:
    """A file that no server wrote has no reviews."""
    frame = part()
    blank = Column(REVIEW_COLUMN, pa.nulls(len(frame), pa.string()), frame.origin)
    return replace(frame, columns={REVIEW_COLUMN: blank, **frame.columns})

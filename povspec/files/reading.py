"""Reads the wanted columns of a whole table, a part at a time."""

from collections.abc import Iterator, Sequence

from povspec.errors import PovspecError
from povspec.files.frame import Frame, Source, compacted, stack
from povspec.workers import Tell, at_hand, silently


def read_parts(source: Source, wanted: Sequence[str], tell: Tell = silently) -> Iterator[Frame]:
    rows = 0
    for frame in at_hand().map(compacted, source.parts(wanted)):
        rows += len(frame)
        tell("Reading", rows, source.rows)
        yield frame
    if not rows:
        raise no_rows(source)


def read_all(source: Source, wanted: Sequence[str]) -> Frame:
    return stack(read_parts(source, wanted))


def no_rows(source: Source) -> PovspecError:
    return PovspecError(f"{source.file}: there are no rows under the header, or where keeps none")

"""Reads the wanted columns of a whole table, a part at a time."""

from collections.abc import Sequence

from povspec.errors import PovspecError
from povspec.survey.frame import Frame, Source, compacted, stack
from povspec.survey.workers import Tell, Workers, silently


def read_all(
    source: Source,
    wanted: Sequence[str],
    workers: Workers | None = None,
    tell: Tell = silently,
) -> Frame:
    frames, rows = [], 0
    for frame in (workers or Workers()).map(compacted, source.parts(wanted)):
        frames.append(frame)
        rows += len(frame)
        tell("Reading", rows, source.rows)
    if not rows:
        raise no_rows(source)
    return stack(frames)


def no_rows(source: Source) -> PovspecError:
    return PovspecError(f"{source.file}: there are no rows under the header, or where keeps none")

"""Reads the wanted columns of a whole table, a part at a time."""

from collections.abc import Sequence
from dataclasses import replace

from povspec.errors import PovspecError
from povspec.survey import spilling
from povspec.survey.frame import Frame, Source, compacted, stack
from povspec.survey.stacking import moved_to_disk
from povspec.survey.workers import Tell, Workers, silently


def read_all(
    source: Source,
    wanted: Sequence[str],
    workers: Workers | None = None,
    tell: Tell = silently,
) -> Frame:
    frames: list[Frame] = []
    rows = held = first_held = 0
    for frame in (workers or Workers()).map(compacted, source.parts(wanted)):
        frames.append(frame)
        rows += len(frame)
        held += len(frame)
        if held > spilling.ROWS:
            frames[first_held:] = _moved(frames[first_held:])
            held, first_held = 0, len(frames)
        tell("Reading", rows, source.rows)
    if not rows:
        raise no_rows(source)
    return stack(frames)


def _moved(frames: list[Frame]) -> list[Frame]:
    moved = iter(moved_to_disk([column for frame in frames for column in frame.columns.values()]))
    return [
        replace(frame, columns={name: next(moved) for name in frame.columns}) for frame in frames
    ]


def no_rows(source: Source) -> PovspecError:
    return PovspecError(f"{source.file}: there are no rows under the header, or where keeps none")

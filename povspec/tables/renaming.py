"""A table under other column names, or with its dates' order declared."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from povspec.errors import Faults, PovspecError
from povspec.files.dates import DateOrder
from povspec.files.frame import Frame, FrameLoader, Source, renamed
from povspec.files.names import Names
from povspec.language.words import fold


def with_new_names(source: Source, rename: Mapping[str, str], strict: bool) -> Source:
    """The table after `rename`, which maps the file's names to the spec's.

    A column that has its new name already is left alone, so that waves can share a `rename`. So is
    one that a file to be scored lacks, unless `strict`.
    """
    faults = Faults()
    file_names: dict[str, str] = {}
    leaving = {fold(old) for old in rename}
    for old, new in rename.items():
        if old not in source.names and (new in source.names or not strict):
            continue
        with faults.collect():
            spelled = source.names.resolve(old)
            is_in_file = new in source.names and fold(new) not in leaving
            if is_in_file or fold(new) in map(fold, file_names):
                raise PovspecError(
                    f"{old} cannot become {new}, as {source.file} would then have two such "
                    "columns. Rename the other one too"
                )
            file_names[new] = spelled
    faults.stop()
    return under_names(source, file_names)


def under_names(source: Source, file_names: Mapping[str, str]) -> Source:
    """The table with some columns renamed. `file_names` maps each new name to the present one."""
    if not file_names:
        return source

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        names = {name: file_names.get(name, name) for name in wanted}
        return (partial(renamed, part, names) for part in source.parts(list(names.values())))

    new_names = {old: new for new, old in file_names.items()}
    names = Names([new_names.get(name, name) for name in source.names.all], source.file)
    return replace(source, names=names, parts=parts)


def with_date_order(source: Source, order: DateOrder) -> Source:
    """The table, whose columns know whether their dates have the day or the month first."""

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        return (partial(_ordered, part, order) for part in source.parts(wanted))

    return replace(source, parts=parts)


def _ordered(load: FrameLoader, order: DateOrder) -> Frame:
    frame = load()
    columns = {name: replace(column, date_order=order) for name, column in frame.columns.items()}
    return replace(frame, columns=columns)

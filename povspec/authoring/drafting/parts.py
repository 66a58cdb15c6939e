"""Tells the parts of one table from copies and other waves, which have the same columns too."""

import glob
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import distinct
from povspec.authoring.drafting.keys import identifying, is_place, key_values, positions_in
from povspec.authoring.drafting.reading import DataFile, Opener, read_file
from povspec.errors import PovspecError
from povspec.files.frame import Source


def one_table(
    sources: Mapping[str, Source], arguments: Sequence[str], opener: Opener, unused: dict[str, str]
) -> DataFile:
    """Files with the same columns are parts of one table, unless they repeat its households.

    The reason why any of them is not read is added to `unused`.
    """
    # Of copies in two formats, the one with labels makes the better draft.
    first, *others = sorted(sources, key=lambda path: not path.lower().endswith((".dta", ".sav")))
    file = opener.read(first, sources[first])
    parts = [first]
    for path in others:
        is_partition = "=" in Path(path).parent.name  # such as region=1/
        if not is_partition and _is_another_survey(file, path, sources[path]):
            unused[path] = (
                f"CONFIRM: it seems to be a copy of {file.name}, or another round of it. "
                "List another round under waves"
            )
        else:
            parts.append(path)
    if len(parts) == 1:
        return file
    for path in [*arguments, *_patterns(parts)]:
        with suppress(PovspecError):
            source = opener.open(path)
            if {part.resolve() for part in source.paths} == {Path(p).resolve() for p in parts}:
                return opener.read(path, source)
    reason = (
        f"CONFIRM: it seems to be a part of the same table as {file.name}. To read them all, "
        "move the parts to a folder of their own, and give that folder as the path"
    )
    unused |= dict.fromkeys(parts[1:], reason)
    return file


def _is_another_survey(file: DataFile, path: str, source: Source) -> bool:
    """Whether a file with the same columns is of another year, or has mostly the same ids."""
    constants = [column for column in file.columns.values() if distinct(column) == 1]
    years = [column.name for column in constants if vocabulary.YEAR.fits(column)]
    ids = [column.name for column in identifying(file)]
    if ids:  # they may start again in each region's part
        ids += [column.name for column in constants if is_place(column)]
    other = read_file(path, source, None, [*years, *ids])

    def share_in_both(names: list[str]) -> float:
        ours, theirs = (key_values([each.column(n) for n in names]) for each in (file, other))
        return float((positions_in(ours, theirs) >= 0).mean())

    return bool((years and share_in_both(years) == 0) or (ids and share_in_both(ids) > 0.5))


def _patterns(paths: Sequence[str]) -> list[str]:
    """Paths that may stand for all of these: their folder, and their common start and end."""
    start = os.path.commonprefix(list(paths))  # noqa: RUF071
    end = os.path.commonprefix([path[len(start) :][::-1] for path in paths])[::-1]  # noqa: RUF071
    folder = start.rpartition("/")[0]
    return [f"{glob.escape(start)}*{glob.escape(end)}", *([folder] if folder else [])]

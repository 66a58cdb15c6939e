"""Each group's number of places: a share of it, one number for all, or its row in `--quotas`."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path

from povspec.errors import Faults, PovspecError, located, nearest, some
from povspec.files.column import Column
from povspec.files.frame import Source
from povspec.files.opening import FindReader, open_files
from povspec.language.spec import File
from povspec.language.words import fold
from povspec.scoring.groups import GroupRegister
from povspec.scoring.selection import Selection
from povspec.tables.identifiers import entry_identifiers

_PLACES = ("places", "quota", "households", "people")  # the names that its column may have
_WHOLE = r"([0-9]{1,12})(\.0)?"  # not 1.000 or 1,000, which could be one or a thousand


@dataclass(frozen=True)
class QuotaTable:
    """The places that `--quotas` gives each group, under the group's code or its label."""

    file: str
    places: Mapping[str, int]

    @classmethod
    def read(cls, selection: Selection, find: FindReader) -> "QuotaTable":
        """The table in a file of any format, or in a mapping."""
        assert selection.quotas is not None
        if isinstance(selection.quotas, str | PathLike):
            words = frozenset(map(fold, [selection.by or "", *_PLACES]))
            with located("--quotas"):
                source = open_files(File(path=fspath(selection.quotas)), Path(), words, find)
            return cls._checked(source.file, list(_rows(source, selection)))
        pairs = [(_as_text(group), str(places)) for group, places in selection.quotas.items()]
        return cls._checked("quotas", pairs)

    @classmethod
    def _checked(cls, file: str, rows: list[tuple[str, str]]) -> "QuotaTable":
        places: dict[str, int] = {}
        faults = []
        for group, cell in rows:
            whole = re.fullmatch(_WHOLE, cell)
            if not group:
                faults.append(f'{file}: a row has "{cell}" places, and no group')
            elif group in places:
                faults.append(f"{file}: the group {group} has more than one row")
            elif not whole:
                faults.append(
                    f'{file}: the group {group} has "{cell}" places. '
                    "Write a whole number in digits alone, such as 0 or 1500"
                )
            places[group] = int(whole[1]) if whole else 0
        Faults(dict.fromkeys(faults[:10])).stop()
        return cls(file, places)

    def matched(self, groups: GroupRegister) -> tuple[dict[str, int], dict[str, int]]:
        """The places of each of the data's groups, by code; and of the rows that match none.

        A group that has no row is a fault, since nobody in it could be selected.
        """
        meanings = defaultdict(set)
        for code in groups.numbers:
            meanings[code].add(code)
            meanings[_as_text(groups.labels.get(code, code))].add(code)
        places: dict[str, int] = {}
        spare = {}
        for group, number in self.places.items():
            codes = meanings.get(group, set())
            if len(codes) > 1:
                raise PovspecError(
                    f"{self.file}: {group} could be any of the groups coded {some(sorted(codes))}. "
                    "Give the groups codes or labels that tell them apart, and use those"
                )
            if codes & places.keys():
                raise PovspecError(f"{self.file}: {group} has a row by code and another by label")
            places |= dict.fromkeys(codes, number)
            if not codes:
                spare[group] = number
        absent = [name for code, name in groups.names().items() if code not in places]
        if absent:
            raise self._no_row(absent, list(spare), groups.column)
        return places, spare

    def _no_row(self, absent: list[str], spare: list[str], column: str) -> PovspecError:
        text = f"{self.file} has no row for these groups of {column}: {some(absent, 10)}. "
        close = nearest(absent[0], spare)
        if close:
            text += f'Is its "{close}" meant for "{absent[0]}"? Spell it as the data does. '
        elif spare:
            text += f"It has rows for groups that the data lacks: {some(spare, 10)}. "
        return PovspecError(text + "Give every group its places, even if they are 0")


def shares_of(scored: Mapping[str, int], share: float) -> dict[str, int | None]:
    """This share of each group's count, rounded down. None where nobody is scored."""
    return {code: int(share * count + 1e-9) if count else None for code, count in scored.items()}


def _as_text(group: object) -> str:
    text = repr(float(group)).removesuffix(".0") if isinstance(group, float) else str(group)
    return unicodedata.normalize("NFC", text.strip())


def _rows(source: Source, selection: Selection) -> Iterator[tuple[str, str]]:
    """Each row's group and places, as text."""
    wanted = _columns(source, selection)
    for part in source.parts(wanted):
        groups, places = map(part().columns.__getitem__, wanted)
        yield from zip(_texts(groups), _texts(places), strict=True)


def _texts(column: Column) -> list[str]:
    spellings = entry_identifiers(column).fill_null("").to_pylist()
    return [spellings[entry] for entry in column.entries.index]


def _columns(source: Source, selection: Selection) -> list[str]:
    """The columns of groups and of places. Of just two, one name is enough to tell."""
    names, by = source.names, selection.by or ""
    groups = [names.resolve(by)] if by in names else []
    places = [names.resolve(name) for name in _PLACES if name in names and fold(name) != fold(by)]
    if "places" in names:
        places = places[:1]
    if len(names.all) == 2 and (groups or places):
        groups = groups or [name for name in names.all if name not in places]
        places = places or [name for name in names.all if name not in groups]
    if len(groups) != 1 or len(places) != 1:
        raise PovspecError(
            f"{source.file}: --quotas needs a column {by} and a column places. "
            f"It has {some(names.all, 10)}"
        )
    counted, other = ("people", "households") if selection.size else ("households", "people")
    if fold(places[0]) == other:
        raise PovspecError(
            f"{source.file} gives numbers of {other}, and {'with' if selection.size else 'without'}"
            f" --size a quota counts {counted}"
        )
    return [*groups, *places]

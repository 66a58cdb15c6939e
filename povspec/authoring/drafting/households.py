"""Chooses the file that gives the households, to which the others are joined."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from povspec.authoring.drafting import keys, rosters, vocabulary
from povspec.authoring.drafting.cells import is_constant_within, rows_of
from povspec.authoring.drafting.reading import DataFile
from povspec.authoring.drafting.summaries import LongFile, Test


@dataclass(frozen=True)
class HouseholdFile:
    """The spec's main file, with one row for each household.

    Attributes:
        roster: The whole file, if it lists members. `file` then has only the rows that pass
            `where`, and the columns that are the same for all members.
    """

    file: DataFile
    where: Test | None = None
    roster: DataFile | None = None


def household_file(files: Sequence[DataFile]) -> tuple[DataFile, HouseholdFile]:
    """The likeliest file as it was read, and as a table of households."""
    chosen = files[0]
    if len(files) > 1:
        levels = {file: _level(file) for file in files}
        finalists = [file for file in files if levels[file] == max(levels.values())]
        chosen = finalists[0]
        if len(finalists) > 1:
            chosen = max(finalists, key=lambda file: _merit(file, files))
    members = _as_roster(chosen)
    where = _one_member(members) if members else None
    if members is None or where is None:
        return chosen, HouseholdFile(chosen)
    rows = np.flatnonzero(where.passes)
    columns = {
        name: rows_of(column, rows)
        for name, column in chosen.columns.items()
        if is_constant_within(column, members.household)
    }
    return chosen, HouseholdFile(replace(chosen, columns=columns), where, chosen)


def _level(file: DataFile) -> int:
    """3 for a row a household, 2 for no known id, 1 for a roster and 0 for another long file."""
    ids = keys.identifying(file)
    if not ids:
        return 2 if _has_weight_or_welfare(file) or _is_named_for_households(file) else 0
    if keys.count_keys(ids) >= keys.NEARLY_ALL * file.rows:
        return 3
    return 1 if _as_roster(file) else 0


def _merit(file: DataFile, files: Sequence[DataFile]) -> tuple[int, ...]:
    links = (keys.link(file, other) for other in files if other is not file)
    children = [
        link
        for link in links
        if link is not None
        and keys.repeats(link.left) <= (1 - keys.NEARLY_ALL) * file.rows
        and (link.left_rows >= 0).mean() >= 0.5
    ]
    # Of a dwelling's key and a household's, the household's has one more part.
    parts = sum(vocabulary.HOUSEHOLD_ID.fits(column) for column in keys.identifying(file))
    columns = file.columns.values()
    has_weight = any(vocabulary.WEIGHT.fits(column) for column in columns)
    is_named = _is_named_for_households(file)
    return parts, len(children), has_weight, -_is_of_people(file), file.rows, is_named, len(columns)


def _is_of_people(file: DataFile) -> bool:
    concepts = (vocabulary.RELATION, vocabulary.SEX, vocabulary.AGE)
    return sum(any(map(concept.fits, file.columns.values())) for concept in concepts) > 1


def _has_weight_or_welfare(file: DataFile) -> bool:
    concepts = (vocabulary.WEIGHT, vocabulary.CONSUMPTION, vocabulary.INCOME)
    return any(c.fits(column) for c in concepts for column in file.columns.values())


def _is_named_for_households(file: DataFile) -> bool:
    return vocabulary.HOUSEHOLD_FILE.is_in(Path(file.name).stem)


def _as_roster(file: DataFile) -> LongFile | None:
    """The file's rows grouped by household, if they are its members."""
    ids = keys.identifying(file)
    if not ids or keys.count_keys(ids) >= keys.NEARLY_ALL * file.rows:
        return None
    values = keys.key_values(ids)
    households = values.drop_null().unique()
    members = LongFile(file, keys.positions_in(households, values), len(households))
    return members if rosters.is_roster(members) else None


def _one_member(members: LongFile) -> Test | None:
    """The test for one row of each household that loses the fewest households."""
    tests = filter(None, (rosters.head_test(members), rosters.first_member(members)))
    test = max(tests, key=lambda test: members.share_with_one(test.passes), default=None)
    if test is None:
        return None
    lost = np.count_nonzero(members.tally(test.passes) == 0)
    remark = f"CONFIRM: {lost:,} household(s) have no such row" if lost else test.remark
    return replace(test, remark=remark or "one row for each household")

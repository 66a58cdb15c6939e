"""Adds another file's columns to the households, dropping and doubling none."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from povspec.errors import Faults, PovspecError, located, some
from povspec.files.column import Column
from povspec.files.frame import Frame, Source
from povspec.files.ledger import Ledger, entry
from povspec.language.tree import Name, Tree, text
from povspec.tables.comparison import same_answers
from povspec.tables.evaluation import inputs_of
from povspec.tables.keys import Keys, compared, refuse_ambiguous_numbers
from povspec.tables.summaries import Summaries
from povspec.tables.table import Table
from povspec.tables.table_scope import TableScope

_MOST_WITHOUT_A_KEY = 0.05  # of a joined file's rows; fewer are counted as matching no household


@dataclass(frozen=True)
class JoinPlan:
    """A join whose keys and summaries have been checked against the columns of both files."""

    source: Source
    left: tuple[Tree, ...]  # the key among the households
    right: tuple[Tree, ...]  # the key in the other file
    summaries: Mapping[str, Tree]
    place: str  # in the spec
    summary_places: Mapping[str, str]

    @property
    def names(self) -> tuple[str, ...]:
        """The columns that it adds."""
        return tuple(self.summaries) or self.source.names.all


def joined(
    households: Table, join: JoinPlan, wanted: Sequence[str], strict: bool
) -> Iterator[Frame]:
    """The households' frames, with the join's summaries or else the wanted columns of its file."""
    database = households.database
    copied = {}
    if not join.summaries:
        names = join.source.names
        copied = {name: names.resolve(name) for name in wanted if name in names}
    needed = [*inputs_of([*join.right, *join.summaries.values()], {}), *copied.values()]
    other = TableScope(Table.read(database, join.source, needed), strict=strict)
    _refuse_unlike_codes(households, other.table, join)
    summaries = Summaries(join.summaries, join.summary_places, other)
    with located(join.place):
        left = Keys.of(TableScope(households, strict=False), join.left)
    right = summaries.members_with(join.right, join.place)
    skipped = summaries.skipped_members(right, join.source.file)
    with located(join.place):
        refuse_ambiguous_numbers(left, right)
        matches = _matches(left, right, summaries.aggregates)
        ledger = households.ledger + other.table.ledger + other.ledger
        ledger += _match_counts(matches, left, right, join.source.file) + skipped
        if not join.summaries:
            _refuse_repeats(right, right.fields)
    if join.summaries:
        added = summaries.columns(matches, right)
    else:
        added = _copied_columns(other.table.picked(matches, "first_row"), copied)
    for frame, columns in zip(households.frames(), added, strict=True):
        with located(join.place):
            yield Frame(_merged(frame, columns, join), frame.origin, ledger)
        ledger = Counter()
    database.drop(households.name, other.table.name, left.name, right.name, matches)


def _refuse_unlike_codes(households: Table, other: Table, join: JoinPlan) -> None:
    """Keys match by code, but R's factors and Stata's `encode` number each file's answers anew."""
    for left, right in zip(join.left, join.right, strict=True):
        if not (isinstance(left, Name) and isinstance(right, Name)):
            continue
        here, there = _codes_by_label(households, left.name), _codes_by_label(other, right.name)
        for label in here:
            if there.get(label, here[label]) != here[label]:
                raise PovspecError(
                    f'{join.place}: the key {left.name} has "{label}" as code {here[label]}, but '
                    f"{join.source.file} has it as code {there[label]}. Save the key as text in "
                    "both files, with as.character in R or decode in Stata"
                )


def _codes_by_label(table: Table, name: str) -> dict[str, str]:
    """The code of each label that has only one, and that is an answer."""
    header = table.columns[name].header
    times = Counter(header.labels.values())
    return {
        label: code
        for code, label in header.labels.items()
        if times[label] == 1 and code not in header.refusals
    }


def _matches(left: Keys, right: Keys, aggregates: Sequence[str]) -> str:
    """A table with a row for each household: its `members`, their `first_row`, and aggregates."""
    keys = compared(left, right)
    named = ", ".join(f"{key} AS j{i}" for i, key in enumerate(keys))
    shared = ", ".join(f"j{i}" for i in range(len(keys)))
    totals = ", ".join(["count(*) AS members", "min(rowid) AS first_row", *aggregates])
    database = left.database
    groups = database.create(
        f"SELECT {named}, {totals} FROM {right.name} WHERE {right.are_given} GROUP BY {shared}"
    )
    matches = database.create(
        f"SELECT * EXCLUDE ({shared}, position) "
        f"FROM (SELECT rowid AS position, {named} FROM {left.name}) "
        f"LEFT JOIN {groups} USING ({shared}) ORDER BY position"
    )
    database.drop(groups)
    return matches


def _match_counts(matches: str, left: Keys, right: Keys, file: str) -> Ledger:
    database = left.database
    (matched,) = database.row(f"SELECT count(members) FROM {matches}")
    if not matched:
        here, there = (some(side.examples("true")[:3]) for side in (left, right))
        raise PovspecError(
            f"no household matches a row of {file}: the key is {here} on one side "
            f"and {there} on the other"
        )
    keyless = f"SELECT rowid FROM {right.name} WHERE NOT ({right.are_given})"
    (without_key,) = database.row(f"SELECT count(*) FROM ({keyless})")
    if without_key > max(2, _MOST_WITHOUT_A_KEY * right.table.rows):
        key = text(right.trees[0])
        raise PovspecError(
            f"{right.table.cite(keyless)}: the key {some(map(text, right.trees))} is missing, so "
            "these rows belong to no household. If it is written only on each household's first "
            f"row, fill it down. To leave the rows out, give this join where: not missing({key})"
        )
    (used,) = database.row(
        f"SELECT sum(members) FROM (SELECT DISTINCT first_row, members FROM {matches})"
    )
    return Counter(
        {
            entry("joined_rows", file=file): right.table.rows,
            entry("unmatched_rows", file=file): right.table.rows - int(used),
            entry("unmatched_households", file=file): left.table.rows - matched,
        }
    )


def _refuse_repeats(keys: Keys, as_compared: Sequence[str]) -> None:
    repeated = keys.repeated(as_compared)
    if repeated:
        examples = keys.examples(f"rowid IN ({repeated})")
        raise PovspecError(
            f"{keys.table.cite(repeated)}: the key {some(map(text, keys.trees))} repeats "
            f"({some(examples)}), and one row each is expected. If this is a roster, summarise "
            "it under columns, or pick one row with where"
        )


def _copied_columns(picked: Table, copied: Mapping[str, str]) -> Iterator[dict[str, Column]]:
    for frame in picked.frames(copied.values()):
        yield {name: replace(frame.columns[spelled], name=name) for name, spelled in copied.items()}


def _merged(frame: Frame, added: Mapping[str, Column], join: JoinPlan) -> dict[str, Column]:
    """A column that two files share is ambiguous unless they agree."""
    columns = dict(frame.columns)
    faults = Faults()
    for name, column in added.items():
        if name not in columns:
            columns[name] = replace(column, origin=frame.origin) if join.summaries else column
            continue
        differs = same_answers(columns[name], column) == 0
        with faults.collect():
            if differs.any():
                raise PovspecError(
                    f"{name} is in {join.source.file} too, with other values "
                    f"({columns[name].origin.cite(differs)}). "
                    "Take what you need from that file under columns, with new names"
                )
    faults.stop()
    return columns

"""Drafts a join for each further file, and gathers the columns that the households then have."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from povspec.authoring.drafting import keys
from povspec.authoring.drafting.cells import rows_of
from povspec.authoring.drafting.households import household_file
from povspec.authoring.drafting.join_drafts import Households, JoinDraft, doubts_about, free_name
from povspec.authoring.drafting.long_joins import join_long_files
from povspec.authoring.drafting.reading import DataFile
from povspec.authoring.drafting.summaries import LongFile
from povspec.errors import PovspecError
from povspec.files.column import Column
from povspec.language.words import fold
from povspec.tables.comparison import same_answers

_TWIN = (
    "CONFIRM: it has nearly the columns of {}. List another round under waves; "
    "for parts of one table, give a pattern as the path"
)


def join_files(files: Sequence[DataFile]) -> Households:
    """Choose the household file and join the others to it: modules first, then long files."""
    chosen, main = household_file(files)
    key = [column.name for column in keys.identifying(main.file)]
    households = Households(main, dict(main.file.columns), main.file.names, list(key))
    others = [file for file in files if file is not chosen or main.roster]
    links = {file: keys.link(main.file, file) for file in others}
    linked = {file: link for file, link in links.items() if link is not None}
    for file in links.keys() - linked.keys():
        is_twin = _same_questions(file, [chosen])
        reason = _TWIN.format(chosen.name) if is_twin else f"no key links it to {chosen.name}"
        households.unused[file.path] = reason
    long_files = {}
    for file, link in sorted(linked.items(), key=lambda item: -(item[1].left_rows >= 0).mean()):
        twin = _same_questions(file, [chosen, *(join.file for join in households.joins)])
        if twin and file is not chosen:
            households.unused[file.path] = _TWIN.format(twin.name)
        elif not keys.repeats(link.right):
            _join_plainly(households, file, link)
        else:
            long_files[LongFile(file, link.left_rows, main.file.rows)] = link
    join_long_files(households, long_files)
    if households.joins and not key:
        households.key += max(households.joins, key=lambda join: len(join.key)).key
    return households


def _same_questions(file: DataFile, others: Iterable[DataFile]) -> DataFile | None:
    names = set(map(fold, file.names.all))
    for other in others:
        theirs = set(map(fold, other.names.all))
        if len(names & theirs) >= max(8, 0.7 * len(names | theirs)):
            return other
    return None


def _join_plainly(households: Households, file: DataFile, link: keys.Link) -> None:
    join = JoinDraft(file, link.names, doubts_about(link))
    added = []
    for name, column in file.columns.items():
        if name in link.names.values() and name in households.names:
            continue
        joined = rows_of(column, link.right_rows)
        if name not in households.names:
            added.append(joined)
        elif not _agrees(households, joined):
            join.rename[name] = free_name(name, households.names.plus(*file.names.all))
            added.append(replace(joined, name=join.rename[name]))
    if all(column.name in link.names.values() for column in added):
        households.unused[file.path] = "the households have all its columns already"
        return
    for column in added:
        households.add(column)
    households.key += [column.name for column in added if column.name in link.names.values()]
    households.joins.append(join)


def _agrees(households: Households, column: Column) -> bool:
    try:
        ours = households.columns.get(households.names.resolve(column.name))
        return ours is not None and not (same_answers(ours, column) == 0).any()
    except PovspecError:
        return False

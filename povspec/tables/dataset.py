"""A spec's `data` as one Source: its files, then its joins, then its `where`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from povspec.errors import Faults, PovspecError, located
from povspec.files.frame import Frame, FrameLoader, Source
from povspec.files.names import Names
from povspec.files.opening import FindReader, open_files
from povspec.language.document import Document
from povspec.language.expressions import SUMMARY_FUNCTIONS
from povspec.language.spec import File, Join
from povspec.language.tree import Tree
from povspec.language.words import fold
from povspec.language.yaml_text import Place
from povspec.tables.database import Database
from povspec.tables.evaluation import inputs_of
from povspec.tables.filtering import filtered
from povspec.tables.joins import JoinPlan, joined
from povspec.tables.recoding import Changes, recoded
from povspec.tables.renaming import under_names, with_date_order, with_new_names
from povspec.tables.summaries import check_summary
from povspec.tables.table import Table


def open_data(
    document: Document,
    find: FindReader,
    database: Database,
    given: Source | None = None,
    *,
    words: frozenset[str] = frozenset(),
    strict: bool = True,
) -> Source:
    """The spec's data as a source. Nothing is read until its parts are asked for.

    Args:
        document: The spec.
        find: Gives the reader for a file.
        database: Holds the tables of any join or `where`, which both see a whole table.
        given: Stands in for the main file.
        words: Likely column names, beyond the spec's.
        strict: Whether a text that matches no cell, but nearly does, is a fault.
    """
    opener = Opener(document, find, database, words | document.words(), strict)
    return opener.dataset(opener.main_file(given))


@dataclass(frozen=True)
class Opener:
    """`open_data` in two steps, for a caller that has work to do between them."""

    document: Document
    find: FindReader
    database: Database
    words: frozenset[str]
    strict: bool

    def main_file(self, given: Source | None = None) -> Source:
        """The spec's main file, or what stands in for it, after `rename`."""
        return self._file(self.document.spec.data, ("data",), given)

    def one_part(self, path: Path) -> Source:
        """One file of a main table that has several, opened in the same way but by itself."""
        options = self.document.spec.data.model_copy(update={"path": str(path.absolute())})
        return self._file(options, ("data",))

    def dataset(self, main_file: Source) -> Source:
        """The main file after the spec's `recode`, joins and `where`."""
        return self._prepared(main_file, self.document.spec.data, ("data",))

    def _file(self, options: File, place: Place, given: Source | None = None) -> Source:
        with located(self.document.where(*place)):
            folded = frozenset(map(fold, self.words))
            source = given or open_files(options, self.document.folder, folded, self.find)
        with located(self.document.where(*place, "rename")):
            return with_new_names(source, options.rename, self.strict)

    def _prepared(self, source: Source, options: File, place: Place) -> Source:
        source = _respelled(source, self.words)
        if options.dates:
            source = with_date_order(source, options.dates)
        # The file's own columns are recoded before any key reads them, and joined ones after.
        recode = dict(options.recode)
        own = {name: recode.pop(name) for name in options.recode if name in source.names}
        source = self._recoded(source, own, place)
        faults = Faults()
        household_key: tuple[Tree, ...] = ()
        for position, join in enumerate(options.join):
            with faults.collect():
                plan = self._plan(source, join, (*place, "join", position))
                source = self._joined(source, plan)
                if join.path == options.path:  # a roster that is joined to itself
                    household_key = plan.left
        faults.stop()
        source = self._recoded(source, recode, place)
        if options.where is None:
            return source
        where = self.document.where(*place, "where")
        with located(where):
            test = source.names.expression(options.where)

        def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
            needed = [*wanted, *inputs_of([test, *household_key], {})]
            table = Table.read(self.database, source, needed)
            return _as_parts(filtered(table, test, source.file, where, household_key, self.strict))

        return replace(source, parts=parts, rows=None)

    def _recoded(self, source: Source, recode: Mapping[str, Changes], place: Place) -> Source:
        where = self.document.where(*place, "recode")
        return recoded(source, recode, self.database, where, self.strict) if recode else source

    def _plan(self, source: Source, join: Join, place: Place) -> JoinPlan:
        other = self._prepared(self._file(join, place), join, place)
        faults = Faults()
        left, right, summaries = [], [], {}
        places = {name: self.document.where(*place, "columns", name) for name in join.columns}
        for left_key, right_key in join.key.items():
            with faults.collect(f"{self.document.where(*place, 'key')}: in {source.file}"):
                left.append(source.names.expression(left_key))
            with faults.collect(f"{self.document.where(*place, 'key')}: in {other.file}"):
                right.append(other.names.expression(right_key))
        for name, summary in join.columns.items():
            with faults.collect(places[name]):
                if name in source.names:
                    raise PovspecError(f"{source.file} has a column {name}. Pick another name")
                summaries[name] = other.names.expression(summary, SUMMARY_FUNCTIONS)
                check_summary(summaries[name])
        faults.stop()
        return JoinPlan(
            source=other,
            left=tuple(left),
            right=tuple(right),
            summaries=summaries,
            place=self.document.where(*place),
            summary_places=places,
        )

    def _joined(self, source: Source, join: JoinPlan) -> Source:
        def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
            needed = [name for name in wanted if name in source.names]
            households = Table.read(self.database, source, needed + inputs_of(join.left, {}))
            return _as_parts(joined(households, join, wanted, self.strict))

        added = [name for name in join.names if name not in source.names]
        return replace(
            source,
            names=Names([*source.names.all, *added], source.file),
            parts=parts,
            paths=(*source.paths, *join.source.paths),
            notes=(*source.notes, *join.source.notes),
        )


def _as_parts(frames: Iterable[Frame]) -> Iterator[FrameLoader]:
    return (partial(replace, frame) for frame in frames)


def _respelled(source: Source, words: frozenset[str]) -> Source:
    """Results use the spec's spelling of a name, whatever letter case the file has."""
    spellings = {fold(word): word for word in sorted(words)}
    times = Counter(map(fold, source.names.all))
    file_names = {
        spellings[fold(name)]: name
        for name in source.names.all
        if name not in words and fold(name) in spellings and times[fold(name)] == 1
    }
    return replace(under_names(source, file_names), file_names=file_names)

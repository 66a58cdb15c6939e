"""A table of cells that DuckDB holds. It comes back as one frame, or for a census as many."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pyarrow as pa

from povspec import limits
from povspec.arrays import Ints
from povspec.files.column import Column
from povspec.files.frame import Frame, Source
from povspec.files.ledger import Ledger
from povspec.files.origin import Origin
from povspec.tables import database as db
from povspec.tables.profiles import profile_of
from povspec.tables.small_cells import SmallCells
from povspec.tables.storing import Store, StoredColumn, read_parts
from povspec.workers import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Table:
    """Columns of cells in DuckDB, whose rows keep the order in which they were read."""

    database: db.Database
    name: str  # in the database
    rows: int
    columns: Mapping[str, StoredColumn]
    files: tuple[str, ...]
    ledger: Ledger
    _small_cells: Mapping[str, SmallCells]
    _profiles: dict[str, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, database: db.Database, frames: Iterable[Frame]) -> "Table":
        """Store these frames, one below another."""
        store = Store(database, frames)
        return cls(
            database=database,
            name=store.name,
            rows=store.rows,
            columns=store.columns,
            files=tuple(store.files),
            ledger=store.ledger,
            _small_cells=dict(store.small_cells),
        )

    @classmethod
    def read(
        cls,
        database: db.Database,
        source: Source,
        wanted: Sequence[str],
        progress: Progress = no_progress,
    ) -> "Table":
        """Read and store the wanted columns of a source, each once."""
        return cls.of(database, read_parts(source, list(dict.fromkeys(wanted)), progress))

    @property
    def is_census(self) -> bool:
        """Whether it is too long to come back as one frame."""
        return self.rows > limits.SURVEY_ROWS

    @property
    def spans(self) -> list[slice]:
        """The rows of each of its frames."""
        return db.frame_spans(self.rows)

    def frames(self, names: Iterable[str] | None = None) -> Iterator[Frame]:
        """Those columns, or all. A census's carry profiles, so each is typed as a whole."""
        names = list(self.columns if names is None else names)
        return (self._with_profiles(self.frame(names, span)) for span in self.spans)

    def _with_profiles(self, frame: Frame) -> Frame:
        """The frame, with a profile for each of a census's columns that has text or labels."""
        if not self.is_census:
            return frame
        columns = dict(frame.columns)
        for name, column in frame.columns.items():
            if self.columns[name].kind == pa.string() or column.labels:
                columns[name] = replace(column, profile=self.profile(name))
        return replace(frame, columns=columns)

    def frame(self, names: Iterable[str] | None = None, span: slice | None = None) -> Frame:
        """Those columns and rows in memory; by default, all."""
        wanted = {name: self.columns[name] for name in (self.columns if names is None else names)}
        places = {"place", *(stored.place for stored in wanted.values())}
        fields = [*places, *(stored.key for stored in wanted.values())]
        fetched = self.database.rows(self.name, ", ".join(fields), span or slice(0, self.rows))
        origins = {place: self._origin(fetched[place]) for place in places}
        columns = {
            name: stored.with_cells(fetched[stored.key].combine_chunks(), origins[stored.place])
            for name, stored in wanted.items()
        }
        return Frame(columns, origins["place"])

    def _origin(self, places: pa.ChunkedArray) -> Origin:
        return Origin(self.files, places.fill_null(0).to_numpy())

    def profile(self, name: str) -> Column:
        """The column's distinct cells, with how many rows hold each."""
        if name not in self._profiles:
            stored = self.columns[name]
            self._profiles[name] = profile_of(
                replace(
                    stored.with_cells(batch["cell"].combine_chunks(), self._origin(batch["place"])),
                    frequencies=batch["rows"].to_numpy(),
                )
                for batch in self._distinct_cells(name)
            )
        return self._profiles[name]

    def _distinct_cells(self, name: str) -> Iterable[pa.Table]:
        """A column's distinct cells, with the count and the first place of each."""
        stored = self.columns[name]
        if stored.kind == pa.int8() and name in self._small_cells:
            return [self._small_cells[name].table()]
        return self.database.batches(
            f"SELECT {stored.key} AS cell, count(*) AS rows, min({stored.place}) AS place "
            f"FROM {self.name} GROUP BY cell ORDER BY place"
        )

    def picked(self, picks: str, field: str) -> "Table":
        """A new table of chosen rows, one for each row of the table named `picks`.

        Its `field` holds the number of the chosen row, or null for a row of blanks.
        """
        name = self.database.create(
            f"SELECT cells.* FROM {picks} AS picks LEFT JOIN {self.name} AS cells "
            f"ON cells.rowid = picks.{field} ORDER BY picks.rowid"
        )
        (rows,) = self.database.row(f"SELECT count(*) FROM {name}")
        return replace(self, name=name, rows=rows, _small_cells={}, _profiles={})

    def take(self, rows: Ints) -> Frame:
        """These rows in memory, in this order."""
        picks = self.database.new_name()
        self.database.append(picks, {"row": rows})
        return self._with_profiles(self.picked(picks, "row").frame())

    def cite(self, query: str) -> str:
        """As `Origin.cite`, for the rows whose numbers the query gives."""
        flagged = f"FROM {self.name} WHERE rowid IN ({query})"
        (rows,) = self.database.row(f"SELECT count(*) {flagged}")
        first = self.database.fetch(f"SELECT place {flagged} ORDER BY rowid LIMIT 3")
        return self._origin(first["place"]).cite_first(rows)


def read_whole(source: Source, wanted: Sequence[str]) -> Frame:
    """The wanted columns of a source, as one frame in memory."""
    with db.private_database() as database:
        table = Table.read(database, source, wanted)
        return replace(table.frame(), ledger=table.ledger)

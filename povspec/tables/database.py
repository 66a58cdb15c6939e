"""An embedded DuckDB, which spills to a private folder when its tables outgrow its memory.

No user's name or text is ever part of a query. Tables and columns have names of our own, and cells
arrive as Arrow arrays.
"""

import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from povspec import limits
from povspec.output.drafts import draft_folder
from povspec.tables.room import needing_room
from povspec.tables.shelf import Shelf

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BATCH_ROWS = 250_000  # fetched or stored at once
MEMORY_LIMIT = "300MB"


class Database:
    """A connection to DuckDB. It opens on first use, so streaming a file never pays for it."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._numbers = count(1)
        self._lock = threading.Lock()  # a connection runs one query at a time

    @cached_property
    def _connection(self) -> "DuckDBPyConnection":
        import duckdb

        with needing_room():
            spill = self._stack.enter_context(draft_folder(Path(tempfile.gettempdir())))
            spill.chmod(0o700)
        settings: dict[str, Any] = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(spill),
            "threads": 1,  # so that a sum adds in one order, and repeats to the last digit
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        connection = self._stack.enter_context(duckdb.connect(config=settings))
        connection.execute("SET enable_external_access = false; SET enable_progress_bar = false")
        return connection

    def start(self) -> None:
        """Open the connection now, in the calling thread."""
        self._connection  # noqa: B018 (opens it)

    def new_shelf(self) -> Shelf:
        """A place on disk for what is worked out from its tables, removed along with them."""
        return Shelf(self._stack)

    def new_name(self) -> str:
        """A name for a table that does not exist yet."""
        return f"t{next(self._numbers)}"

    def execute(self, statement: str) -> None:
        """Run SQL that returns no rows."""
        with self._lock, needing_room():
            self._connection.execute(statement)

    def fetch(self, query: str) -> pa.Table:
        """All the rows of a query, in memory."""
        with self._lock, needing_room():
            return self._connection.sql(query).to_arrow_table()

    def row(self, query: str) -> tuple[Any, ...]:
        """The one row that the query gives."""
        return tuple(column[0].as_py() for column in self.fetch(query).columns)

    def create(self, query: str) -> str:
        """The name of a new table that holds the query's rows, in their order."""
        name = self.new_name()
        self.execute(f"CREATE TABLE {name} AS {query}")
        return name

    def append(self, name: str, columns: Mapping[str, Any]) -> None:
        """Add rows to a table, which is made if it is new. NaN stays NaN."""
        with self._lock, needing_room():
            self._connection.register("new_rows", pa.table(dict(columns)))
            self._connection.execute(
                f"CREATE TABLE IF NOT EXISTS {name} AS FROM new_rows LIMIT 0;"
                f"INSERT INTO {name} FROM new_rows"
            )
            self._connection.unregister("new_rows")

    def rows(self, name: str, columns: str, span: slice) -> pa.Table:
        """These columns of a table's consecutive rows."""
        return self.fetch(
            f"SELECT {columns} FROM {name} WHERE rowid >= {span.start} AND rowid < {span.stop}"
        )

    def batches(self, query: str, rows: int | None = None) -> Iterator[pa.Table]:
        """The query's rows, a batch at a time. Other queries may run in between."""
        name = self.create(query)
        for span in spans(self.row(f"SELECT count(*) FROM {name}")[0], rows or BATCH_ROWS):
            yield self.rows(name, "*", span)
        self.drop(name)

    def drop(self, *names: str) -> None:
        """Remove these tables."""
        self.execute("".join(f"DROP TABLE {name};" for name in names))


def spans(rows: int, step: int) -> list[slice]:
    """Consecutive rows, so many at a time. No rows at all make one empty span."""
    return [slice(start, min(start + step, rows)) for start in range(0, max(rows, 1), step)]


def frame_spans(rows: int) -> list[slice]:
    """The rows of each frame of a table: all at once for a survey, and in batches for a census."""
    return spans(rows, BATCH_ROWS if rows > limits.SURVEY_ROWS else limits.SURVEY_ROWS)


@contextmanager
def private_database() -> Iterator[Database]:
    """A database whose tables and folder are removed when the block ends."""
    with ExitStack() as stack:
        yield Database(stack)

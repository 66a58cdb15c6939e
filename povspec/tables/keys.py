"""Ids, strata, clusters and join keys, held in DuckDB as the texts that are compared.

Keys that differ within a file are never equal. Between two files, a difference of spelling, such
as 007 for 7, is ignored as long as neither file tells its own keys apart in that way.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from povspec.arrays import Ints
from povspec.errors import PovspecError, located
from povspec.files.column import Column
from povspec.files.numerals import matching
from povspec.language.tree import Tree, text
from povspec.tables.database import Database
from povspec.tables.evaluation import Scope
from povspec.tables.identifiers import blank_entries, entry_identifiers, spelled
from povspec.tables.table import Table
from povspec.tables.table_scope import TableScope


@dataclass(frozen=True)
class Keys:
    """A table of keys `k0`, `k1` and so on, with a row for each of `table`'s. A blank is null.

    Beside `k0`, `k0_number` is the plain spelling of a number that is written like 7.0 or 1 000.
    """

    table: Table
    name: str  # in the database
    trees: tuple[Tree, ...]
    numeric: frozenset[str]  # the fields that the file stores as numbers

    @classmethod
    def of(
        cls,
        table_scope: TableScope,
        trees: Sequence[Tree],
        beside: Callable[[Scope], Mapping[str, Any]] = lambda _: {},
        inputs: Sequence[Tree] = (),
        place: str = "",
    ) -> "Keys":
        """Evaluate the keys on every row, and store them.

        Args:
            table_scope: The rows.
            trees: An expression for each key.
            beside: Gives further fields to store for each row.
            inputs: The expressions whose columns `beside` reads.
            place: Where in the spec a fault in the keys is reported.
        """
        database = table_scope.database
        name = database.new_name()
        numeric = set()
        for scope in table_scope.scopes(*trees, *inputs):
            keys: dict[str, pa.Array] = {}
            for i, tree in enumerate(trees):
                with located(place):
                    column = scope.evaluate(tree)
                    keys |= _fields_of(column, f"k{i}")
                if not column.is_text:
                    numeric.add(f"k{i}")
            database.append(name, {**keys, **beside(scope)})
        return cls(table_scope.table, name, tuple(trees), frozenset(numeric))

    @property
    def database(self) -> Database:
        """The database that holds the keys and their table."""
        return self.table.database

    @property
    def fields(self) -> list[str]:
        """The keys' names in SQL."""
        return [f"k{i}" for i in range(len(self.trees))]

    @property
    def are_given(self) -> str:
        """In SQL, whether a row has all its keys."""
        return " AND ".join(f"{field} IS NOT NULL" for field in self.fields)

    def ranks(self) -> Ints:
        """Each row's rank from 0 among the distinct keys, with 2 before 10."""
        order = ", ".join(f"TRY_CAST({key} AS DOUBLE), {key}" for key in compared(self))
        query = f"SELECT dense_rank() OVER (ORDER BY {order}) - 1 FROM {self.name} ORDER BY rowid"
        return self.database.fetch(query).columns[0].to_numpy()

    @cached_property
    def hash(self) -> str:
        """In SQL, a 64-bit hash of a row's keys.

        DuckDB hashes text 8 bytes at a time, and differences at the ends of two blocks often
        cancel. So a long key is hashed again, shifted by half a block.
        """
        keys = compared(self)
        plain = ", ".join(keys)
        shifted = ", ".join(f"'....' || {key}" for key in keys)
        is_long = " OR ".join(f"strlen({field}) > 12" for field in self.fields)
        return f"CASE WHEN {is_long} THEN hash({plain}, {shifted}) ELSE hash({plain}) END"

    def hashes(self, span: slice) -> NDArray[np.uint64]:
        """The `hash` of each of these rows."""
        return self.database.rows(self.name, self.hash, span).columns[0].to_numpy()

    def refuse_blanks(self) -> None:
        """Raise a fault that cites the rows on which a key is missing."""
        for field, tree in zip(self.fields, self.trees, strict=True):
            blank = f"SELECT rowid FROM {self.name} WHERE {field} IS NULL"
            if self.database.fetch(f"{blank} LIMIT 1").num_rows:
                raise PovspecError(f"{self.table.cite(blank)}: {text(tree)} is missing")

    def examples(self, condition: str) -> list[str]:
        """The distinct keys of the first rows that meet a condition in SQL."""
        rows = self.database.fetch(
            f"SELECT concat_ws(' ', {', '.join(self.fields)}) FROM {self.name} "
            f"WHERE {self.are_given} AND {condition} ORDER BY rowid LIMIT 1000"
        )
        return list(dict.fromkeys(rows.columns[0].to_pylist()))

    def repeated(self, compared: Sequence[str]) -> str | None:
        """A query for the rows whose keys, as `compared`, recur; None if no keys do."""
        keys = ", ".join(compared)
        repeats = (
            f"SELECT {keys} FROM {self.name} WHERE {self.are_given} "
            "GROUP BY ALL HAVING count(*) > 1"
        )
        if not self.database.fetch(f"{repeats} LIMIT 1").num_rows:
            return None
        return f"SELECT rowid FROM {self.name} WHERE ({keys}) IN ({repeats})"


def _fields_of(column: Column, field: str) -> dict[str, pa.Array]:
    """Each row's key, and the plain spelling of its number where that differs."""
    texts = entry_identifiers(column)
    numbers = pa.nulls(len(texts), pa.string())
    if column.is_text and not pc.all(pc.ascii_is_decimal(texts[:-1])).as_py():
        values = column.entries.values
        # 12e3 is a code, though R's 1e+05 is a number. A double keeps 15 digits.
        is_code = matching(texts, r"^[0-9]+$|[eE][0-9]|([0-9][^0-9]*){15}[1-9]")
        numbers = spelled(pa.array(np.where(is_code | (np.abs(values) >= 2**53), np.nan, values)))
    rows = pa.array(column.entries.index, mask=blank_entries(column)[column.entries.index])
    return {field: texts.take(rows), f"{field}_number": numbers.take(rows)}


# In SQL, each way of ignoring a difference of spelling: a test for the keys in `field` that it
# could change, and what it makes of `key`.
_AS_NUMBER = "{field}_number IS NOT NULL", "coalesce({field}_number, {key})"
_WITHOUT_ZEROS = "{field} LIKE '0_%'", r"regexp_replace({key}, '^0+([0-9]+)$', '\1')"
_WITH_POINT = "contains({field}, ',')", r"regexp_replace({key}, '^([0-9]+),([0-9]+)$', '\1.\2')"
_IN_LOWER_CASE = "{field} <> lower({field})", "lower({key})"


def compared(*sides: Keys) -> list[str]:
    """In SQL, what is compared of each key, within or between these tables.

    It ignores every difference of spelling that it can without making two keys of a table equal.
    """
    keys = sides[0].fields
    for position, field in enumerate(sides[0].fields):
        for respelling in (_AS_NUMBER, _WITHOUT_ZEROS, _WITH_POINT, _IN_LOWER_CASE):
            applies, key = (sql.format(field=field, key=keys[position]) for sql in respelling)
            respelled = [*keys[:position], key, *keys[position + 1 :]]
            changed = [side for side in sides if _has_row(side, applies)]
            if changed and not any(_merged(side, respelled) for side in changed):
                keys = respelled
    return keys


def _has_row(keys: Keys, condition: str) -> bool:
    query = f"SELECT 1 FROM {keys.name} WHERE {condition} LIMIT 1"
    return bool(keys.database.fetch(query).num_rows)


def _merged(keys: Keys, respelled: Sequence[str], among: str = "true") -> list[str]:
    """Two keys that would be equal if respelled, among the rows that meet a condition; or none."""
    written = f"concat_ws(' ', {', '.join(keys.fields)})"
    pairs = keys.database.fetch(
        f"SELECT min({written}) AS one, max({written}) AS other FROM {keys.name} "
        f"WHERE {keys.are_given} AND {among} GROUP BY {', '.join(respelled)} "
        "HAVING one <> other ORDER BY one LIMIT 1"
    )
    return [key for column in pairs.columns for key in column.to_pylist()]


def refuse_ambiguous_numbers(left: Keys, right: Keys) -> None:
    """Raise a fault if one table has as a number a key that the other has as both 1.1 and 1.10."""
    for numbers, texts in ((left, right), (right, left)):
        fields = numbers.numeric - texts.numeric
        tests = [sql.format(field=f) for f in fields for sql, _ in (_AS_NUMBER, _WITHOUT_ZEROS)]
        if not fields or not _has_row(texts, " OR ".join(tests)):
            continue
        keys = compared(numbers, texts)
        for position, field in enumerate(texts.fields):
            if field in fields:
                for _, sql in (_AS_NUMBER, _WITHOUT_ZEROS):
                    keys[position] = sql.format(field=field, key=keys[position])
        listed = ", ".join(keys)
        pair = _merged(texts, keys, among=f"({listed}) IN (SELECT {listed} FROM {numbers.name})")
        if pair:
            raise PovspecError(
                f"{texts.table.files[0]} has the keys {pair[0]} and {pair[1]}, but "
                f"{numbers.table.files[0]} stores its key as a number, which could be either. "
                "Store that key as text; or, if the two mean the same, spell them alike"
            )

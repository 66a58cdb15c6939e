"""Ids, strata, clusters and join keys, held in DuckDB as the texts that are compared.

Keys ignore letter case. They ignore leading zeros too, unless some column tells "01" from "1".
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
from povspec.tables.table import Table
from povspec.tables.table_scope import TableScope


@dataclass(frozen=True)
class Keys:
    """A table of keys `k0`, `k1` and so on, with a row for each of `table`'s. A blank is null."""

    table: Table
    name: str  # in the database
    trees: tuple[Tree, ...]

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
        for scope in table_scope.scopes(*trees, *inputs):
            with located(place):
                keys = {f"k{i}": key_texts(scope.evaluate(tree)) for i, tree in enumerate(trees)}
            database.append(name, {**keys, **beside(scope)})
        return cls(table_scope.table, name, tuple(trees))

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


def compared(*sides: Keys) -> list[str]:
    """In SQL, what is compared of each key, within or between these tables."""
    expressions = []
    for field in sides[0].fields:
        bare = f"regexp_replace({field}, '^0+([0-9]+)$', '\\1')"
        padded = [side for side in sides if _has_leading_zeros(side, field)]
        zeros_matter = any(_merges_keys(side, field, bare) for side in padded)
        expressions.append(bare if padded and not zeros_matter else field)
    return expressions


def _has_leading_zeros(keys: Keys, field: str) -> bool:
    query = f"SELECT 1 FROM {keys.name} WHERE {field} LIKE '0_%' LIMIT 1"
    return bool(keys.database.fetch(query).num_rows)


def _merges_keys(keys: Keys, field: str, bare: str) -> bool:
    query = f"SELECT count(DISTINCT {bare}) < count(DISTINCT {field}) FROM {keys.name}"
    return bool(keys.database.row(query)[0])


def key_texts(column: Column) -> pa.Array:
    """Each row's key; null for a blank."""
    return folded_entries(column).take(pa.array(column.entries.index, mask=column.is_blank()))


def folded_entries(column: Column) -> pa.Array:
    """Each entry as a key: a whole number as its digits, with any leading zeros; text folded."""
    entries = column.entries
    texts = entries.cells.cast(pa.string())
    is_whole = (np.abs(entries.values) < 2**53) & (entries.values == np.floor(entries.values))
    if not pa.types.is_integer(entries.cells.type):
        is_whole &= ~pc.ascii_is_decimal(texts).fill_null(False).to_numpy(zero_copy_only=False)
        if column.is_text and is_whole.any():  # 12e3 is a code, though R's 1e+05 is a number
            is_whole &= ~matching(texts, r"[eE][0-9]")
        if is_whole.any():  # such as 7.0 or 1 000
            digits = pa.array(np.where(is_whole, entries.values, 0).astype(np.int64))
            texts = pc.if_else(is_whole, digits.cast(pa.string()), texts)
        if not pc.all(pc.ascii_is_decimal(texts[:-1])).as_py():
            texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFC"))
            texts = pc.replace_substring_regex(texts, r"^(\d+),(\d+)$", r"\1.\2")
    return texts

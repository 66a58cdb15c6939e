"""Finds the columns that identify a household, and the key that links two files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Ints
from povspec.authoring.drafting import vocabulary
from povspec.authoring.drafting.cells import distinct
from povspec.authoring.drafting.reading import DataFile
from povspec.files.column import Column
from povspec.language.words import fold
from povspec.tables.identifiers import composed, spelled

NEARLY_ALL = 0.95  # real files have a few blank or repeated keys
_PLACES = (
    vocabulary.CLUSTER, vocabulary.DISTRICT, vocabulary.REGION, vocabulary.STRATA, vocabulary.URBAN,
)  # fmt: skip
_MOST_CANDIDATES = 8


@dataclass(frozen=True, eq=False)
class Link:
    """A key of two files, with its values on each row of the left one and of the right one."""

    names: dict[str, str]  # on the left, then on the right
    left: pa.Array
    right: pa.Array

    @cached_property
    def left_rows(self) -> Ints:
        """For each row on the right, the first row on the left with its key, or -1."""
        return positions_in(self.left, self.right)

    @cached_property
    def right_rows(self) -> Ints:
        """For each row on the left, the first row on the right with its key, or -1."""
        return positions_in(self.right, self.left)

    @property
    def is_named_alike(self) -> bool:
        """Whether both files call the key's columns the same."""
        return all(fold(left) == fold(right) for left, right in self.names.items())


def key_values(columns: Sequence[Column]) -> pa.Array:
    """Each row's key as one text, without leading zeros; null if any part is blank."""
    return pc.binary_join_element_wise(*map(_loose_keys, columns), "\x1f")


def _loose_keys(column: Column) -> pa.Array:
    """Enough to guess a join by: A is a, and 007 and 7.0 are 7. The join itself is stricter."""
    texts = pc.utf8_lower(composed(spelled(column.entries.cells)))
    bare = pc.replace_substring_regex(texts, r"^0*([0-9]+)([.,]0{1,2})?$", r"\1")
    return bare.take(pa.array(column.entries.index, mask=column.is_blank()))


def positions_in(keys: pa.Array, wanted: pa.Array) -> Ints:
    """The first position among `keys` of each wanted key, or -1."""
    positions = pc.index_in(wanted, value_set=keys, skip_nulls=True)
    return positions.fill_null(-1).to_numpy().astype(np.intp)


def repeats(keys: pa.Array) -> int:
    """The number of rows whose key an earlier row has."""
    return int(len(keys) - keys.null_count - pc.count_distinct(keys).as_py())


def count_keys(columns: Sequence[Column]) -> int:
    """The number of different combinations of answers."""
    combined = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        entries = column.entries
        _, combined = np.unique(combined * len(entries.values) + entries.index, return_inverse=True)
    return int(combined.max()) + 1


def household_ids(file: DataFile) -> list[Column]:
    """The columns named as a household's id. A bare `id` or `KEY` is one only for want of those."""
    for concept in (vocabulary.HOUSEHOLD_ID, vocabulary.PARENT_ID, vocabulary.RECORD_ID):
        ids = [c for c in file.columns.values() if concept.fits(c) and _could_be_id(c)]
        if ids:
            return ids
    return []


def identifying(file: DataFile) -> list[Column]:
    """The fewest columns that tell the file's households apart, if any is named as their id."""
    ids = household_ids(file)
    if not ids:
        return []
    places = [c for c in file.columns.values() if is_place(c) and _could_be_key(c)]
    candidates = list(dict.fromkeys([*ids, *places]))[:_MOST_CANDIDATES]
    fewest = _fewest(candidates, count_keys(candidates))
    return [column for column in file.columns.values() if column in fewest]


def link(left: DataFile, right: DataFile) -> Link | None:
    """The likeliest key: one that tells the rows of either file apart, and matches the other's."""
    for pairs in _candidate_keys(left, right):
        pairs.sort(key=lambda pair: left.names.all.index(pair[0].name))
        ours, theirs = zip(*pairs, strict=True)
        names = {one.name: other.name for one, other in pairs}
        found = Link(names, key_values(ours), key_values(theirs))
        if max((found.left_rows >= 0).mean(), (found.right_rows >= 0).mean()) >= 0.5:
            return found
    return None


def _candidate_keys(left: DataFile, right: DataFile) -> Iterator[list[tuple[Column, Column]]]:
    theirs = {fold(name): column for name, column in right.columns.items()}
    shared = {
        column: theirs[fold(name)]
        for name, column in left.columns.items()
        if fold(name) in theirs and _could_be_key(column) and _could_be_key(theirs[fold(name)])
    }
    left_ids, right_ids = household_ids(left), household_ids(right)
    # A roster's own `id` or `KEY` numbers its members, and may match households by accident.
    shared = {
        ours: other
        for ours, other in shared.items()
        if not vocabulary.RECORD_ID.fits(other) or (other in right_ids and ours in left_ids)
    }
    named = [column for column in shared if column in left_ids]
    named += [column for column in shared if is_place(column) and column not in named]
    others = sorted((column for column in shared if column not in named), key=distinct)[::-1]

    def telling_apart(candidates: Sequence[Column]) -> Iterator[list[tuple[Column, Column]]]:
        key = _unique_key(candidates[:_MOST_CANDIDATES], left.rows)
        if key:
            yield [(column, shared[column]) for column in key]

    yield from telling_apart(named)
    for ours, other in product(left_ids, right_ids):
        if ours not in shared and distinct(ours) >= NEARLY_ALL * left.rows:
            yield [(ours, other)]
    if not left_ids or any(column in left_ids for column in named):
        yield from telling_apart([*named, *others])
    # The right file may have a row for each dwelling, cluster or region.
    key = _unique_key([shared[column] for column in named[:_MOST_CANDIDATES]], right.rows)
    if key:
        yield [(ours, other) for ours, other in shared.items() if other in key]


def _unique_key(candidates: Sequence[Column], rows: int) -> list[Column]:
    most = count_keys(candidates) if candidates else 0
    return _fewest(candidates, most) if most >= NEARLY_ALL * rows else []


def _fewest(candidates: Sequence[Column], keys: int) -> list[Column]:
    """The first of the smallest sets of columns that have this many combinations of answers."""
    for size in range(1, len(candidates)):
        for columns in combinations(candidates, size):
            possible = prod(distinct(column) + 1 for column in columns)
            if possible >= keys and count_keys(columns) == keys:
                return list(columns)
    return list(candidates)


def is_place(column: Column) -> bool:
    """Whether the column is named as a region, a stratum, a cluster or the like."""
    return any(concept.fits(column) for concept in _PLACES)


def _could_be_id(column: Column) -> bool:
    """A column called `vivienda` may instead give the type of dwelling, in a few words."""
    is_worded = bool(column.labels) or (not column.mostly_numbers and distinct(column) <= 12)
    return _could_be_key(column) and not (is_worded and distinct(column) < len(column) / 20)


def _could_be_key(column: Column) -> bool:
    """It is nearly always given, and is no amount or weight."""
    if vocabulary.WEIGHT.fits(column) or column.is_blank().mean() > 1 - NEARLY_ALL:
        return False
    values = column.entries.values
    is_whole = bool((values[np.isfinite(values)] % 1 == 0).all())
    return is_whole or vocabulary.HOUSEHOLD_ID.fits(column) or is_place(column)

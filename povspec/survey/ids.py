"""Household ids as keys to sort by. One that is missing or repeats is a fault."""

from functools import partial

import numpy as np
import pyarrow as pa

from povspec.arrays import Flags, Ints
from povspec.disk.array import lookup
from povspec.disk.sorting import tallied
from povspec.errors import PovspecError
from povspec.language.tree import Tree, text
from povspec.tables import keys
from povspec.tables.evaluation import Scope
from povspec.tables.whole import Whole


def unique_ids(whole: Whole, tree: Tree) -> Ints:
    """As in `keys.identities`, leading zeros count only where they tell two ids apart."""
    ids, blank, worded = whole.gather(partial(_as_numbers, tree))
    if blank.any():
        raise PovspecError(f"{whole.origin.cite(blank)}: {text(tree)} is missing")
    if worded.any():
        ids = whole.gather(partial(_hashed, tree, exact=False))
    if len(tallied(ids)[0]) < len(ids):
        ids = whole.gather(partial(_hashed, tree, exact=True))
        different, times = tallied(ids)
        if len(different) < len(ids):
            raise _repeats(whole, tree, lookup(times, np.searchsorted(different, ids)) > 1)
    return ids


def _as_numbers(tree: Tree, scope: Scope) -> tuple[Ints, Flags, Flags]:
    column = scope.evaluate(tree)
    values = column.entries.values[column.entries.index]
    return values, column.is_blank(), ~(np.abs(values) < 2**53)


def _hashed(tree: Tree, scope: Scope, exact: bool) -> Ints:
    """In 128 bits, which no two ids share by chance, however long they are."""
    from pandas.util import hash_array

    column = scope.evaluate(tree)
    texts = keys.spelled(column, exact).to_numpy(zero_copy_only=False)
    halves = [hash_array(texts, hash_key=salt * 16, categorize=False) for salt in "ab"]
    return np.column_stack(halves).astype(">u8").view("S16")[column.entries.index, 0]


def _repeats(whole: Whole, tree: Tree, repeated: Flags) -> PovspecError:
    rows, scope = next(pair for pair in whole.scopes() if repeated[pair[0]].any())
    texts = scope.evaluate(tree).texts().filter(pa.array(np.asarray(repeated[rows])))
    return PovspecError(
        f"{whole.origin.cite(repeated)}: the id {text(tree)} repeats "
        f"({texts[0].as_py()}). "
        "The data needs one row a household; summarise a roster under join"
    )

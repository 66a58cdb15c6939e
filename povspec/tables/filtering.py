"""`where`: the rows of a whole table that pass a test, with a count of those that do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from povspec.errors import located
from povspec.files.frame import Frame
from povspec.files.ledger import Ledger, entry
from povspec.language.tree import Name, Tree, text
from povspec.tables.keys import Keys
from povspec.tables.table import Table
from povspec.tables.table_scope import TableScope


def filtered(
    table: Table, test: Tree, file: str, place: str, household_key: Sequence[Tree], strict: bool
) -> Iterator[Frame]:
    """The frames of the rows that pass.

    Args:
        table: The rows to choose from.
        test: What a row must pass. One for which it is missing is left out.
        file: The table's name in the ledger.
        place: Where the spec has the test.
        household_key: The household's key, if the table is a roster that is joined to itself.
        strict: As for a `Scope`.
    """
    table_scope = TableScope(table, strict=strict)
    ledger = Counter(table.ledger)
    with located(place):
        if household_key:
            ledger += _lost_households(table_scope, test, household_key, file)
        for scope in table_scope.scopes(*map(Name, table.columns)):
            passes = scope.test(test)
            ledger[entry("where_false", file=file, test=text(test))] = int(np.sum(passes == 0))
            blank = int(np.isnan(passes).sum())
            ledger[entry("where_missing", file=file, test=text(test))] = blank
            ledger += scope.ledger
            yield replace(scope.frame.take(np.flatnonzero(passes == 1)), ledger=+ledger)
            ledger = Counter()
    table.database.drop(table.name)


def _lost_households(
    table_scope: TableScope, test: Tree, household_key: Sequence[Tree], file: str
) -> Ledger:
    """The count of households none of whose members pass."""
    keys = Keys.of(
        table_scope,
        household_key,
        beside=lambda scope: {"passes": scope.test(test) == 1},
        inputs=[test],
    )
    (lost,) = keys.database.row(
        f"SELECT count(*) FROM (SELECT 1 FROM {keys.name} GROUP BY {', '.join(keys.fields)} "
        "HAVING NOT bool_or(passes))"
    )
    return Counter({entry("lost_households", file=file): lost})

"""`where`: the rows of a whole table that pass a test, with a count of those that do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from povspec.errors import located
from povspec.files.frame import Frame
from povspec.files.ledger import Ledger, entry
from povspec.language.tree import Name, Tree, text
from povspec.tables.keys import Keys, compared
from povspec.tables.table import Table
from povspec.tables.table_scope import TableScope


def filtered(
    table: Table, test: Tree, file: str, place: str, household: Sequence[Tree]
) -> Iterator[Frame]:
    """The frames of the rows that pass.

    Args:
        table: The rows to choose from.
        test: What a row must pass. One for which it is missing is left out.
        file: The table's name in the ledger.
        place: Of `where` in the spec.
        household: The household's key, if the table is a roster that is joined to itself.
    """
    whole, ledger = TableScope(table, strict=False), Counter(table.ledger)
    with located(place):
        if household:
            ledger += _lost_households(whole, test, household, file)
        for scope in whole.scopes(*map(Name, table.columns)):
            passes = scope.test(test)
            ledger[entry("where_false", file=file, test=text(test))] = int(np.sum(passes == 0))
            blank = int(np.isnan(passes).sum())
            ledger[entry("where_missing", file=file, test=text(test))] = blank
            yield replace(scope.frame.take(np.flatnonzero(passes == 1)), ledger=+ledger)
            ledger = Counter()
    table.database.drop(table.name)


def _lost_households(whole: TableScope, test: Tree, household: Sequence[Tree], file: str) -> Ledger:
    keys = Keys.of(whole, household, lambda scope: {"passes": scope.test(test) == 1}, [test])
    (lost,) = whole.table.database.row(
        f"SELECT count(*) FROM (SELECT 1 FROM {keys.name} GROUP BY {', '.join(compared(keys))} "
        "HAVING NOT bool_or(passes))"
    )
    return Counter({entry("lost_households", file=file): lost})

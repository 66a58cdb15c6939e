"""The way back from a survey's sorted households to the rows of the user's own table."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from povspec.arrays import Floats, Ints
from povspec.files.frame import Source
from povspec.files.origin import ROWS_PER_FILE, Origin
from povspec.language.document import Document
from povspec.plugin.registry import Registry
from povspec.survey.assembly import Assembled
from povspec.tables.dataset import Opener
from povspec.tables.outline import Outline
from povspec.tables.storing import read_parts
from povspec.tables.table import Table


@dataclass(frozen=True, eq=False)
class InputRows:
    """What the input said of each household, in the survey's order."""

    position: Ints  # among all the rows of the main table, from 0, and before any `where`
    id: pa.Array | None
    weight: Floats  # `Survey.weight` on the input's own scale


def input_rows_of(
    document: Document,
    outline: Outline,
    registry: Registry,
    given: Source | None,
    table: Table,
    assembled: Assembled,
) -> InputRows:
    """The position, id and weight of each household of a survey that has passed its checks.

    `given` is the frame passed from Python, if there is one.
    """
    scope = assembled.scope
    order = assembled.order
    origin = scope.frame.origin.take(order)
    if given is not None:
        position = origin.rows % ROWS_PER_FILE - 1  # a frame's rows are numbered from 1
    elif document.spec.data.where is None:
        position = assembled.rows
    else:
        # A file's row numbers count its titles and empty lines too, so they give no position.
        opener = Opener(document, registry.reader, table.database, document.words(), strict=True)
        position = _positions(origin, _all_origins(opener.main_file(), table))
    factors = list(outline.sampling["weight"])
    if document.spec.survey.count == "people":
        factors += outline.sampling["size"]
    weight = np.ones(len(scope.frame))
    for tree in factors:
        weight = weight * scope.evaluate(tree).numbers()
    ids = [scope.evaluate(tree).cells.take(order) for tree in outline.sampling["id"]]
    return InputRows(position, ids[0] if ids else None, weight[order])


def _all_origins(source: Source, table: Table) -> Iterable[Origin]:
    """The origins of the main file's rows, from one column that is known to be readable."""
    readable = [name for name in table.columns if name in source.names]
    column = source.names.resolve(readable[0]) if readable else source.names.all[0]
    return (frame.origin for frame in read_parts(source, [column]))


def _positions(wanted: Origin, parts: Iterable[Origin]) -> Ints:
    """The position of each wanted row among the rows of all the parts."""
    ranks = np.argsort(wanted.rows)
    places = wanted.rows[ranks]
    position = np.full(len(places), -1)
    earlier_rows = 0
    for part in parts:
        # Each origin numbers its files in its own way. A file with no wanted row matches nothing.
        numbers = [wanted.files.index(file) if file in wanted.files else -1 for file in part.files]
        file, row = np.divmod(part.rows.astype(np.int64), ROWS_PER_FILE)
        in_part = np.array(numbers, np.int64)[file] * ROWS_PER_FILE + row
        nearest = np.searchsorted(places, in_part).clip(max=len(places) - 1)
        found = np.flatnonzero(places[nearest] == in_part)
        position[ranks[nearest[found]]] = earlier_rows + found
        earlier_rows += len(in_part)
    return position

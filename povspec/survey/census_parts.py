"""A census as a Survey: its sample in memory, and a way to read every part again."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from povspec.arrays import Ints
from povspec.survey.census import Census
from povspec.survey.checked_columns import CheckedColumns
from povspec.survey.design import Design
from povspec.survey.lots import Lots
from povspec.survey.survey import Survey
from povspec.tables.evaluation import Scope
from povspec.tables.shelf import Shelf

BYTES_IN_MEMORY = 160_000_000  # of checked answers. A larger census keeps them on disk

_Kept = Shelf | dict[Hashable, Any]


def sample_of_census(columns: CheckedColumns, lots: Lots) -> tuple[Survey, Scope, Ints]:
    """The sample with its census; the sample's cells; and its row numbers in the table."""
    table_scope = columns.questionnaire.table_scope
    rows, draws, design = lots.sample()
    scope = table_scope.scope_of(lots.table.take(rows))
    sample = columns.of(scope, columns.questionnaire.questions, design)
    sample = replace(sample, draws=draws)
    fits_in_memory = _bytes_a_household(sample) * lots.table.rows <= BYTES_IN_MEMORY
    kept: _Kept = {} if fits_in_memory else lots.table.database.new_shelf()
    census = Census(
        parts=_Parts(columns, lots, kept).read,
        database=lots.table.database,
        households=lots.table.rows,
        stratum_sizes=lots.stratum_sizes,
        has_clusters=columns.sampling.cluster is not None,
        variance_factor=lots.share if lots.draws_whole_clusters else 1.0,
    )
    return replace(sample, census=census), scope, rows


def _bytes_a_household(sample: Survey) -> int:
    """The room that its columns take, with two for its stratum and its cluster."""
    sizes = [16]
    sample.mapped(lambda column: sizes.append(column.itemsize), sample.design)
    return sum(sizes)


class _Parts:
    """A study passes over the census many times, so each part's cells are read and checked once."""

    def __init__(self, columns: CheckedColumns, lots: Lots, kept: _Kept) -> None:
        self._columns = columns
        self._lots = lots
        self._kept = kept  # by part, its Survey without answers; by part and question, the answers

    def read(self, questions: Collection[str]) -> Iterator[Survey]:
        """Each part in turn, with the answers to these questions."""
        questionnaire, kept = self._columns.questionnaire, self._kept
        spans = self._lots.table.spans
        last = len(spans) - 1
        unread = [name for name in questions if (last, name) not in kept]
        must_read = unread or last not in kept
        scopes = questionnaire.table_scope.scopes(*self._columns.trees(unread))
        for number, span in enumerate(spans):
            if must_read:
                self._keep(number, span, next(scopes), unread)
            answers = {name: kept[number, name] for name in questions}
            yield replace(kept[number], questions=questionnaire.questions, answers=answers)

    def _keep(self, number: int, span: slice, scope: Scope, questions: Collection[str]) -> None:
        design = Design(np.arange(len(scope.frame)), self._lots.strata(span))
        part = self._columns.of(scope, questions, design)
        for name, stored in part.answers.items():
            self._kept[number, name] = stored
        if number not in self._kept:
            draws = self._lots.clusters(span)
            self._kept[number] = replace(part, questions={}, answers={}, draws=draws)

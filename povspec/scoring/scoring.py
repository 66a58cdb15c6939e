"""`povspec score`: one row out for each row in, in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.errors import PovspecError
from povspec.files.frame import Source
from povspec.files.ledger import Ledger
from povspec.language.tree import name_of
from povspec.messages import Message, message
from povspec.scoring.explaining import contributions
from povspec.scoring.id_types import id_field
from povspec.scoring.ids import RepeatedIds, as_compared
from povspec.scoring.intake import Intake
from povspec.scoring.quota import Chunk, Quota, find_quota
from povspec.tables.database import Database
from povspec.tables.evaluation import Scope
from povspec.tables.identifiers import spelled
from povspec.tables.storing import no_rows
from povspec.tool.gates.responses import Responses
from povspec.tool.rule import Additive
from povspec.workers import Progress

_ORDER = ("score", "probability", "poor", "quintile", "class", "unusual", "reason")


@dataclass
class Tally:
    """The counts and notes of a run, filled in as its tables are produced."""

    rows: int = 0
    selected: int | None = None
    unscored: Counter[str] = field(default_factory=Counter)  # by the question at fault
    summary: list[str] = field(default_factory=list)  # of each question's answers
    repeated_ids: RepeatedIds | None = None
    ledger: Ledger = field(default_factory=Counter)
    quota: Quota | None = None
    notes: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class Scoring:
    """A request to score a file.

    `explain` adds each question's contribution. `share` selects that share of the households in
    place of the tool's cut-off, and `seed` draws the lottery among ties.
    """

    intake: Intake
    source: Source
    database: Database
    explain: bool = False
    share: float | None = None
    seed: int = 1

    def tables(self, tally: Tally, progress: Progress) -> Iterator[pa.Table]:
        """The scores, as a table for each part of the data. `tally` is complete after the last."""
        tool = self.intake.tool
        if self.explain and not isinstance(tool.rule, Additive):
            raise PovspecError(f"--explain needs an additive score, and {tool.method}'s is not")
        if self.share is not None:
            if not 0 < self.share <= 1:
                raise PovspecError(f"--quota is a share above 0 and up to 1, not {self.share:g}")
            tally.quota = find_quota(self.database, self._scores_for_quota, self.share, self.seed)
        tally.notes += self.source.notes
        if not self.intake.extras.get("id"):
            tally.notes.append(_without_id(tool.id))
        schema = None
        work = partial(_table, id_name=self._id_name, explain=self.explain, quota=tally.quota)
        for table, ledger, causes in self.intake.map(work, self.source, self.database):
            tally.ledger += ledger
            if table is not None:
                tally.rows += table.num_rows
                tally.unscored += causes
                if "poor" in table.column_names:
                    tally.selected = (tally.selected or 0) + (pc.sum(table["poor"]).as_py() or 0)
                progress("Scoring", tally.rows, self.source.rows)
                schema = schema or table.schema
                yield _cast_to_schema(table, schema)
        if not tally.rows:
            raise no_rows(self.source)
        tally.summary, tally.repeated_ids = self.intake.summary(), self.intake.repeated_ids

    @property
    def _id_name(self) -> str:
        """The id's name in the file's own letter case, which Stata needs for a merge."""
        name = "".join(map(name_of, self.intake.extras.get("id", ())))
        return self.source.file_names.get(name, name)

    def _scores_for_quota(self) -> Iterator[Chunk]:
        yield from self.intake.map(_scores, self.source, self.database)
        if self.intake.repeated_ids:
            raise PovspecError(
                f"{self.source.file}: {self.intake.repeated_ids}. --quota gives each household "
                "one place and draws lots by id. Remove the copies, or mend the ids"
            )


def _without_id(column: str) -> Message:
    consequence = ", so the rows have only their order. "
    consequence += 'Name one with --id, which may be an expression, as "1000 * cluster + number".'
    if column:
        return message("score.id_absent", "The data has no column {id}" + consequence, id=column)
    return message("score.no_id", "The tool names no id" + consequence)


def _cast_to_schema(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    name, ids = schema.names[0], table[0].combine_chunks()
    if pa.types.is_string(schema.types[0]):
        table = table.set_column(0, name, spelled(ids))
    elif pa.types.is_string(ids.type):
        raise PovspecError(f"{name} is a number in some parts and text in others")
    try:
        return table.cast(schema)
    except pa.ArrowInvalid:
        raise PovspecError(
            f"{name} is stored as integers in some parts and with decimals in others. "
            "Store it in one way, or score the parts one at a time"
        ) from None


def _lottery_keys(intake: Intake, scope: Scope) -> pa.Array:
    """What a lottery ticket is drawn from: the id, or without one the file and row."""
    ids = intake.ids(scope)
    origin = scope.frame.origin
    if ids is None:
        return pc.binary_join_element_wise(
            origin.files[0], pa.array(origin.rows).cast(pa.string()), ":"
        )
    return as_compared(ids)


def _scores(intake: Intake, scope: Scope, responses: Responses) -> Chunk:
    size = len(scope.frame)
    score = intake.tool.apply(responses.answers, size)["score"] if size else np.zeros(0)
    return np.where(responses.unscored, np.nan, score), _lottery_keys(intake, scope)


def _table(
    intake: Intake,
    scope: Scope,
    responses: Responses,
    id_name: str,
    explain: bool,
    quota: Quota | None,
) -> tuple[pa.Table | None, Ledger, Counter[str]]:
    tool = intake.tool
    ledger = scope.frame.ledger + scope.ledger
    if not len(scope.frame):
        return None, ledger, Counter()
    scores = tool.table(responses)
    columns = scores.columns
    mask = responses.unscored
    if quota:
        selected = quota.selects(
            columns["score"].to_numpy(zero_copy_only=False), _lottery_keys(intake, scope)
        )
        columns["poor"] = pa.array(selected.view(np.int8), mask=mask)
        columns["reason"] = responses.reasons
        columns = {name: columns[name] for name in _ORDER if name in columns}
    if explain and isinstance(tool.rule, Additive):
        parts = contributions(tool.rule, responses.answers, len(mask))
        columns |= {name: pa.array(values, mask=mask) for name, values in parts.items()}
    table = pa.table(columns)
    ids = intake.ids(scope)
    if ids is not None:
        name = f"id_{id_name}" if id_name in columns else id_name
        is_single = scope.evaluate(intake.extras["id"][0]).is_single
        table = table.add_column(0, id_field(name, ids.type, intake.untyped, is_single), ids)
    return table, ledger, (responses if quota else scores.responses).unscored_by_cause()

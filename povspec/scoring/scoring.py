"""`povspec score`: one row out for each row in, in order.

A quota, ranks and `--previous` need all the households at once. A first pass then gives DuckDB what
it must sort and join, and a second writes the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa

from povspec.errors import PovspecError
from povspec.files.frame import Source
from povspec.language.tree import name_of
from povspec.messages import Message, message
from povspec.scoring.claims import Claims, sizes_of
from povspec.scoring.deciding import decided
from povspec.scoring.explaining import parts_of_score
from povspec.scoring.groups import Groups
from povspec.scoring.id_types import id_field
from povspec.scoring.intake import Intake
from povspec.scoring.keeping import Kept
from povspec.scoring.lineup import Lineup, entries_of
from povspec.scoring.places import QuotaTable, shares_of
from povspec.scoring.previous import EarlierList, keys_of
from povspec.scoring.quota import Quota
from povspec.scoring.selection import Selection
from povspec.scoring.tally import Tally, tally_of
from povspec.tables.database import Database
from povspec.tables.evaluation import Scope
from povspec.tables.identifiers import spelled
from povspec.tables.storing import no_rows
from povspec.tool.gates.responses import Responses
from povspec.tool.listing import limits_by_group
from povspec.tool.rule import Additive
from povspec.workers import Progress


@dataclass(frozen=True)
class Scoring:
    """A request to score a file. The intake's tool is the one that `selection` was applied to."""

    intake: Intake
    source: Source
    database: Database
    selection: Selection
    quotas: QuotaTable | None = None
    explain: bool = False  # whether to add each question's contribution
    rank: bool = False
    kept: Sequence[Kept] = ()
    earlier: EarlierList | None = None

    @property
    def id_name(self) -> str:
        """The id's name in the file's own letter case, which Stata needs for a merge."""
        name = "".join(map(name_of, self.intake.extras.get("id", ())))
        return self.source.file_names.get(name, name)

    def tables(self, tally: Tally, progress: Progress) -> Iterator[pa.Table]:
        """The scores, as a table for each part of the data. `tally` is complete after the last."""
        tool = self.intake.tool
        if self.explain and not isinstance(tool.rule, Additive):
            raise PovspecError(f"--explain needs an additive score, and {tool.method}'s is not")
        tally.selection, tally.decision = self.selection, tool.decision
        tally.limits = limits_by_group(tool)
        tally.notes += self._notes()
        lineup = self.first_pass(tally, progress)
        ranks = lineup.ranks() if self.rank else None
        schema = None
        work = _Rows(self.id_name, self.explain, self.kept, self.selection.cut, tally.quota)
        for table, counts in self.intake.map(work, self.source, self.database):
            span = slice(tally.rows, tally.rows + counts.rows)
            tally.add(counts)
            if table is not None:
                table = self._with_standing(table, span, ranks)
                progress("Scoring", tally.rows, self.source.rows)
                schema = schema or table.schema
                yield _cast_to_schema(table, schema)
        if not tally.rows:
            raise no_rows(self.source)
        tally.summary, tally.repeated_ids = self.intake.summary(), self.intake.repeated_ids
        if self.earlier:
            tally.changes = self.earlier.finish()
            tally.ledger += self.earlier.ledger

    def first_pass(self, tally: Tally, progress: Progress) -> Lineup:
        """Read the data ahead, if anything needs that, and put any quota in `tally`."""
        lineup = Lineup(self.database, self.selection)
        needs_order = self.selection.has_quota or self.rank
        if not (needs_order or self.earlier):
            return lineup
        work = partial(_preview, self.selection if needs_order else None, bool(self.earlier))
        rows = 0
        for part in self.intake.map(work, self.source, self.database):
            rows += part.rows
            if part.entries and part.groups:
                lineup.add(part.entries, lineup.groups.add(part.groups))
            if self.earlier and part.keys is not None:
                self.earlier.add(part.keys)
            progress("Reading", rows, self.source.rows)
        if not rows:
            raise no_rows(self.source)
        if self.intake.repeated_ids:
            raise PovspecError(
                f"{self.source.file}: {self.intake.repeated_ids}. A quota, --rank and --previous "
                "give each household one place, and know it by its id. Remove any copies, and mend "
                "or fill in the ids"
            )
        if self.earlier:
            self.earlier.match(self.source.file)
        if self.selection.has_quota:
            tally.quota = self._filled(lineup, tally)
            lineup.refuse_stopped_interviews(tally.quota)
        return lineup

    def _filled(self, lineup: Lineup, tally: Tally) -> Quota:
        if self.quotas:
            listed, tally.spare_quotas = self.quotas.matched(lineup.groups)
            return lineup.fill(listed)
        lineup.groups.refuse_misspellings()
        share = self.selection.share
        if share is None:
            return lineup.fill(dict.fromkeys(lineup.groups.numbers, self.selection.households))
        places = shares_of(lineup.competitors(with_blanks=False), share)
        most_places = shares_of(lineup.competitors(with_blanks=True), share)
        quota = lineup.fill(places)
        if most_places == places:
            return quota
        return replace(quota, widest=lineup.fill(most_places).margins)

    def _with_standing(self, table: pa.Table, span: slice, ranks: str | None) -> pa.Table:
        """These rows of the scores, with their ranks and their `change` put before `reason`."""
        columns = {}
        if ranks:
            names = "rank, group_rank" if self.selection.by else "rank"
            found = self.database.rows(ranks, names, span)
            columns = dict(zip(found.column_names, found.columns, strict=True))
        if self.earlier:
            columns["change"] = self.earlier.change(span, table["poor"])
        for name, cells in columns.items():
            table = table.add_column(table.column_names.index("reason"), name, cells)
        return table

    def _notes(self) -> list[Message]:
        notes = list(self.source.notes)
        if not self.id_name:
            notes.append(_without_id(self.intake.tool.id))
        return notes + [
            message(
                "score.kept_renamed",
                "The kept column {column} is written as {name}, since its own name is taken.",
                column=kept.name_in_file,
                name=kept.name,
            )
            for kept in self.kept
            if kept.name != kept.name_in_file
        ]


def _without_id(column: str) -> Message:
    cure = message(
        "cure.name_id",
        'Name one with --id, which may be an expression, as "1000 * cluster + number".',
    )
    if column:
        return message(
            "score.id_absent",
            "The data has no column {id}, so the rows have only their order. {cure}",
            id=column,
            cure=cure,
        )
    return message(
        "score.no_id", "The tool names no id, so the rows have only their order. {cure}", cure=cure
    )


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


@dataclass(frozen=True, eq=False)
class _Preview:
    """What the first pass takes from one part of the data."""

    rows: int
    entries: dict[str, np.ndarray] | None = None  # for the lineup
    groups: Groups | None = None
    keys: pa.Array | None = None  # for the earlier list


def _preview(
    selection: Selection | None, with_keys: bool, intake: Intake, scope: Scope, responses: Responses
) -> _Preview:
    rows = len(scope.frame)
    keys = None
    if with_keys and rows:
        keys = keys_of(intake.ids(scope), scope.frame, ignored=intake.rejected(scope.frame))
    if selection is None or not rows:
        return _Preview(rows, keys=keys)
    score = intake.tool.apply(responses.answers, rows)["score"]
    claims = Claims.of(intake, scope, responses, score)
    return _Preview(rows, entries_of(claims, selection), claims.groups, keys)


@dataclass(frozen=True)
class _Rows:
    """Makes the rows and the counts for one part of the data. It travels to the workers."""

    id_name: str
    explain: bool
    kept: Sequence[Kept]
    cut: float | None
    quota: Quota | None

    def __call__(
        self, intake: Intake, scope: Scope, responses: Responses
    ) -> tuple[pa.Table | None, Tally]:
        if not len(scope.frame):
            return None, Tally(ledger=scope.frame.ledger + scope.ledger)
        part = decided(intake, scope, responses, self.quota)
        columns = dict(part.columns)
        if self.explain and isinstance(intake.tool.rule, Additive):
            mask = responses.unscored
            score = columns["score"].to_numpy(zero_copy_only=False)
            added = parts_of_score(intake.tool, responses, score)
            columns |= {name: pa.array(values, mask=mask) for name, values in added.items()}
        table = pa.table(columns)
        for position, kept in enumerate(self.kept):
            table = table.add_column(position, *kept.copied(scope, intake.untyped))
        ids = intake.ids(scope)
        if ids is not None:
            is_taken = self.id_name in (*columns, "rank", "group_rank", "change")
            name = f"id_{self.id_name}" if is_taken else self.id_name
            is_single = scope.evaluate(intake.extras["id"][0]).is_single
            table = table.add_column(0, id_field(name, ids.type, intake.untyped, is_single), ids)
        counts = tally_of(part, sizes_of(intake, scope), self.cut)
        counts.ledger = scope.frame.ledger + scope.ledger
        return table, counts

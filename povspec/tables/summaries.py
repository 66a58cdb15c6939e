"""A roster's rows summarised for each household. Summaries skip members whose value is missing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from povspec.errors import Faults, PovspecError, located
from povspec.files.column import Column
from povspec.files.frame import Frame
from povspec.files.ledger import Ledger, entry
from povspec.files.origin import Origin
from povspec.language.expressions import ROW_FUNCTIONS
from povspec.language.tree import Call, Name, Tree, text, walk
from povspec.tables import database as db
from povspec.tables.comparison import addable, truth
from povspec.tables.evaluation import Scope
from povspec.tables.keys import Keys
from povspec.tables.table_scope import TableScope

# For each summary: how a member's value is read, and DuckDB's aggregate of those values.
_SUMMARIES = {
    "count": (truth, "sum({})"),
    "any": (truth, "max({})"),
    "all": (truth, "min({})"),
    "share": (truth, "avg({})"),
    "sum": (addable, "sum({})"),
    "mean": (addable, "avg({})"),
    "min": (Column.numbers, "min({})"),
    "max": (Column.numbers, "max({})"),
    "only": (truth, "min(rowid) FILTER ({} = 1)"),
}
_ZERO_WITHOUT_MEMBERS = ("count", "any")


def is_summary(tree: Call) -> bool:
    """Whether a call summarises a household's members, as `sum(x)` and `max(x)` do."""
    if tree.op in ("min", "max"):
        return len(tree.args) == 1
    return tree.op.isalpha() and tree.op not in (*ROW_FUNCTIONS, "and", "or", "not", "in", "neg")


def check_summary(tree: Tree, inside: bool = False) -> None:
    """Every name must sit inside exactly one summary."""
    if isinstance(tree, Name) and not inside:
        raise PovspecError(
            f"{tree.name} has a value for each member. Summarise it, as "
            f"max({text(tree)}) or only({text(tree)}, relation == 1)"
        )
    if isinstance(tree, Call):
        if inside and is_summary(tree):
            raise PovspecError(f"{tree.op}() cannot sit inside another summary")
        for arg in tree.args:
            check_summary(arg, inside or is_summary(tree))


class Summaries:
    """A join's `columns`. DuckDB takes each summary, and any arithmetic on those is done after."""

    def __init__(
        self, trees: Mapping[str, Tree], places: Mapping[str, str], members: TableScope
    ) -> None:
        self.trees, self.places, self.members = trees, places, members
        self._place_of: dict[Call, str] = {}  # where the spec first has each summary
        for name, tree in trees.items():
            for node in walk(tree):
                if isinstance(node, Call) and is_summary(node):
                    self._place_of.setdefault(node, places[name])
        # `count()` needs no field of its own, as the join counts the members.
        with_values = [call for call in self._place_of if call.args]
        self._fields = {call: f"v{number}" for number, call in enumerate(with_values)}

    def members_with(self, keys: Sequence[Tree], place: str) -> Keys:
        """Each member's keys, with the value that each summary takes from that member."""

        def values(scope: Scope) -> dict[str, pa.Array]:
            fields = {}
            faults = Faults()
            for call, field in self._fields.items():
                with faults.collect(self._place_of[call]):
                    read, _ = _SUMMARIES[call.op]
                    numbers = scope.numbers(call.args[-1], read)
                    fields[field] = pa.array(numbers, mask=np.isnan(numbers))
            faults.stop()
            return fields

        inputs = [call.args[-1] for call in self._fields]
        return Keys.of(self.members, keys, beside=values, inputs=inputs, place=place)

    def skipped_members(self, members: Keys, file: str) -> Ledger:
        """How many members each summary skips. To skip all is a fault: every count would be 0."""
        ledger = Ledger()
        faults = Faults()
        for call, field in self._fields.items():
            (given,) = members.database.row(f"SELECT count({field}) FROM {members.name}")
            skipped = entry("members_without_value", file=file, summary=text(call))
            ledger[skipped] = members.table.rows - given
            with faults.collect(self._place_of[call]):
                if not given:
                    raise PovspecError(
                        f"{text(call.args[-1])} is missing on every row of {file}. "
                        "Fill in that column, or check its missing codes"
                    )
        faults.stop()
        return ledger

    @property
    def aggregates(self) -> list[str]:
        """In SQL, over a household's members. `only` gives the member's row, and how many pass."""
        aggregates = []
        for call, field in self._fields.items():
            _, aggregate = _SUMMARIES[call.op]
            aggregates.append(f"{aggregate.format(field)} AS {field}")
            if call.op == "only":
                aggregates.append(f"sum({field}) AS {field}_pass")
        return aggregates

    def columns(self, matches: str, members: Keys) -> Iterator[dict[str, Column]]:
        """The new columns for each frame of households, from their table of aggregates."""
        database = members.database
        chosen = {}  # for each `only`, the frames of the members that it picks
        for call, field in self._fields.items():
            if call.op == "only":
                with located(self._place_of[call]):
                    _refuse_two_members(call, field, matches, members)
                    chosen[call] = self.members.stored(call.args[0]).picked(matches, field).frames()
        (households,) = database.row(f"SELECT count(*) FROM {matches}")
        for span in db.frame_spans(households):
            totals = database.rows(matches, "*", span)
            picked = {call: next(frames).columns["value"] for call, frames in chosen.items()}
            yield self._evaluated(totals, picked, is_partial=totals.num_rows < households)

    def _evaluated(
        self, totals: pa.Table, picked: Mapping[Call, Column], is_partial: bool
    ) -> dict[str, Column]:
        def summary(call: Call) -> Column | None:
            if not is_summary(call) or call.op == "only":
                return picked.get(call)
            values = totals[self._fields.get(call, "members")].cast(pa.float64())
            empty = 0.0 if call.op in _ZERO_WITHOUT_MEMBERS else np.nan
            # Not through `scope`: that circle would keep every part of a census in memory.
            return Column("", values.fill_null(empty).combine_chunks(), origin)

        origin = Origin(("the households",), np.arange(totals.num_rows))
        scope = Scope(Frame({}, origin), special=summary, strict=self.members.strict)
        scope.is_partial = is_partial
        columns = {}
        faults = Faults()
        for name, tree in self.trees.items():
            with faults.collect(self.places[name]):
                columns[name] = replace(scope.evaluate(tree), name=name)
        faults.stop()
        return columns


def _refuse_two_members(call: Call, field: str, matches: str, members: Keys) -> None:
    households, first = members.database.row(
        f"SELECT count(*), min({field}) FROM {matches} WHERE {field}_pass > 1"
    )
    if households:
        keys = ", ".join(members.fields)
        rows = (
            f"SELECT rowid FROM {members.name} WHERE {field} = 1 "
            f"AND ({keys}) IN (SELECT {keys} FROM {members.name} WHERE rowid = {first})"
        )
        raise PovspecError(
            f"{text(call)} finds more than one member in {households:,} household(s), "
            f"such as {members.table.cite(rows)}. Narrow the test, or use max()"
        )

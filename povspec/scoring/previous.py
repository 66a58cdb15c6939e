"""`--previous`: who enters, stays on and leaves the list, since an earlier output of `score`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from povspec.arrays import Flags, Floats
from povspec.errors import PovspecError, some
from povspec.files.frame import Frame, Source
from povspec.files.ledger import UNEXPECTED_LOSSES, Ledger
from povspec.scoring.id_types import match_keys
from povspec.scoring.ids import ids_of
from povspec.scoring.stata_spss import SPSS, STATA, variable_names
from povspec.tables.comparison import is_answer
from povspec.tables.database import Database

# The values of `change`: for a household that was not on the earlier list, then for one that was,
# and in each by whether it is now turned away, selected or undecided.
CHANGES = ("stays_out", "enters", "undecided", "leaves", "stays", "unresolved")
UNRESOLVED = "unresolved"
ABSENT = "absent"  # on the earlier list, and not in the data. It has no row among the scores
_EXAMPLES = 10


@dataclass
class Changes:
    """What has changed since the earlier list."""

    file: str
    counts: Counter[str] = field(default_factory=Counter)  # by value of `change`, and ABSENT
    examples: dict[str, list[str]] = field(default_factory=dict)  # ids, of UNRESOLVED and ABSENT
    near_misses: int = 0  # absent ids that a new one matches, but for case or leading zeros


class EarlierList:
    """An earlier output of `score`, which DuckDB holds and joins to the data by id."""

    def __init__(self, source: Source, id_name: str, database: Database) -> None:
        self.database = database
        self.id_name = id_name
        self.changes = Changes(source.file)
        self.ledger: Ledger = Counter()  # of its rows that were not read as households
        self._then, self._now, self._follow_up = (database.new_name() for _ in range(3))
        self._was_listed = ""
        self._store(source)

    def _store(self, source: Source) -> None:
        column = _id_column(source, self.id_name)
        if "poor" not in source.names:
            raise PovspecError(
                f"{source.file} has no column poor, so it selected nobody. --previous needs an "
                "output of `povspec score` that had a cut or a quota"
            )
        poor = source.names.resolve("poor")
        rows = 0
        change = [source.names.resolve("change")] if "change" in source.names else []
        for part in source.parts([column, poor, *change]):
            frame = part()
            self.ledger.update({e: n for e, n in frame.ledger.items() if e.id in UNEXPECTED_LOSSES})
            if len(frame):
                decisions = _decisions(frame, poor)
                for name in change:  # a household stays on the list until it has a decision
                    is_unresolved = is_answer(frame.columns[name], UNRESOLVED) == 1
                    decisions = np.where(is_unresolved & np.isnan(decisions), 1, decisions)
                ids = ids_of(frame.columns[column], as_text=False)
                keys = keys_of(ids, frame, ignored=np.isnan(decisions))
                self.database.append(self._then, {"id": keys, "listed": decisions == 1})
                rows += len(frame)
        if not rows:
            raise PovspecError(f"{source.file}: the earlier list has no rows")
        self._refuse_repeats(self._then, source.file)

    def _refuse_repeats(self, table: str, file: str) -> None:
        repeated = self.database.fetch(
            f"SELECT id FROM {table} GROUP BY id HAVING count(id) > 1 ORDER BY id LIMIT 3"
        )["id"].to_pylist()
        if repeated:
            raise PovspecError(
                f"{file}: some ids are repeated, such as {some(repeated)}. --previous matches "
                "households by id. Remove the copies, or mend the ids"
            )

    def add(self, keys: pa.Array) -> None:
        """Note the `keys_of` the next part of the data."""
        self.database.append(self._now, {"id": keys})

    def match(self, file: str) -> None:
        """Join the two by id, once all the parts of the data in this file are added."""
        database, then, now = self.database, self._then, self._now
        self._refuse_repeats(now, file)
        self._was_listed = database.create(
            f"SELECT listed FROM {now} LEFT JOIN {then} USING (id) ORDER BY {now}.rowid"
        )
        if not database.row(f"SELECT count(listed) FROM {self._was_listed}")[0]:
            one, other = (database.row(f"SELECT min(id) FROM {table}")[0] for table in (then, now))
            raise PovspecError(
                f"{self.changes.file} and {file} have no id in common. The first has ids such as "
                f'"{one}", and the second such as "{other}"'
            )
        database.execute(
            f"CREATE TABLE {self._follow_up} AS SELECT id, '{ABSENT}' AS change "
            f"FROM {then} ANTI JOIN {now} USING (id) WHERE listed"
        )
        self.changes.counts[ABSENT], self.changes.near_misses = database.row(
            f"SELECT (SELECT count(*) FROM {self._follow_up}), count(*) "
            f"FROM {self._follow_up} AS absent SEMI JOIN (FROM {now} ANTI JOIN {then} USING (id)) "
            "AS fresh ON ltrim(lower(absent.id), '0') = ltrim(lower(fresh.id), '0')"
        )

    def change(self, span: slice, poor: pa.ChunkedArray) -> pa.Array:
        """The column `change` for these rows of the data, given their decisions."""
        listed = self.database.rows(self._was_listed, "listed", span)["listed"].fill_null(False)
        kinds = 3 * listed.to_numpy() + poor.fill_null(2).to_numpy()
        self.changes.counts.update(
            dict(zip(CHANGES, np.bincount(kinds, minlength=len(CHANGES)).tolist(), strict=True))
        )
        change = pa.array(CHANGES).take(kinds)
        is_unresolved = pc.equal(change, UNRESOLVED)
        if pc.any(is_unresolved).as_py():
            rows = self.database.rows(self._now, "id", span).append_column("change", change)
            rows = rows.filter(is_unresolved)
            self.database.append(self._follow_up, {"id": rows["id"], "change": rows["change"]})
        return change

    def finish(self) -> Changes:
        """The changes, once `change` has been given for every row."""
        for kind in (ABSENT, UNRESOLVED):
            self.changes.examples[kind] = self.database.fetch(
                f"SELECT id FROM {self._follow_up} WHERE change = '{kind}' "
                f"ORDER BY length(id), id LIMIT {_EXAMPLES}"
            )["id"].to_pylist()
        return self.changes

    def follow_up(self) -> Iterator[pa.Table]:
        """The id and `change` of every household that was listed, and now has no decision."""
        for batch in self.database.batches(
            f"FROM {self._follow_up} ORDER BY change, length(id), id"
        ):
            yield batch.rename_columns([self.id_name, "change"])


def keys_of(ids: pa.Array, frame: Frame, ignored: Flags) -> pa.Array:
    """The frame's ids as they are matched. A household without one is a fault.

    An `ignored` row matches none. So a rejected submission may share its id with a new interview.
    """
    keys = match_keys(ids).fill_null("")
    is_blank = np.asarray(pc.equal(keys, "")) & ~ignored
    if is_blank.any():
        raise PovspecError(
            f"{frame.origin.cite(is_blank)}: the id is blank, and --previous matches households "
            "by id"
        )
    return pc.if_else(ignored, None, keys)


def _id_column(source: Source, id_name: str) -> str:
    """The earlier list's ids, under any name that `score` may have written for this one."""
    spellings = [f"id_{id_name}", id_name]
    spellings += [variable_names([id_name], program, has_id=True)[0] for program in (STATA, SPSS)]
    for name in spellings:
        if name in source.names:
            return source.names.resolve(name)
    raise PovspecError(
        f"{source.file} has no column {id_name}, by which --previous matches households. Its "
        f"columns are {some(source.names.all, 5)}. If its ids have another name, give the data's "
        "that name too, with --rename and --id"
    )


def _decisions(frame: Frame, poor: str) -> Floats:
    """For each household of the earlier list: 1 if it was selected, 0 if not, NaN if undecided."""
    column = frame.columns[poor]
    values = column.numbers()
    is_odd = ~np.isin(values, (0, 1)) & ~np.isnan(values)
    if is_odd.any():
        raise PovspecError(
            f"{frame.origin.cite(is_odd)}: poor is {values[is_odd][0]:g}, and in an output of "
            "`povspec score` it is 1, 0 or blank"
        )
    return values

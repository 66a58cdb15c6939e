"""All the households in one order, by score and then by lottery. It gives ranks and fills quotas.

DuckDB holds the households and sorts them. Only a few numbers for each group stay in memory.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np
import pyarrow as pa

from povspec.arrays import Floats, Ints
from povspec.errors import PovspecError, some
from povspec.scoring.claims import Claims
from povspec.scoring.groups import NO_GROUP, GroupRegister
from povspec.scoring.quota import Margin, Quota
from povspec.scoring.selection import Selection
from povspec.tables import database as db
from povspec.tables.database import Database, spans
from povspec.tool.gates.file_gate import STRAY_SHARE


def entries_of(claims: Claims, selection: Selection) -> dict[str, np.ndarray]:
    """The columns that a lineup stores of each household in a part, all but its group."""
    queues = claims.competes & (claims.is_scored | selection.blanks_take_places)
    return {
        "score": claims.greatest,
        "ticket": claims.tickets(np.ones(len(queues), bool), selection.seed),
        "is_scored": claims.is_scored,
        "stopped": claims.stopped,
        "size": np.where(claims.competes, claims.size, 0).astype(np.int8),
        "needs": np.where(queues, claims.size, 0).astype(np.int8),  # 0 if it takes no place
    }


class Lineup:
    """Gathers the households a part at a time, and then walks them from the poorest up."""

    def __init__(self, database: Database, selection: Selection) -> None:
        self.database = database
        self.selection = selection
        self.groups = GroupRegister(selection.by or "")
        self._table = database.new_name()

    def add(self, entries: Mapping[str, np.ndarray], numbers: Ints) -> None:
        """Add a part's `entries_of`, with the numbers that `groups` gave their groups."""
        self.database.append(self._table, {**entries, "grp": numbers.astype(np.int32)})

    @cached_property
    def _sorted(self) -> str:
        return self.database.create(
            f"SELECT rowid AS place, * FROM {self._table} WHERE is_scored OR needs > 0 "
            "ORDER BY score, ticket"
        )

    def _walk(self) -> Iterator[dict[str, np.ndarray]]:
        """The sorted households, a batch at a time."""
        (rows,) = self.database.row(f"SELECT count(*) FROM {self._sorted}")
        for span in spans(rows, db.BATCH_ROWS):
            batch = self.database.rows(self._sorted, "*", span)
            yield {name: batch[name].to_numpy() for name in batch.column_names}

    def competitors(self, *, with_blanks: bool) -> dict[str, int]:
        """The scored households that compete in each group, or under `--size` their people.

        `with_blanks` adds those that are unscored only for blanks.
        """
        return self._by_group("sum(size)", f"is_scored OR {with_blanks}")

    def _by_group(self, total: str, condition: str) -> dict[str, int]:
        totals = self.database.fetch(
            f"SELECT grp, {total}::BIGINT AS total FROM {self._table} WHERE {condition} GROUP BY 1"
        ).to_pydict()
        by_number = dict(zip(totals["grp"], totals["total"], strict=True))
        return {code: by_number.get(number, 0) for code, number in self.groups.numbers.items()}

    def refuse_stopped_interviews(self, quota: Quota) -> None:
        """Raise a fault where more than a stray few places could be due to stopped interviews.

        They are the clearest cases, so their places would go to households that are better off.
        """
        stopped = self._by_group("count(*)", "stopped")
        short = [
            f"{stopped[code]:,} in {margin.name}" if self.selection.by else f"{stopped[code]:,}"
            for code, margin in quota.margins.items()
            if stopped[code] > STRAY_SHARE * margin.places > 0
        ]
        if short:
            raise PovspecError(
                f"some interviews stopped early ({some(short)}), and a quota needs every question. "
                "Those households may be the poorest, and their places would go to others. "
                "`povspec score --full` says which need the rest of the interview"
            )

    def fill(self, places: Mapping[str, int | None]) -> Quota:
        """The quota that gives each group these places. None leaves a group's cut unknown."""
        codes = list(self.groups.numbers)
        limit = np.array([places[code] or 0 for code in codes], np.int64)
        asked, filled = np.zeros((2, len(codes)), np.int64)
        cut = np.array([np.nan if places[code] is None else -np.inf for code in codes])
        next_score = np.full(len(codes), np.inf)
        last_ticket = np.zeros(len(codes), np.uint64)
        for batch in self._walk():
            group, needs, score, ticket = (
                batch[name][batch["needs"] > 0] for name in ("grp", "needs", "score", "ticket")
            )
            reached = _running_totals(group, needs, asked)
            wins = reached <= limit[group]
            np.minimum.at(next_score, group[~wins], score[~wins])
            backwards = np.flatnonzero(wins)[::-1]
            winning, first = np.unique(group[backwards], return_index=True)
            last = backwards[first]
            cut[winning], last_ticket[winning] = score[last], ticket[last]
            filled[winning] = reached[last]
        tied, winners = self._ties(cut, last_ticket)
        margins = {}
        for code, name in self.groups.names().items():
            number = self.groups.numbers[code]
            margins[code] = Margin(
                name=name,
                places=int(limit[number]),
                filled=int(filled[number]),
                cut=float(cut[number]),
                last_ticket=int(last_ticket[number]),
                next_score=float(next_score[number]),
                tied=int(tied[number]),
                winners=int(winners[number]),
            )
        return Quota(margins, self.selection.seed)

    def _ties(self, cut: Floats, last_ticket: np.ndarray) -> tuple[Ints, Ints]:
        """For each group, the households at its cut, and how many of them win."""
        tied, winners = np.zeros((2, len(cut)), np.intp)
        for batch in self._walk():
            group, score, ticket = (
                batch[name][batch["needs"] > 0] for name in ("grp", "score", "ticket")
            )
            at_cut = score == cut[group]
            tied += np.bincount(group[at_cut], minlength=len(cut))
            winners += np.bincount(group[at_cut & (ticket <= last_ticket[group])], None, len(cut))
        return tied, winners

    def ranks(self) -> str:
        """A table in the data's order, of each scored household's `rank` and `group_rank`."""
        ranked = self.database.new_name()
        overall = 0
        by_group = np.zeros(len(self.groups.numbers) + 1, np.int64)  # the last is NO_GROUP
        for batch in self._walk():
            place, group = (batch[name][batch["is_scored"]] for name in ("place", "grp"))
            within = _running_totals(group, np.ones(len(group), np.int8), by_group)
            ranks = {
                "rank": overall + np.arange(1, len(place) + 1),
                "group_rank": pa.array(within, mask=group == NO_GROUP),
            }
            self.database.append(ranked, {"place": place, **ranks})
            overall += len(place)
        return self.database.create(
            f"SELECT rank, group_rank FROM (FROM {ranked} UNION ALL "
            f"SELECT rowid, NULL, NULL FROM {self._table} WHERE NOT is_scored) ORDER BY place"
        )


def _running_totals(group: Ints, amounts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Each row's running total within its group. It starts from `totals`, and updates them."""
    order = np.argsort(group, kind="stable")
    sums = np.cumsum(amounts[order], dtype=np.int64)
    before_group = (sums - amounts[order])[np.searchsorted(group[order], group[order])]
    running = np.empty_like(sums)
    running[order] = sums - before_group + totals[group[order]]
    np.maximum.at(totals, group, running)
    return running

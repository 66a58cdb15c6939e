"""Adds another file's columns to the households, dropping and doubling none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from povspec.arrays import Ints
from povspec.errors import Faults, PovspecError, some
from povspec.files.column import Column
from povspec.files.frame import Frame, Source
from povspec.files.reading import read_all
from povspec.language.tree import Tree, text
from povspec.tables import keys
from povspec.tables.comparison import same_answers
from povspec.tables.evaluation import Scope, inputs_of
from povspec.tables.summaries import summarise


@dataclass(frozen=True)
class Link:
    """One checked join."""

    source: Source
    left: tuple[Tree, ...]
    right: tuple[Tree, ...]
    summaries: Mapping[str, Tree]
    places: Mapping[str, str]  # of each summary in the spec, and of the join under ""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.summaries) or self.source.names.all


def joined(frame: Frame, link: Link, wanted: Sequence[str], strict: bool) -> Frame:
    names = link.source.names
    plain = {} if link.summaries else {n: names.resolve(n) for n in wanted if n in names}
    needed = inputs_of([*link.right, *link.summaries.values()], {})
    other = read_all(link.source, list(dict.fromkeys([*needed, *plain.values()])))
    members, faults = Scope(other, strict=strict), Faults()
    columns = dict(frame.columns)
    with faults.at(link.places[""]):
        own, key = _match(Scope(frame), members, link)
        if not link.summaries:
            rows = _row_of_each(own, key, members, link)
            for name, spelled in plain.items():
                column = replace(other.columns[spelled], name=name)
                _add(columns, column.take(rows, other.origin.take(rows)), link.source.file)
    faults.stop()
    for name, tree in link.summaries.items():
        with faults.at(link.places[name]):
            columns[name] = replace(summarise(tree, members, key, own, frame.origin), name=name)
    faults.stop()
    file = link.source.file
    counts = {
        f"rows read from {file}": len(other),
        f"rows of {file} that match no household": int((~np.isin(key, own[own >= 0])).sum()),
        f"households with no row in {file}": int((~np.isin(own, key[key >= 0])).sum()),
    }
    return Frame(columns, frame.origin, frame.ledger + other.ledger + members.ledger).noting(counts)


def _match(households: Scope, members: Scope, link: Link) -> tuple[Ints, Ints]:
    pairs = [
        (households.evaluate(left), members.evaluate(right))
        for left, right in zip(link.left, link.right, strict=True)
    ]
    both = keys.combined([keys.identities(pair) for pair in pairs])
    own, key = both[: len(households.frame)], both[len(households.frame) :]
    if not np.isin(own, key[key >= 0]).any():
        here, there = (some(column.entries.spellings[:-1][:3]) for column in pairs[0])
        raise PovspecError(
            f"no household matches a row of {link.source.file}: the key is {here} on one side "
            f"and {there} on the other"
        )
    return own, key


def _row_of_each(own: Ints, key: Ints, members: Scope, link: Link) -> Ints:
    size = max(int(own.max()), int(key.max())) + 2
    repeated = (np.bincount(key[key >= 0], minlength=size) > 1)[key]
    if repeated.any():
        cells = [members.evaluate(tree).texts().filter(repeated).to_pylist() for tree in link.right]
        examples = dict.fromkeys(" ".join(parts) for parts in zip(*cells, strict=True))
        raise PovspecError(
            f"{members.frame.origin.cite(repeated)}: the key {some(map(text, link.right))} repeats "
            f"({some(examples)}), and one row each is expected. If this is a roster, summarise "
            "it under columns, or pick one row with where"
        )
    rows = np.full(size, -1)
    rows[key[key >= 0]] = np.flatnonzero(key >= 0)
    return rows[own]


def _add(columns: dict[str, Column], column: Column, file: str) -> None:
    """A column that two files share is ambiguous unless they agree."""
    held = columns.setdefault(column.name, column)
    if held is not column and (differs := same_answers(held, column) == 0).any():
        raise PovspecError(
            f"{column.name} is in {file} too, with other values ({held.origin.cite(differs)}). "
            "Take what you need from that file under columns, with new names"
        )

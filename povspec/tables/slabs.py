"""A whole table as slabs: frames that each fit in memory. Those of a census wait on disk."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa

from povspec.disk import sizes
from povspec.disk.array import Collector
from povspec.disk.scratch import Tape
from povspec.files.column import Column, Origin
from povspec.files.frame import Frame, Ledger, stack
from povspec.files.numerals import Proofs
from povspec.files.stacking import add_labels


@dataclass(frozen=True, eq=False)
class Slabs:
    frames: list[Frame]
    origin: Origin
    ledger: Ledger

    @classmethod
    def of(cls, parts: Iterable[Frame]) -> "Slabs":
        files, shelf = dict[str, int](), _Shelf()
        groups = _groups(map(shelf.noting_labels, parts))
        stacked: Iterator[Frame] = (stack(group, files) for group in groups)
        first = next(stacked)
        if len(first) <= sizes.HELD:
            return cls([first], first.origin, first.ledger)
        rows, ledger = Collector(), Counter[str]()
        stacked, places = chain([first], stacked), []
        del first
        for frame in stacked:
            places.append((slice(rows.size, rows.size + len(frame)), shelf.put(frame)))
            rows.add(frame.origin.rows)
            ledger += frame.ledger
        whole = rows.on_disk()
        origins = [Origin(tuple(files), whole.part(span)) for span, _ in places]
        frames = [
            Frame(_Shelved(shelf, place, origin), origin)
            for (_, place), origin in zip(places, origins, strict=True)
        ]
        return cls(frames, Origin(tuple(files), whole[:]), ledger)

    def __iter__(self) -> Iterator[tuple[slice, Frame]]:
        """Each slab, with its rows in the whole."""
        ends = np.cumsum([len(frame) for frame in self.frames]).tolist()
        return ((slice(end - len(f), end), f) for f, end in zip(self.frames, ends, strict=True))


def _groups(parts: Iterable[Frame]) -> Iterator[list[Frame]]:
    """A group ends once it is too long to hold, so a first group that is not is the only one."""
    group, rows = list[Frame](), 0
    for part in parts:
        if rows > sizes.HELD and len(part):
            yield group
            group, rows = [], 0
        group.append(part)
        rows += len(part)
    yield group


class _Shelf:
    """Cells on disk. A column's labels and decimal mark are those of all its slabs."""

    def __init__(self) -> None:
        self._heads: dict[str, Column] = {}  # all but the cells
        self._labels: dict[str, dict[str, str]] = defaultdict(dict)
        self._proofs: dict[str, Proofs] = defaultdict(Proofs)

    @cached_property
    def _tape(self) -> Tape:
        return Tape()

    def noting_labels(self, part: Frame) -> Frame:
        for name, column in part.columns.items():
            add_labels(self._labels[name], column)
        return part

    def put(self, frame: Frame) -> dict[str, tuple[int, int]]:
        places = {}
        for name, column in frame.columns.items():
            nowhere = Origin((), np.arange(0))
            head = self._heads.setdefault(name, replace(column, cells=pa.nulls(0), origin=nowhere))
            self._proofs[name] += replace(column, marks=head.marks).proofs()
            start = self._tape.size
            self._tape.append(np.frombuffer(pickle.dumps(column.cells), np.uint8))
            places[name] = start, self._tape.size
        return places

    def get(self, name: str, place: tuple[int, int], origin: Origin) -> Column:
        cells = pickle.loads(self._tape.read(*place).data)  # only ever what `put` wrote
        head, labels = self._heads[name], self._labels[name]
        marks = head.marks.settled(self._proofs[name])
        return replace(head, cells=cells, origin=origin, labels=labels, marks=marks)


@dataclass(frozen=True, eq=False)
class _Shelved(Mapping[str, Column]):
    """One slab's columns, each read as it is asked for."""

    shelf: _Shelf
    places: Mapping[str, tuple[int, int]]
    origin: Origin

    def __getitem__(self, name: str) -> Column:
        return self.shelf.get(name, self.places[name], self.origin)

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

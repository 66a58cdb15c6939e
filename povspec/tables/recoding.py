"""`recode`: some of a column's answers replaced by others, before anything reads the column."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa

from povspec.errors import Faults, PovspecError, located
from povspec.files.column import Column
from povspec.files.frame import FrameLoader, Source
from povspec.files.ledger import Ledger, entry
from povspec.language import words
from povspec.tables.database import Database
from povspec.tables.near_misses import refuse_near_miss
from povspec.tables.table import Table

Changes = Mapping[str, str | None]  # each answer as the spec spells it, and what it becomes


def recoded(
    source: Source, recode: Mapping[str, Changes], database: Database, place: str, strict: bool
) -> Source:
    """The table after `recode`. Unless `strict`, a column that the table lacks is passed over."""
    faults = Faults()
    by_column = {}
    for name, changes in recode.items():
        if strict or name in source.names:
            with faults.collect(place):
                by_column[source.names.resolve(name)] = changes
    faults.stop()

    def parts(wanted: Sequence[str]) -> Iterator[FrameLoader]:
        if not by_column.keys() & set(wanted):
            yield from source.parts(wanted)
            return
        table = Table.read(database, source, wanted)
        ledger = Counter(table.ledger)
        recodings = {}
        for name in by_column.keys() & set(wanted):
            whole = table.profile(name)
            with located(place):
                recodings[name] = _Recoding.of(whole, by_column[name])
                ledger += _absent_answers(whole, by_column[name], strict)
        for frame in table.frames():
            changed = {name: recodings[name].applied_to(frame.columns[name]) for name in recodings}
            yield partial(replace, frame, columns={**frame.columns, **changed}, ledger=ledger)
            ledger = Counter()
        database.drop(table.name)

    return replace(source, parts=parts)


def _codes_meant(typed: str, column: Column) -> list[str]:
    """The codes that a typed answer stands for. Accents count only if they tell two apart."""
    labels = dict.fromkeys(column.entries.codes, "") | dict(column.labels)
    wanted = words.code(typed)
    if wanted in labels:
        return [wanted]
    exact = [code for code, label in labels.items() if label and words.code(label) == wanted]
    if exact or not wanted:
        return exact
    loose = [
        code
        for code, label in labels.items()
        if words.loosely(label or code) == words.loosely(typed)
    ]
    return loose if len(loose) == 1 else []


def _absent_answers(column: Column, changes: Changes, strict: bool) -> Ledger:
    """A ledger entry for each answer that no cell has. One that looks like a slip is a fault."""
    ledger = Ledger()
    for typed in changes:
        if typed and not _codes_meant(typed, column):
            if not words.is_numeral(typed):
                known = [*column.labels.values(), *column.entries.spellings]
                targets = {words.code(new) for new in changes.values() if new}
                others = [text for text in known if words.code(text) not in targets]
                refuse_near_miss(column.name, typed, others, strict=strict)
            rows = int(column.entries.counts.sum())
            ledger[entry("no_match", column=column.name, value=f'"{typed}"')] = rows
    return ledger


@dataclass(frozen=True)
class _Recoding:
    """One column's changes, settled from the whole column so that all its parts change alike."""

    cells: Mapping[str, str | None]  # the new cell for each code that changes; "" is the blank
    labels: Mapping[str, str]  # after the changes

    @classmethod
    def of(cls, column: Column, changes: Changes) -> "_Recoding":
        cells: dict[str, str | None] = {}
        for typed, new in changes.items():
            for code in _codes_meant(typed, column):
                if code in cells:
                    raise PovspecError(f'the answer "{typed}" of {column.name} is recoded twice')
                cells[code] = new
        return cls._with_labels(cells, column.labels) if column.labels else cls(cells, {})

    @classmethod
    def _with_labels(cls, changes: Changes, labels: Mapping[str, str]) -> "_Recoding":
        """A labelled column keeps its codes. A new text joins the code that has it as its label.

        Failing that, it becomes the label. An answer that is given a new number takes its label
        along, unless other answers have that number too.
        """
        by_label = {words.code(label): code for code, label in labels.items()}
        new_labels = {code: label for code, label in labels.items() if code not in changes}
        cells: dict[str, str | None] = {}
        for code, new in changes.items():
            target = None if new is None else words.code(new)
            if new is None or target is None:
                cells[code] = None
            elif words.is_numeral(target):
                cells[code] = target
                is_alone = [words.code(other or "") for other in changes.values()].count(
                    target
                ) == 1
                if is_alone and code in labels:
                    new_labels.setdefault(target, labels[code])
            else:
                cells[code] = joined = by_label.setdefault(target, code or target)
                new_labels.setdefault(joined, new)
        return cls(cells, new_labels)

    def applied_to(self, column: Column) -> Column:
        """The column, or a part of it, after the changes."""
        entries = column.entries
        pairs = zip(entries.codes, entries.spellings, strict=True)
        texts = [self.cells.get(code, spelling) or None for code, spelling in pairs]
        numerals = {text for text in self.cells.values() if text and words.is_numeral(text)}
        if column.is_text and column.marks.decimal == ",":
            texts = [text.replace(".", ",") if text in numerals else text for text in texts]
        cells = pa.array(texts, pa.string())
        if not column.is_text and numerals >= set(filter(None, self.cells.values())):
            are_whole = pa.types.is_integer(entries.cells.type) and all(
                text.lstrip("-").isdigit() for text in numerals
            )
            cells = cells.cast(pa.int64() if are_whole else pa.float64())
        return replace(
            column,
            cells=cells.take(entries.index.astype(int) % len(cells)),
            labels=self.labels,
            vouched=frozenset(float(code) for code in numerals if self.cells.get(code) == code),
            profile=None,
        )

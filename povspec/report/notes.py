"""Fits a note's stock sentences to its exhibit, so that none explains what is not there."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

from povspec.exhibits import Chart, Exhibit, Figure, Note, Part, Table
from povspec.phrases import joined, phrase, pieces_of
from povspec.plugin.cells import ONE_CLUSTER, SMALL_CELLS, WITHHELD_CELL

WEIGHTED = phrase("Figures are weighted.")
FEW_HOLDERS = phrase("So is a mean that rests on one or two households that differ from the rest.")
_UNWEIGHTED = phrase("The survey has no weights.")


def with_true_note(exhibit: Exhibit, *, has_weights: bool) -> Exhibit:
    """The exhibit, and any within it, with only the stock sentences that apply."""
    if isinstance(exhibit, Part):
        inside = [with_true_note(each, has_weights=has_weights) for each in exhibit.exhibits]
        return replace(exhibit, exhibits=inside)
    changes: dict[str, str] = {} if has_weights else {WEIGHTED: _UNWEIGHTED}
    if isinstance(exhibit, Note):
        return replace(exhibit, text=_changed(exhibit.text, changes))
    if not isinstance(exhibit, Table | Chart):
        return exhibit
    if not any(text.endswith(WITHHELD_CELL) for text in _texts(exhibit)):
        changes |= {SMALL_CELLS: "", FEW_HOLDERS: ""}
    if isinstance(exhibit, Table) and not _lacks_an_interval(exhibit):
        changes[ONE_CLUSTER] = ""
    return replace(exhibit, note=_changed(exhibit.note, changes))


def _texts(exhibit: Table | Chart) -> Iterator[str]:
    """All that may carry the mark of a small cell."""
    if isinstance(exhibit, Chart):
        yield from exhibit.categories
        return
    for row in exhibit.rows:
        for cell in row:
            yield cell.mark if isinstance(cell, Figure) else str(cell)


def _lacks_an_interval(table: Table) -> bool:
    figures = [cell for row in table.rows for cell in row if isinstance(cell, Figure)]
    spreads = [spread for figure in figures for spread in (figure.low, figure.se)]
    return any(spread is not None and not math.isfinite(spread) for spread in spreads)


def _changed(note: str, changes: Mapping[str, str]) -> str:
    sentences = pieces_of(note)
    if changes.keys().isdisjoint(sentences):
        return note
    return joined(filter(None, (changes.get(sentence, sentence) for sentence in sentences)))

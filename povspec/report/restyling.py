"""An author's choices for one exhibit: its models, digits, stars, caption and note."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from povspec.errors import PovspecError
from povspec.exhibits import Cell, Chart, Figure, Table, estimate_figure
from povspec.language.paper_keys import PaperExhibit
from povspec.phrases import Phrase, joined, phrase

_STARS = {0.01: "***", 0.05: "**", 0.1: "*"}
_STARS_NOTE = phrase("* p < 0.1, ** p < 0.05, *** p < 0.01.")
_MODEL_HEADINGS = ("Model", "Less", "Index", "Against", "Targeting")  # of columns that list models


def without_models(exhibit: Table | Chart, left_out: Collection[str]) -> Table | Chart:
    """The exhibit less these models' rows or lines, for results that were worked out for all."""
    if isinstance(exhibit, Chart):
        return replace(exhibit, series=[one for one in exhibit.series if one.name not in left_out])
    listing = [index for index, title in enumerate(exhibit.columns) if title in _MODEL_HEADINGS]
    kept = [
        number
        for number, row in enumerate(exhibit.rows)
        if not any(row[index] in left_out for index in listing)
    ]
    strong = [kept.index(number) for number in exhibit.strong if number in kept]
    return replace(exhibit, rows=[exhibit.rows[number] for number in kept], strong=strong)


def restyled(exhibit: Table | Chart, choices: PaperExhibit, models: Sequence[str]) -> Table | Chart:
    """The exhibit as its author wants it. `models` are the names of all the study's models."""
    model_labels = {name: choices.labels[name] for name in models if name in choices.labels}
    if isinstance(exhibit, Table):
        exhibit = _with_table_labels(exhibit, model_labels)
    else:
        if choices.stars or choices.digits is not None:
            raise PovspecError(f"stars and digits are for tables, and {exhibit.title} is a figure")
        series = [replace(one, name=_renamed(one.name, model_labels)) for one in exhibit.series]
        exhibit = replace(exhibit, series=series)
        lists_models = set(exhibit.categories) <= set(models)
        if lists_models:
            categories = [model_labels.get(name, name) for name in exhibit.categories]
            exhibit = replace(exhibit, categories=categories)
    if choices.caption is not None:
        exhibit = replace(exhibit, title=choices.caption)
    if choices.note is not None:
        exhibit = replace(exhibit, note=choices.note)
    if isinstance(exhibit, Table) and choices.digits is not None:
        columns = [_rounded(cells, choices.digits) for cells in zip(*exhibit.cells(), strict=True)]
        exhibit = replace(exhibit, rows=[list(row) for row in zip(*columns, strict=True)])
    if isinstance(exhibit, Table) and choices.stars:
        exhibit = _starred(exhibit)
    return exhibit


def _rounded(column: Sequence[Cell], digits: int) -> list[Cell]:
    """Counts stay whole, p-values keep their three decimals, and small figures keep their size.

    Decimals that suit a percent would leave nothing of a ratio beside it, such as M0. So where a
    column's figures of one kind are all under 1, the largest keeps two significant digits.
    """
    figures = [cell for cell in column if isinstance(cell, Figure) and not cell.is_p_value]
    largest: dict[int, float] = {}  # by their own decimals, which tell a ratio from a percent
    for figure in figures:
        if math.isfinite(figure.value):
            largest[figure.digits] = max(abs(figure.value), largest.get(figure.digits, 0.0))

    def rounded(cell: Cell) -> Cell:
        if not isinstance(cell, Figure) or cell.is_p_value or not cell.digits:
            return cell
        if cell.p is not None:
            return estimate_figure(cell.value, cell.se, cell.p, digits)
        needed = max(_decimals(largest.get(cell.digits, 0.0), 2), digits)
        if not round(cell.value, needed):
            needed = max(_decimals(abs(cell.value), 1), needed)
        return replace(cell, digits=max(min(needed, cell.digits), digits), significant=False)

    return list(map(rounded, column))


def _decimals(size: float, significant: int) -> int:
    """The decimals that show so many significant digits of a number under 1; otherwise 0."""
    return significant - 1 - math.floor(math.log10(size)) if 0 < size < 1 else 0


def _starred(table: Table) -> Table:
    cells = table.cells()
    if not any(isinstance(cell, Figure) and cell.p is not None for row in cells for cell in row):
        raise PovspecError("stars are for coefficients, and this table has none")
    rows = [[_with_stars(cell) for cell in row] for row in cells]
    return replace(table, rows=rows, note=joined(filter(None, [table.note, _STARS_NOTE])))


def _with_stars(cell: Cell) -> Cell:
    if not isinstance(cell, Figure) or cell.p is None or math.isnan(cell.p):
        return cell
    return replace(
        cell, mark=next((stars for below, stars in _STARS.items() if cell.p < below), "")
    )


def _with_table_labels(table: Table, model_labels: Mapping[str, str]) -> Table:
    """Models head columns, or are listed in the columns that are headed for them."""

    def renamed(heading: str, cell: Cell) -> Cell:
        lists_models = heading in _MODEL_HEADINGS
        return _renamed(cell, model_labels) if lists_models and isinstance(cell, str) else cell

    note = table.note
    if table.footer and model_labels:  # the note of a table of regressions lists its models
        note = _renamed_in_lists(note, model_labels)
    return replace(
        table,
        columns=[_renamed(heading, model_labels) for heading in table.columns],
        rows=[list(map(renamed, table.columns, row)) for row in table.rows],
        note=note,
    )


def _renamed_in_lists(text: str, model_labels: Mapping[str, str]) -> str:
    """The text with labels for the models that it lists. A phrase stays one."""
    names = "|".join(map(re.escape, model_labels))
    listed = rf"(?:^|(?<=, )|(?<=For ))({names})(?=$|,| \()"
    english = re.sub(listed, lambda match: model_labels[match[1]], text)
    if not isinstance(text, Phrase):
        return english if english != text else text
    values = {
        name: _renamed_in_lists(value, model_labels) if isinstance(value, str) else value
        for name, value in text.values.items()
    }
    return Phrase(english, text.template, values)


def _renamed(text: str, model_labels: Mapping[str, str]) -> str:
    """A model's name, alone or before its group as in `ols urban[yes]`, with its label instead."""
    for name in sorted(model_labels, key=len, reverse=True):
        if re.fullmatch(rf"{re.escape(name)}(,? \S+\[.*\])?", text):
            return model_labels[name] + text[len(name) :]
    return text

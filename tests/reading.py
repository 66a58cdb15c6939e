"""Reads a file as a spec would, for the tests of each format."""

from pathlib import Path

import xlsxwriter

from povspec.files.opening import open_files
from povspec.language.spec import File
from povspec.plugin.registry import Registry
from povspec.tables.table import read_whole


def opened(path, words=(), **options):
    return open_files(File(path=str(path), **options), Path(), frozenset(words), Registry().reader)


def columns(path, *wanted, **options):
    source = opened(path, wanted, **options)
    return read_whole(source, wanted or source.names.all).columns


def cells(path, *wanted, **options):
    """Each column as a list, with None for an empty cell."""
    return {
        name: [None if cell == "" else cell for cell in column.cells.to_pylist()]
        for name, column in columns(path, *wanted, **options).items()
    }


def notes_on(path, **options):
    return " ".join(map(str, opened(path, **options).notes))


def workbook(path, rows, merges=(), formats=None):
    """`merges` are ranges such as "A2:A11"; `formats` are number formats by column position."""
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        sheet = book.add_worksheet()
        styles = {i: book.add_format({"num_format": text}) for i, text in (formats or {}).items()}
        for span in merges:
            sheet.merge_range(span, "")
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if isinstance(cell, tuple):  # a formula and its saved value
                    sheet.write_formula(i, j, cell[0], None, cell[1])
                elif cell is not None:
                    sheet.write(i, j, cell, styles.get(j))
    return path

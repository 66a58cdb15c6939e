"""Registers the built-in exports."""

import povspec.plugin as pp
from povspec.export import calculator, page, sql
from povspec.export.card.page import card
from povspec.export.xlsform.form import xlsform


@pp.hookimpl
def povspec_exporters() -> list[pp.Exporter]:
    """The forms in which `povspec export` writes a tool, each with its file suffixes."""
    return [
        pp.Exporter("card", card, (".html", ".tex")),
        pp.Exporter("xlsx", calculator.xlsx, (".xlsx",)),
        pp.Exporter("xlsform", xlsform, (".xlsx",)),
        pp.Exporter("sql", sql.sql, (".sql", ".txt")),
        pp.Exporter("html", page.html, (".html",)),
    ]

"""Registers the built-in report formats. Each imports its writer only when it is asked for."""

import json

import povspec.plugin as pp


def html(report: pp.Report) -> dict[str, bytes]:
    """One page that needs no network."""
    from povspec.report.writers.html import html_files

    return html_files(report.page, report.templates)


def latex(report: pp.Report) -> dict[str, bytes]:
    """A document, with each table and figure also in a file of its own."""
    from povspec.report.writers.latex import latex_files

    return latex_files(report.page, report.templates)


def xlsx(report: pp.Report) -> dict[str, bytes]:
    """A workbook with a sheet for each table."""
    from povspec.report.writers.workbook import workbook_files

    return workbook_files(report.page)


def results_json(report: pp.Report) -> dict[str, bytes]:
    """The numbers, for other programs. It is always written."""
    text = json.dumps(report.summary, indent=1, ensure_ascii=False, allow_nan=False)
    return {"results.json": f"{text}\n".encode()}


@pp.hookimpl
def povspec_formats() -> list[pp.Format]:
    """The forms in which a report is written, each with the name of its main file."""
    return [
        pp.Format("html", html, "report.html"),
        pp.Format("latex", latex, "report.tex"),
        pp.Format("xlsx", xlsx, "report.xlsx"),
        pp.Format("json", results_json, "results.json"),
    ]

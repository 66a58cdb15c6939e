"""The report as LaTeX. Each table and figure is also a file of its own, for a paper's \\input."""

import math
from itertools import chain
from pathlib import Path

from povspec.exhibits import Part, Table
from povspec.plugin.report import Page, Placed
from povspec.report.writers.charts import Printer
from povspec.report.writers.panels import breakable, panels_of
from povspec.report.writers.tabular import lines_in, tabular_of
from povspec.report.writers.templating import Latex, Templates, escape_latex
from povspec.report.writers.typography import with_minus_signs
from povspec.spare_cores import SharedWork
from povspec.translation import ENGLISH, Language

_BATCH = 20  # charts, which one process draws together
_SHORT = 34  # lines, up to which a table is kept on one page
# A paper that loads no font encoding has no straight quotation mark.
_QUOTATION_MARK = "\\ProvideTextCommandDefault{\\textquotedbl}{''}%\n"


def wrapping(text: str) -> Latex:
    """The text escaped for LaTeX, with line breaks allowed inside very long words."""
    return Latex(r"\allowbreak{}".join(map(escape_latex, breakable(text))))


def latex_templates(overrides: Path | None = None, language: Language = ENGLISH) -> Templates:
    """The LaTeX templates, with their filters."""
    templates = Templates(overrides, latex=True, language=language)
    templates.environment.filters |= {"wrapping": wrapping, "minus": with_minus_signs}
    return templates


def latex_files(page: Page, overrides: Path | None = None) -> dict[str, bytes]:
    """report.tex and the files of its tables and figures, by relative path."""
    charts = [placed for placed in page.walk() if placed.kind == "chart"]
    exhibits = [placed.exhibit for placed in charts]
    batches = [exhibits[start : start + _BATCH] for start in range(0, len(charts), _BATCH)]
    with SharedWork(Printer.of(page).pdfs, batches) as pictures:
        files = _tex_files(page, overrides)
        for placed, picture in zip(charts, chain(*pictures.results()), strict=True):
            files[f"figures/{placed.slug}.pdf"] = picture
    return files


def _tex_files(page: Page, overrides: Path | None) -> dict[str, bytes]:
    files = {}
    bodies = {}
    templates = latex_templates(overrides, page.language)
    for placed in page.walk():
        if placed.kind in ("headlines", "bullets", "portraits"):
            bodies[placed.slug] = Latex(templates.render(f"{placed.kind}.tex.j2", placed=placed))
        elif placed.kind == "explorer":  # its section has the same figures as tables
            bodies[placed.slug] = Latex("")
        if placed.kind not in ("table", "chart"):
            continue
        folder = "tables" if placed.kind == "table" else "figures"
        files[f"{folder}/{placed.slug}.tex"] = for_a_paper(templates, placed).encode()
        bodies[placed.slug] = Latex(_rendered(templates, placed, paper=False, wide=True))
    report = templates.render(
        "report.tex.j2",
        page=page,
        bodies=bodies,
        rooms=_rooms(page),
        overleaf=_after_the_brief(page),
        hyphenation=_babel_locale(page.language),
    )
    return {"report.tex": report.encode(), **files}


def _after_the_brief(page: Page) -> Placed | None:
    """The first folded part of the first section, which leaves the brief a page of its own."""
    inside = page.parts[0].inside if page.parts else ()
    return next((p for p in inside if isinstance(p.exhibit, Part) and p.exhibit.folded), None)


def _rooms(page: Page) -> dict[str, int]:
    """The lines that must be left on a page for a short table, or headings with what follows."""
    rooms = {}
    headings: list[Placed] = []
    for placed in page.walk():
        if placed.kind == "part":
            headings.append(placed)
            continue
        lines = lines_in(placed.exhibit) if isinstance(placed.exhibit, Table) else math.inf
        if headings or lines <= _SHORT:
            needed = 0.8 * lines + 4 if lines <= _SHORT else 9  # a table has smaller type
            rooms[[*headings, placed][0].slug] = math.ceil(needed) + 3 * len(headings)
        headings = []
    return rooms


def _babel_locale(language: Language) -> dict[str, str] | None:
    """The code and the name by which LaTeX's babel knows the language. English needs none."""
    if language == ENGLISH:
        return None
    from babel import Locale

    code = language.code.partition("-")[0]
    name = Locale("en").languages.get(code, "")
    return {"code": code, "name": name.lower()} if name.isascii() and name.isalpha() else None


def for_a_paper(templates: Templates, placed: Placed, wide: bool | None = None) -> str:
    """A table or chart as a float. A chart's PDF goes beside the file, under the same name.

    `wide` says whether it spans two columns. By default a chart does, and a table if it must.
    """
    text = _rendered(templates, placed, paper=True, wide=wide)
    return _QUOTATION_MARK + text if r"\textquotedbl" in text else text


def _rendered(templates: Templates, placed: Placed, *, paper: bool, wide: bool | None) -> str:
    table = placed.exhibit
    if not isinstance(table, Table):
        return templates.render("chart.tex.j2", placed=placed, paper=paper, wide=wide is not False)
    return templates.render(
        "table.tex.j2",
        placed=placed,
        paper=paper,
        panels=panels_of(table),
        tabular=tabular_of(table, wide) if paper else None,
    )

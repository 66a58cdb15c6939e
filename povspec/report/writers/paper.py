"""One table or figure as the files that go into a paper."""

import re
from dataclasses import replace
from pathlib import Path, PurePath

from povspec.errors import PovspecError
from povspec.exhibits import Chart
from povspec.plugin.report import Page, Placed
from povspec.report.writers.charts import Printer
from povspec.report.writers.contents import noun_of
from povspec.report.writers.latex import for_a_paper, latex_templates
from povspec.report.writers.templating import Latex, Templates
from povspec.report.writers.typography import with_minus_signs

SUFFIXES = {"table": (".tex", ".html"), "chart": (".tex", ".pdf", ".svg", ".png")}


def paper_files(
    page: Page, placed: Placed, file: str, wide: bool | None, overrides: Path | None = None
) -> dict[str, bytes]:
    """The file of this name, in the format of its suffix; and beside a figure's .tex, its PDF."""
    path = PurePath(file)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES[placed.kind]:
        formats = ", ".join(SUFFIXES[placed.kind])
        raise PovspecError(f"{file}: a {noun_of(placed)} is written as one of {formats}")
    if suffix == ".tex" and not re.fullmatch(r"[A-Za-z0-9_.-]+", path.stem):
        raise PovspecError(
            f"{file}: its name becomes a LaTeX label, so use only A to Z, digits, - and _"
        )
    if suffix == ".html":
        templates = Templates(overrides, language=page.language)
        templates.environment.filters["minus"] = with_minus_signs
        values = {"table": placed.exhibit, "language": page.language}
        return {file: templates.render("table-for-paper.html.j2", **values).encode()}
    placed = replace(placed, slug=Latex(path.stem))
    files = {}
    if isinstance(placed.exhibit, Chart):
        wide = bool(placed.exhibit.categories) if wide is None else wide
        printer = Printer.of(page, wide)
        if suffix != ".tex":
            return {file: printer.picture(placed.exhibit, suffix[1:])}
        files[f"{path.stem}.pdf"] = printer.picture(placed.exhibit, "pdf")
    files[file] = for_a_paper(latex_templates(overrides, page.language), placed, wide).encode()
    return files

"""The report as LaTeX. Each table and figure is also a file of its own, for a paper's \\input."""

from pathlib import Path

from povspec.exhibits import Table
from povspec.plugin.report import Page
from povspec.report.writers.charts import draw
from povspec.report.writers.panels import breakable, panels_of
from povspec.report.writers.templating import Latex, Templates, escape_latex


def wrapping(text: str) -> Latex:
    """The text escaped for LaTeX, with line breaks allowed inside very long words."""
    return Latex(r"\allowbreak{}".join(map(escape_latex, breakable(text))))


def latex_files(page: Page, overrides: Path | None = None) -> dict[str, bytes]:
    """report.tex and the files of its tables and figures, by relative path."""
    files = {}
    bodies = {}
    templates = Templates(overrides, latex=True)
    templates.environment.filters["wrapping"] = wrapping
    for placed in page.walk():
        if isinstance(placed.exhibit, Table):
            body = templates.render("table.tex.j2", placed=placed, panels=panels_of(placed.exhibit))
            files[f"tables/{placed.slug}.tex"] = body.encode()
        elif placed.kind == "chart":
            body = templates.render("chart.tex.j2", placed=placed)
            files[f"figures/{placed.slug}.tex"] = body.encode()
            files[f"figures/{placed.slug}.pdf"] = draw(page, placed, "pdf")
        else:
            continue
        bodies[placed.slug] = Latex(body)
    report = templates.render("report.tex.j2", page=page, bodies=bodies)
    return {"report.tex": report.encode(), **files}

"""The report as one HTML file that needs no network."""

import base64
import hashlib
from functools import partial
from pathlib import Path

from povspec.exhibits import Table
from povspec.plugin.report import Page, Placed
from povspec.report.writers.charts import Printer
from povspec.report.writers.palette import model_looks
from povspec.report.writers.panels import Panel, panels_of
from povspec.report.writers.plots import plot_of
from povspec.report.writers.templating import Templates
from povspec.report.writers.typography import with_minus_signs

_ROOM = 116  # digits across a laptop's page, and across A4 in the print style


def html_files(page: Page, overrides: Path | None = None) -> dict[str, bytes]:
    """report.html, by name. Templates in the folder `overrides` replace the built-in ones."""
    return {"report.html": render_html(page, "report.html.j2", overrides).encode()}


def render_html(page: Page, template: str, overrides: Path | None = None) -> str:
    """A page as HTML from the named template."""

    def picture(placed: Placed) -> str:
        """A chart as print has it, for an `img`."""
        svg = Printer.of(page).picture(placed.exhibit, "svg")
        return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()

    looks = model_looks(page.models)
    templates = Templates(overrides, language=page.language)
    templates.environment.filters |= {"minus": with_minus_signs, "sha256": _sha256}
    return templates.render(
        template,
        page=page,
        picture=picture,
        plot_of=partial(plot_of, looks=looks, language=page.language),
        looks_of=model_looks,
        panels_of=_panels,
        colours={name: look.colour for name, look in looks.items()},
    )


def _panels(table: Table) -> list[Panel]:
    return panels_of(table, _ROOM)


def _sha256(script: str) -> str:
    """The hash by which the page's security policy lets this one script run."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()

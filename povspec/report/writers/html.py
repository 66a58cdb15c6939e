"""The report as one HTML file that needs no network."""

import base64
from pathlib import Path

from povspec.plugin.report import Page, Placed
from povspec.report.writers.charts import draw
from povspec.report.writers.palette import model_looks
from povspec.report.writers.templating import Templates


def html_files(page: Page, overrides: Path | None = None) -> dict[str, bytes]:
    """report.html, by name. Templates in the folder `overrides` replace the built-in ones."""
    return {"report.html": render_html(page, "report.html.j2", overrides).encode()}


def render_html(page: Page, template: str, overrides: Path | None = None) -> str:
    """A page as HTML from the named template, with its charts embedded as SVG."""

    def picture(placed: Placed) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(draw(page, placed, "svg")).decode()

    colours = {name: look.colour for name, look in model_looks(page.models).items()}
    return Templates(overrides).render(template, page=page, picture=picture, colours=colours)

"""Charts as picture files, the same bytes every time. matplotlib is imported only to draw."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from povspec.exhibits import Chart, Exhibit
from povspec.plugin.report import Page
from povspec.report.writers.palette import Look, model_looks
from povspec.report.writers.print_style import COLUMN, PAGE, Size
from povspec.translation import Language

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SAVING: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"dpi": 600},  # what journals ask of line drawings
}


@dataclass(frozen=True)
class Printer:
    """Draws the charts of one page. It pickles, so another process can do the drawing."""

    looks: Mapping[str, Look]
    language: Language
    size: Size

    @classmethod
    def of(cls, page: Page, wide: bool = True) -> "Printer":
        """For charts as wide as a page's text, or else as one of its two columns."""
        return cls(model_looks(page.models), page.language, PAGE if wide else COLUMN)

    def picture(self, chart: Exhibit, file_format: str) -> bytes:
        """One chart as "svg", "pdf" or "png"."""
        from povspec.report.writers.figures import styled

        buffer = io.BytesIO()
        with styled():
            figure = self._figure(chart)
            figure.savefig(buffer, format=file_format, facecolor="white", **_SAVING[file_format])
        return buffer.getvalue()

    def pdfs(self, charts: Sequence[Exhibit]) -> list[bytes]:
        """A PDF of each chart. They start as pages of one, since embedding a font is slow."""
        from matplotlib.backends.backend_pdf import PdfPages
        from pypdf import PdfReader, PdfWriter

        from povspec.report.writers.figures import styled

        whole = io.BytesIO()
        with styled(), PdfPages(whole, **_SAVING["pdf"]) as pages:
            for chart in charts:
                pages.savefig(self._figure(chart), facecolor="white")
        files = []
        for page in PdfReader(whole).pages:
            writer, buffer = PdfWriter(), io.BytesIO()
            writer.add_page(page)
            writer.write(buffer)
            files.append(buffer.getvalue())
        return files

    def _figure(self, chart: Exhibit) -> "Figure":
        from povspec.report.writers.printing import printed

        assert isinstance(chart, Chart)
        return printed(chart, self.looks, self.size, self.language).as_figure()

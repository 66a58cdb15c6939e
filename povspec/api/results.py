"""What `fit` and `run` return."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from povspec.api.inputs import Columns, PathName, listed
from povspec.errors import PovspecError, one_line, some, unknown
from povspec.exhibits import Exhibit, Note, Part
from povspec.output import Output, write_folders
from povspec.plugin.records import Section
from povspec.plugin.registry import Registry
from povspec.report.sections.answer import answer
from povspec.report.writers.page import Page, lay_out
from povspec.report.writers.terminal import as_text
from povspec.study.results import Study
from povspec.study.summary import summary_of
from povspec.tool.saved.storage import can_save, to_json
from povspec.tool.tool import Tool

if TYPE_CHECKING:
    import pandas as pd

FORMATS = {
    "html": "report.html",
    "latex": "report.tex",
    "xlsx": "report.xlsx",
    "json": "results.json",
}
DEFAULT_FORMATS = "html,latex,json"


def formats_of(formats: Columns) -> list[str]:
    names = [name.lower() for name in listed(formats)]
    for name in names:
        if name not in FORMATS:
            raise unknown("format", name, FORMATS)
    return names


def rendered(
    page: Callable[[], Page], formats: Sequence[str], templates: PathName | None
) -> dict[str, bytes]:
    """The page is laid out only if some format needs it."""
    wanted = [name for name in formats if name != "json"]
    if not wanted:
        return {}

    from povspec.report.writers import html, latex, workbook

    writers = {"html": html.html_files, "latex": latex.latex_files, "xlsx": workbook.workbook_files}
    laid_out, overrides = page(), Path(templates) if templates else None
    return {
        path: body for name in wanted for path, body in writers[name](laid_out, overrides).items()
    }


def as_json(summary: Any) -> bytes:
    return (json.dumps(summary, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


class Shown:
    """Exhibits that print well in a terminal and in a notebook."""

    def __init__(self, title: str, exhibits: Iterable[Exhibit], models: Sequence[str] = ()) -> None:
        self.title, self.exhibits, self._models = title, list(exhibits), models

    def __repr__(self) -> str:
        return as_text([Part(self.title, self.exhibits)])

    def _repr_html_(self) -> str:
        from povspec.report.writers.html import render_html

        page = lay_out(self.title, "", [Part("", self.exhibits)], self._models)
        return render_html(page, "notebook.html.j2")


class Results(Shown):
    """The tools and accuracy of one spec. `results["models"]` reads as results.json does."""

    def __init__(self, study: Study, registry: Registry) -> None:
        simulated = study.provenance.get("data") == "simulated"
        title = study.plan.title
        title += " (simulated data)" * (simulated and "simulated" not in title.lower())
        super().__init__(title, answer(study), list(study.plan.document.spec.models))
        self.study, self._registry = study, registry
        self.tools = {name: model.tool for name, model in study.models.items()}
        self.failures = dict(study.failures)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of results.json."""
        return summary_of(self.study)

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    @property
    def tool(self) -> Tool:
        """The tool, where there is just one."""
        if len(self.tools) > 1:
            raise PovspecError(f"there are several tools: pick from .tools ({some(self.tools, 9)})")
        return next(iter(self.tools.values()))

    def score(self, households: "pd.DataFrame", **options: Columns) -> "pd.DataFrame":
        return self.tool.score(households, **options)

    def page(self) -> Page:
        parts = []
        for section, _ in sorted(self._registry.all(Section), key=lambda pair: pair[0].place):
            try:
                exhibits = section.build(self.study)
            except Exception as error:  # one section must not cost the others, or the tools
                self.failures[f"section {section.name}"] = (
                    f"{type(error).__name__}: {one_line(error)}"
                )
                exhibits = [Note(f"This section could not be made: {one_line(error)}", "warning")]
            parts += [Part(section.title, exhibits)] if exhibits else []
        subtitle = (
            f"{len(self.study.survey):,} households; povspec {self.study.provenance['povspec']}"
        )
        return lay_out(self.title, subtitle, parts, self._models)

    def files(
        self, formats: Columns = DEFAULT_FORMATS, templates: PathName | None = None
    ) -> dict[str, bytes]:
        tools = {
            f"tools/{name}.json": to_json(t).encode()
            for name, t in self.tools.items()
            if can_save(t)
        }
        reports = rendered(self.page, formats_of(formats), templates)
        return {**reports, "results.json": as_json(self.summary), **tools}

    @property
    def inputs(self) -> list[Path]:
        plan = self.study.plan
        return [*plan.inputs, *filter(None, [plan.document.path]), *self._registry.files]

    def write(
        self, out: PathName, formats: Columns = DEFAULT_FORMATS, templates: PathName | None = None
    ) -> None:
        """The reports, results.json and tools/, whole or not at all."""
        write_folders(Output(Path(out), self.files(formats, templates), self.inputs))

"""What `fit` and `run` return."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from povspec.api.exhibiting import (
    coloured,
    labels_of,
    language_of,
    report_parts,
    section_exhibits,
)
from povspec.api.formats import DEFAULT_FORMATS, formats_of, rendered
from povspec.api.inputs import Columns, PathName
from povspec.api.views import Views
from povspec.errors import PovspecError, some
from povspec.exhibits import Exhibit, Part, ReportLink
from povspec.failures import Failures
from povspec.keywords import checked
from povspec.output import Output, write_folders
from povspec.phrases import phrase
from povspec.plugin.registry import Registry
from povspec.plugin.report import Page, Report
from povspec.report.sections.answer import answer
from povspec.report.translating import translated
from povspec.report.writers.page import lay_out
from povspec.report.writers.terminal import as_text
from povspec.study.pickling import with_score_restored
from povspec.study.results import Study
from povspec.study.summary import summary_of
from povspec.tool.saved.storage import can_save, to_json
from povspec.tool.tool import Tool

if TYPE_CHECKING:
    import pandas as pd


class Shown:
    """Exhibits that print well in a terminal and in a notebook."""

    def __init__(self, title: str, exhibits: Iterable[Exhibit], models: Sequence[str] = ()) -> None:
        self.title = title
        self.exhibits = list(exhibits)
        self._models = models

    def __repr__(self) -> str:
        return as_text([Part(self.title, self.exhibits)])

    def _repr_html_(self) -> str:
        from povspec.report.writers.html import render_html

        page = lay_out(self.title, "", [Part("", self.exhibits)], self._models)
        return render_html(page, "notebook.html.j2")


class Results(Shown, Views):
    """The tools and accuracy of one spec. `results["models"]` reads as results.json does."""

    def __init__(
        self, study: Study, registry: Registry, given: "pd.DataFrame | None" = None
    ) -> None:
        simulated = study.provenance.get("data") == "simulated"
        title = study.plan.title
        if simulated and "simulated" not in title.lower():
            title = phrase("{title} (simulated data)", title=title)
        Views.__init__(self, study, registry, given)
        self.links: list[ReportLink] = []  # from the report's header to other reports
        self.failures = dict(study.failures)  # why, by what failed
        self.tracebacks = {**registry.tracebacks, **study.tracebacks}  # of unexpected exceptions
        first_screen = section_exhibits(study, "answer", answer, self._failures)
        Shown.__init__(self, title, first_screen, coloured(study))

    def __getstate__(self) -> dict[str, Any]:
        """Without plugins' code, which is loaded again when a report or a tool needs it."""
        left_out = ("_registry", "_exhibitor", "tools", "wave_tools", "summary")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    @property
    def _failures(self) -> Failures:
        return Failures(self.failures, self.tracebacks)

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """Each model's tool, fitted on the whole survey."""
        return {
            name: with_score_restored(model.tool, self._restore)
            for name, model in self.study.models.items()
        }

    @cached_property
    def wave_tools(self) -> dict[str, Tool]:
        """The tools that were cut or fitted again on a wave, by the names of their files."""
        return {
            stem: with_score_restored(tool, self._restore)
            for stem, tool in self.study.wave_tools.items()
        }

    def _restore(self, method: str, state: Any) -> Any:
        return self._registry.restore(method, state)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The contents of results.json."""
        return summary_of(self.study)

    def __getitem__(self, key: str) -> Any:
        return self.summary[key]

    @property
    def tool(self) -> Tool:
        """The tool, where there is just one."""
        if not self.tools:
            raise PovspecError("there is no tool, as the spec has no models")
        if len(self.tools) > 1:
            raise PovspecError(f"there are several tools: pick from .tools ({some(self.tools, 9)})")
        return next(iter(self.tools.values()))

    def score(self, households: "pd.DataFrame", **options: Any) -> "pd.DataFrame":
        """Score a frame with the only tool. The options are those of `Tool.score`."""
        return self.tool.score(households, **options)

    def page(self) -> Page:
        """The report's exhibits, laid out for any format."""
        labels = labels_of(self.study)
        made = {"answer": self.exhibits}
        parts = [
            replace(part, exhibits=[labels.applied_to(exhibit) for exhibit in part.exhibits])
            for part in report_parts(self.study, self._registry, self._failures, made)
        ]
        households = self.study.plan.overview.households
        subtitle = phrase(
            "{households:,} households; povspec {version}",
            households=households,
            version=self.study.provenance["povspec"],
        )
        page = lay_out(self.title, subtitle, parts, self._models, self.links)
        return translated(page, language_of(self.study))

    @checked
    def files(
        self, formats: Columns = DEFAULT_FORMATS, templates: PathName | None = None
    ) -> dict[str, bytes]:
        """The contents of the reports and saved tools, by path within the output folder."""
        models = self.study.models
        # The user already has the file of a model with `method=saved`.
        new = {name: tool for name, tool in self.tools.items() if not models[name].recipe.saved}
        tools = {
            f"tools/{name}.json": to_json(tool).encode()
            for name, tool in (new | self.wave_tools).items()
            if can_save(tool)
        }
        report = Report(self.summary, self.page, Path(templates) if templates else None)
        reports = rendered(report, formats_of(formats, self._registry))
        return {
            **reports,
            **self._exhibitor.paper_folder(report.templates, self._failures),
            **tools,
        }

    @checked
    def write(
        self, out: PathName, formats: Columns = DEFAULT_FORMATS, templates: PathName | None = None
    ) -> None:
        """Write the reports, results.json and tools/ to `out`, whole or not at all."""
        write_folders(Output(Path(out), self.files(formats, templates), self.inputs))

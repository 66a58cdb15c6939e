"""A study's exhibits: the whole report, or one table or figure of the models that are asked for."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from povspec.errors import Faults, PovspecError, WordingWarning, one_line, unknown
from povspec.exhibits import Chart, Exhibit, Note, Part, Table
from povspec.failures import Failures
from povspec.language.document import Document
from povspec.language.paper_keys import PaperExhibit
from povspec.phrases import phrase
from povspec.plugin.records import Section
from povspec.plugin.registry import Registry
from povspec.plugin.report import Page, Placed
from povspec.plugin.report import Study as PublicStudy
from povspec.report.labels import Labels
from povspec.report.notes import with_true_note
from povspec.report.outline import is_folded, question_at
from povspec.report.restyling import restyled, without_models
from povspec.report.translating import translated_exhibit
from povspec.report.writers.contents import find
from povspec.report.writers.page import lay_out
from povspec.study.results import ModelResult, Study
from povspec.translation import Language, language_named, report_language


def section_exhibits(
    study: Study, section: str, build: Callable[[Any], Sequence[Exhibit]], failures: Failures
) -> Sequence[Exhibit]:
    """A section's exhibits. One that fails must not cost the others, or the tools."""
    public: PublicStudy = study  # so that mypy holds it to what plugins are promised
    has_weights = bool(study.plan.document.spec.survey.weight)
    try:
        return [with_true_note(exhibit, has_weights=has_weights) for exhibit in build(public)]
    except Exception as error:
        failures.add(f"section {section}", error)
        text = phrase("This section could not be made: {why}", why=one_line(error))
        return [Note(text, "warning")]


def report_parts(
    study: Study, registry: Registry, failures: Failures, made: Mapping[str, Sequence[Exhibit]]
) -> list[Part]:
    """Every section that has something to show, in order, with variables under their names.

    `made` has the exhibits of any sections that need not be made again.
    """
    parts: list[Part] = []
    for section, _ in sorted(registry.all(Section), key=lambda pair: pair[0].place):
        exhibits = made.get(section.name) or section_exhibits(
            study, section.name, section.build, failures
        )
        if exhibits:
            folded = is_folded(section.place, len(parts))
            question = question_at(section.place)
            parts.append(Part(section.title, exhibits, folded, question, is_brief=not question))
    return parts


def coloured(study: Study) -> list[str]:
    """The models and then the programmes, in the order that gives each its colour."""
    spec = study.plan.document.spec
    return list(
        dict.fromkeys([*spec.models, *(spec.programmes.options if spec.programmes else ())])
    )


def language_of(study: Study) -> Language:
    """The language of the study's report."""
    spec = study.plan.document.spec
    with warnings.catch_warnings(action="ignore", category=WordingWarning):  # the plan gave those
        language = language_named(spec.language, spec.worded_in())
    return report_language(language)


def labels_of(study: Study, given: Mapping[str, str] | None = None) -> Labels:
    """The labels of the study's variables, of which any that are `given` outrank the spec's."""
    return Labels(study.survey.questions, given or {}, study.plan.groups)


def models_named(study: Study, names: Sequence[str]) -> list[ModelResult]:
    """These models in this order, or all of them if none is named."""
    for name in names:
        if name in study.failures:
            raise PovspecError(f"the model {name} failed: {study.failures[name]}")
        if name not in study.models:
            raise unknown("model", name, study.models)
    return [study.models[name] for name in dict.fromkeys(names or study.models)]


def check_paper(document: Document) -> None:
    """Raise the faults of `report.paper` that show before any fit."""
    faults = Faults()
    for stem, choices in document.spec.report.paper.items():
        for name in choices.models:
            with faults.collect(document.where("report", "paper", stem, "models")):
                if name not in document.spec.models:
                    raise unknown("model", name, document.spec.models)
    faults.stop()


def choices_of(**keywords: Any) -> PaperExhibit:
    """A caller's keywords, checked as the keys of `report.paper` are."""
    try:
        return PaperExhibit.model_validate(keywords)
    except ValidationError as error:
        faults = [f"{fault['loc'][0]}: {fault['msg'].lower()}" for fault in error.errors()]
        raise PovspecError(*faults) from None


class Exhibitor:
    """Gives a study's exhibits one at a time. It keeps the report of each choice of models."""

    def __init__(self, study: Study, registry: Registry) -> None:
        self.study = study
        self.registry = registry
        self._pages: dict[tuple[str, ...], Page] = {}

    def page(self, models: Sequence[str] = ()) -> Page:
        """The report as it would be with only these models. Each keeps its colour."""
        chosen = {model.name: model for model in models_named(self.study, models)}
        if tuple(chosen) not in self._pages:
            study = replace(self.study, models=chosen)
            # A section that needs a model which was left out is just absent.
            parts = report_parts(study, self.registry, Failures(), {})
            self._pages[tuple(chosen)] = lay_out("", "", parts, coloured(study))
        return self._pages[tuple(chosen)]

    def exhibit(
        self, choices: PaperExhibit, kinds: Collection[str], with_labels: bool = True
    ) -> tuple[Page, Placed]:
        """The exhibit as its author wants it, and a page that gives its models their colours."""
        page = self.page(choices.models)
        placed = find(page, choices.exhibit, kinds)
        self._check_labels(choices.labels)
        exhibit = placed.exhibit
        if with_labels:
            exhibit = labels_of(self.study, choices.labels).applied_to(exhibit)
        assert isinstance(exhibit, Table | Chart)
        if choices.models:
            exhibit = without_models(exhibit, set(self.study.models) - set(choices.models))
        placed = replace(placed, exhibit=restyled(exhibit, choices, page.models))
        models = [choices.labels.get(name, name) for name in page.models]
        return replace(page, models=models), placed

    def translated(self, page: Page, placed: Placed) -> tuple[Page, Placed]:
        """The same exhibit and its page, in the study's language."""
        exhibit = translated_exhibit(placed.exhibit, self._language)
        return replace(page, language=self._language), replace(placed, exhibit=exhibit)

    @cached_property
    def _language(self) -> Language:
        return language_of(self.study)

    def _check_labels(self, labels: Mapping[str, str]) -> None:
        questions = self.study.survey.questions.values()
        inputs = [name for question in questions for name in question.inputs]
        known = [*self.study.survey.questions, *inputs, *self.study.plan.groups]
        known += coloured(self.study)
        for name in labels:
            if name not in known:
                raise unknown("variable or model to label", name, dict.fromkeys(known))

    def paper_folder(self, templates: Path | None, failures: Failures) -> dict[str, bytes]:
        """The files of the spec's `report.paper`. One that fails does not cost the others."""
        from povspec.report.writers.paper import paper_files

        files: dict[str, bytes] = {}
        for stem, choices in self.study.plan.document.spec.report.paper.items():
            with failures.noting(f"report.paper.{stem}"):
                page, placed = self.translated(*self.exhibit(choices, ("table", "chart")))
                for suffix in (".tex", ".html") if placed.kind == "table" else (".tex",):
                    files |= paper_files(page, placed, stem + suffix, choices.wide, templates)
        return {f"paper/{name}": body for name, body in files.items()}

"""What the cross-country report takes from one country's study. It holds no household's record."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from povspec.exhibits import Figure, ReportLink
from povspec.phrases import phrase
from povspec.report.sections.cautions import failures, general_cautions
from povspec.report.sections.glossary import counting_unit
from povspec.report.sections.tool_brief import target_warnings
from povspec.study.common_coverage import AtCoverage, at_coverage
from povspec.study.recommendation import featured_model, length_of, recommendation_for
from povspec.study.results import Study
from povspec.tool.listing import questions_of

COMMON_COVERAGE = 0.2


@dataclass(frozen=True, kw_only=True)
class LineBrief:
    """One poverty line, and the model that the country's own first screen features for it."""

    line: str
    definition: str  # the spec's value for it, or "" for a 0/1 column
    rate: float
    model: str
    is_recommended: bool
    label: str  # the model's name, with a remark unless it is recommended
    questions: Sequence[str]
    length: Figure  # in questions; of an interview that stops, the mean
    missed: Figure
    not_poor: Figure
    at_coverage: AtCoverage
    best: str  # by held-out reach, with a remark if its lead is not clear; "" if none
    best_reach: Figure | None


@dataclass(frozen=True, kw_only=True)
class CountryBrief:
    """A country's lines and warnings, under the title of its spec."""

    name: str
    folder: str
    households: int
    unit: str  # what its shares count
    lines: Sequence[LineBrief]
    warnings: Sequence[str]

    @property
    def link(self) -> ReportLink:
        """Its name, which leads to its own report."""
        return ReportLink(self.name, f"{self.folder}/report.html")

    def summary(self) -> dict[str, Any]:
        """Its part of the cross-country results.json."""
        lines = {
            each.line: {"model": each.model, "at_coverage": asdict(each.at_coverage)}
            for each in self.lines
        }
        return {"count": self.unit, "lines": lines, "warnings": self.warnings}


def brief_of(study: Study, title: str, folder: str) -> CountryBrief:
    """The figures and the warnings of its first screen."""
    warnings = failures(study)
    for target in study.by_target:
        for text in target_warnings(study, target):
            with_line = phrase('For the line "{line}": {advice}', line=target, advice=text)
            warnings.append(with_line if len(study.by_target) > 1 else text)
    return CountryBrief(
        name=title,
        folder=folder,
        households=study.plan.overview.households,
        unit=counting_unit(study),
        lines=[_line_brief(study, target) for target in study.by_target],
        warnings=[*warnings, *general_cautions(study)],
    )


def named_apart(briefs: Mapping[str, CountryBrief]) -> dict[str, CountryBrief]:
    """Specs that share a title, as they may under `extends`, get their own names after it."""
    times = Counter(brief.name for brief in briefs.values())
    return {
        stem: replace(brief, name=brief.name + f" ({stem})") if times[brief.name] > 1 else brief
        for stem, brief in briefs.items()
    }


def _line_brief(study: Study, target: str) -> LineBrief:
    advice = recommendation_for(study, target)
    model = featured_model(study, target)
    label = model.name
    if advice is None:
        label = phrase("{name} (in sample)", name=model.name)
    elif advice.model is None:
        label = phrase("{model} (not recommended)", model=model.name)
    verdict = study.verdicts.get(target)
    best = verdict.best.name if verdict else ""
    if verdict and verdict.second and not verdict.clear:
        best = phrase("{model} (no clear winner)", model=best)
    line = study.plan.document.spec.lines.get(target)
    return LineBrief(
        line=target,
        definition=line.value if line else "",
        rate=study.rates[target].estimate,
        model=model.name,
        is_recommended=bool(advice and advice.model),
        label=label,
        questions=questions_of(model.tool),
        length=Figure(length_of(model), 1 if model.interview else 0),
        missed=model.accuracy["undercoverage"].figure(),
        not_poor=model.accuracy["inclusion_error"].figure(),
        at_coverage=at_coverage(study, model, COMMON_COVERAGE),
        best=best,
        best_reach=verdict.best.accuracy["reach"].figure() if verdict else None,
    )

"""What is reported of a model's fit on the whole survey. No fold works this out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from povspec.exhibits import Exhibit
from povspec.messages import Message, as_message, message
from povspec.phrases import joined
from povspec.plugin.findings import Component, Statistic, values_of
from povspec.tool.saved.storage import can_save
from povspec.tool.tool import Tool
from povspec.training.encoding import term_name
from povspec.training.equations import Equation, equations_of
from povspec.training.learned import details_of
from povspec.training.train import Training

_NOT_SAVED = message(
    "tool.not_saved", "This method supplies no state, so it is compared but not saved."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupFit:
    """What the method declared about its fit on one group of `by`."""

    statistics: Sequence[Statistic]
    component: Component | None


@dataclass(frozen=True, eq=False, kw_only=True)
class FinalFit:
    """A model's fit on the whole survey, as plain data: no design matrix and no functions."""

    chosen: tuple[str, ...]  # the indicators
    households: int  # that the method was fitted on
    details: Mapping[str, Any]  # only for results.json
    summary: Message | None  # its main finding, for the first screen
    statistics: Sequence[Statistic]
    component: Component | None  # under `by`, the national one, which scores no household
    groups: Mapping[str, GroupFit]  # under `by`, by names such as "urban[yes]"
    class_shares: Sequence[float]  # percent; none for a ranking
    has_normal_errors: bool  # whether the score predicts log welfare with normal errors
    notes: Sequence[Message]
    warnings: Sequence[Message]  # like notes, but shown on the report's first screen
    equations: Sequence[Equation]
    exhibits: Sequence[Exhibit]

    @classmethod
    def of_saved(
        cls, tool: Tool, notes: Sequence[Message], warnings: Sequence[Message]
    ) -> "FinalFit":
        """What a saved tool itself tells of its fit."""
        return cls(
            chosen=tool.indicators,
            households=int(tool.provenance.get("households", 0)),
            details={},
            summary=None,
            statistics=(),
            component=None,
            groups={},
            class_shares=(),
            has_normal_errors=False,
            notes=notes,
            warnings=warnings,
            equations=(),
            exhibits=(),
        )

    def components_that_score(self, title: str) -> dict[str, Component]:
        """Its component, under `title`; or with `by`, each group's, as "title, urban[yes]"."""
        components: dict[str, Component | None] = {
            joined([title, name], ", "): group.component for name, group in self.groups.items()
        }
        components = components or {title: self.component}
        return {name: component for name, component in components.items() if component}


def final_fit(
    training: Training,
    *,
    exhibits: Sequence[Exhibit],
    statistics: Sequence[Statistic],
    class_shares: Sequence[float],
    warnings: Sequence[Message],
) -> FinalFit:
    """Gather what the report shows of a training.

    `statistics` and `warnings` are the study's, and follow those of the method and selectors.
    """
    fit = training.learned.fit
    equations = equations_of(training.recipe, training.learned)
    details = details_of(fit)
    declared = list(fit.statistics)
    for selection in training.selections:
        details |= details_of(selection)
        declared += selection.statistics
    details |= values_of(statistics)
    if class_shares:
        details["shares"] = class_shares
    groups = {
        term_name(training.recipe.by, label): GroupFit(
            statistics=group.fit.statistics, component=group.fit.component
        )
        for label, group in training.learned.groups.items()
    }
    notes = list(training.notes)
    if not can_save(training.tool):
        notes.append(_NOT_SAVED)
    notes += [note for equation in equations for note in equation.notes]
    return FinalFit(
        chosen=training.chosen,
        households=training.households,
        details=details,
        summary=as_message(fit.summary) if fit.summary else None,
        statistics=[*declared, *statistics],
        component=fit.component,
        groups=groups,
        class_shares=class_shares,
        has_normal_errors=fit.link == "normal" and training.recipe.method.learns == "welfare",
        notes=notes,
        warnings=[*map(as_message, fit.warnings), *warnings],
        equations=equations,
        exhibits=exhibits,
    )


def exhibits_of(training: Training) -> list[Exhibit]:
    """The selectors' tables and charts, then the method's."""
    exhibits = [exhibit for selection in training.selections for exhibit in selection.exhibits()]
    return [*exhibits, *training.learned.fit.exhibits()]


def no_exhibits(why: str) -> Message:
    """The warning for a model whose exhibits failed."""
    return message("model.no_exhibits", "Its exhibits could not be made: {why}", why=why)

"""What is reported of a model's fit on the whole survey. No fold works this out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from povspec.errors import one_line
from povspec.exhibits import Exhibit, Note
from povspec.messages import Message, as_message, message
from povspec.tool.saved.storage import can_save
from povspec.training.equations import Equation, equations_of
from povspec.training.train import Training

_NOT_SAVED = message(
    "tool.not_saved", "This method supplies no state, so it is compared but not saved."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class FinalFit:
    """Plain data, where a `Training` holds the design matrix and the plugin's functions."""

    chosen: tuple[str, ...]  # the indicators
    households: int  # that the method was fitted on
    details: Mapping[str, Any]
    notes: Sequence[Message]
    warnings: Sequence[Message]  # like notes, but shown on the report's first screen
    equations: Sequence[Equation]
    exhibits: Sequence[Exhibit]


def final_fit(
    training: Training,
    *,
    exhibits: Sequence[Exhibit],
    details: Mapping[str, Any],
    warnings: Sequence[Message],
) -> FinalFit:
    """`details` and `warnings` are the study's, and follow those of the method and selectors."""
    fit = training.learned.fit
    equations = equations_of(training.recipe, training.learned)
    all_details = dict(fit.details)
    for selection in training.selections:
        all_details |= selection.details
    notes = list(training.notes)
    if not can_save(training.tool):
        notes.append(_NOT_SAVED)
    notes += [note for equation in equations for note in equation.notes]
    return FinalFit(
        chosen=training.chosen,
        households=training.households,
        details={**all_details, **details},
        notes=notes,
        warnings=[*map(as_message, fit.warnings), *warnings],
        equations=equations,
        exhibits=exhibits,
    )


def exhibits_of(training: Training) -> list[Exhibit]:
    """The selectors' tables and charts, then the method's."""
    exhibits = [exhibit for selection in training.selections for exhibit in selection.exhibits()]
    return [*exhibits, *training.learned.fit.exhibits()]


def in_place_of_exhibits(error: Exception) -> Note:
    """The warning that a report shows where a model's exhibits failed."""
    return Note(f"Its exhibits could not be made: {one_line(error)}", "warning")

"""Each model in turn."""

from povspec.errors import one_line
from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table, readable
from povspec.sections.glossary import basis, unit
from povspec.study.results import ModelResult, Study
from povspec.tool.listing import entries_of, exact
from povspec.tool.rule import Additive

_NAMES = {
    "r_squared": "R-squared",
    "kmo": "KMO",
    "rs": "RS",
    "variance_explained": "variance explained (%)",
    "agreement": "agreement when blinded (%)",
    "rule_agreement": "the short rule's agreement (%)",
    "held_out_agreement": "held out (%)",
}


def models(study: Study) -> list[Exhibit]:
    """Each model's line, notes, confusion matrix, weights and its method's own exhibits."""
    return [Part(model.name, _model(study, model)) for model in study.models.values()]


def _model(study: Study, model: ModelResult) -> list[Exhibit]:
    facts = [
        _NAMES.get(name, name.replace("_", " "))
        + (f" {readable(value)}" if isinstance(value, float) else f" {value}")
        for name, value in model.details.items()
        if isinstance(value, str | int | float)
    ]
    text = f"Fitted on {model.households:,} households" + (
        f": {'; '.join(facts)}." if facts else "."
    )
    if (cut := model.tool.decision.cut) is not None:
        text += f" A household is selected when its score is below {readable(cut, 6)}."
    shown: list[Exhibit] = [Note(model.recipe.text), Note(text), *map(Note, model.notes)]
    shown += [_confusion(study, model)] if model.honest.accuracy else []
    unlisted = model.recipe.card or not (model.equations or "weights" in model.details)
    if unlisted and isinstance(model.tool.rule, Additive) and model.recipe.ranks:
        shown.append(_points(model))
    try:
        return [*shown, *model.exhibits(), *_by_length(model)]
    except Exception as error:  # a plugin's exhibit must not cost the report
        return [*shown, Note(f"Its exhibits could not be made: {one_line(error)}", "warning")]


def _confusion(study: Study, model: ModelResult) -> Table:
    found, missed, leaked, spared = model.accuracy.confusion
    cells = [(found, missed), (leaked, spared), (found + leaked, missed + spared)]
    rows: list[list[Cell]] = [
        [name, Figure(a), Figure(b), Figure(a + b)]
        for name, (a, b) in zip(("Poor", "Not poor", "All"), cells, strict=True)
    ]
    title = f"Confusion matrix, {basis(model)} (% of all {unit(study)})"
    return Table(title, ["", "Selected", "Not selected", "All"], rows)


def _points(model: ModelResult) -> Table:
    whole, rows = model.tool.decision.points, list[list[Cell]]()
    for entry in entries_of(model.tool):
        for at, (answer, (value,)) in enumerate(entry.rows):
            title = "" if at else f"{entry.question.name} {entry.condition}".strip()
            rows.append(
                [
                    title,
                    answer,
                    value if isinstance(value, str) else Figure(value, 0 if whole else 3),
                ]
            )
    if whole:
        return Table(
            "The points scorecard",
            ["Question", "Answer", "Points"],
            rows,
            "More points, better off.",
        )
    assert isinstance(model.tool.rule, Additive)
    note = (
        f"The score is their sum, plus {exact(model.tool.rule.sums[0].constant)}. Higher is "
        "better off."
    )
    return Table("What each answer adds", ["Question", "Answer", "Effect"], rows, note)


def _by_length(model: ModelResult) -> list[Chart]:
    if not model.held_out or not (reach := model.by_length()):
        return []
    estimates, low, high = zip(*((r.estimate, r.low, r.high) for r in reach.values()), strict=True)
    series = Series(model.name, list(reach), estimates, "both", low, high)
    note = "Each fold chooses and fits its own shorter tool. Bars are 95% intervals."
    title = "Held-out accuracy against the number of questions"
    return [Chart(title, "Questions chosen", "Reach (% of poor)", [series], note)]

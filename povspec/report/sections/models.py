"""Each model in turn."""

from collections.abc import Sequence

from povspec.exhibits import Cell, Chart, Exhibit, Figure, Note, Part, Series, Table, readable
from povspec.plugin.findings import Statistic
from povspec.report.sections.glossary import basis, unit
from povspec.report.sections.scoring_rule import rule_in_full, rule_in_words
from povspec.study.results import ModelResult, Study


def models(study: Study) -> list[Exhibit]:
    """Each model's line, notes, scoring rule, confusion matrix and its method's own exhibits."""
    return [Part(model.name, _model(study, model)) for model in study.models.values()]


def _model(study: Study, model: ModelResult) -> list[Exhibit]:
    facts = _facts(model.fit.statistics)
    fitted = f"Fitted on {model.fit.households:,} households" + (f": {facts}." if facts else ".")
    for name, group in model.fit.groups.items():
        if group.statistics:
            fitted += f" {name}: {_facts(group.statistics)}."
    shown: list[Exhibit] = [Note(model.recipe.text), Note(fitted)]
    shown += [Note(str(note)) for note in model.fit.notes]
    shown.append(Note(rule_in_words(model)))
    shown += [_confusion(study, model)] if model.evaluation.accuracy else []
    return [*shown, *_by_length(model), *model.fit.exhibits, *rule_in_full(model)]


def _facts(statistics: Sequence[Statistic]) -> str:
    def as_text(value: float | str) -> str:
        return readable(value) if isinstance(value, float) else str(value)

    return "; ".join(f"{statistic.title} {as_text(statistic.value)}" for statistic in statistics)


def _confusion(study: Study, model: ModelResult) -> Table:
    found, missed, leaked, spared = model.accuracy.confusion
    cells = [(found, missed), (leaked, spared), (found + leaked, missed + spared)]
    rows: list[list[Cell]] = [
        [name, Figure(a), Figure(b), Figure(a + b)]
        for name, (a, b) in zip(("Poor", "Not poor", "All"), cells, strict=True)
    ]
    title = f"Confusion matrix, {basis(model)} (% of all {unit(study)})"
    return Table(title, ["", "Selected", "Not selected", "All"], rows)


def _by_length(model: ModelResult) -> list[Chart]:
    reach = model.reach_by_length
    if not reach:
        return []
    estimates, low, high = zip(*((r.estimate, r.low, r.high) for r in reach.values()), strict=True)
    series = Series(model.name, list(reach), estimates, "both", low, high)
    note = "Each fold chooses and fits its own shorter tool. Bars are 95% intervals."
    title = "Held-out accuracy against the number of questions"
    return [Chart(title, "Questions chosen", "Reach (% of poor)", [series], note)]

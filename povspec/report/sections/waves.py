"""Frozen tools on other surveys, and what changed in between."""

import numpy as np

from povspec.errors import some
from povspec.exhibits import Cell, Exhibit, Figure, Note, Part, Table
from povspec.report.sections.glossary import TITLES, explained, figure, unit
from povspec.report.sections.profile import paired_traits
from povspec.study.results import Study, WaveResult
from povspec.survey import weighted

_SHOWN = ("reach", "auc", "undercoverage", "inclusion_error", "pie", "bpac")
_MOST_DRIFTS = 12


def waves(study: Study) -> list[Exhibit]:
    """Accuracy on each wave at the frozen and a fresh cut-off, and the indicators that drifted."""
    return [Part(f"Wave {name}", _wave(study, name)) for name in study.plan.waves]


def _wave(study: Study, name: str) -> list[Exhibit]:
    overview = study.plan.waves[name].overview
    results = {m.name: m.waves[name] for m in study.models.values() if name in m.waves}
    rates = [
        f' {rate.estimate:.1f}% of {unit(study)} are poor by the line "{line}" '
        f"(standard error {rate.se:.1f})."
        for line, rate in overview.rates.items()
    ]
    shown: list[Exhibit] = [Note(f"{overview.households:,} households.{''.join(rates)}")]
    rows: list[list[Cell]] = []
    for model, result in results.items():
        cuts = {"frozen": result.frozen.accuracy, "fresh": result.fresh}
        cuts |= {f"fresh, for {line}": own for line, own in result.frozen.other_lines.items()}
        rows += [
            [model, cut, *(figure(own, n) for n in _SHOWN)] for cut, own in cuts.items() if own
        ]
        if result.unscored:
            reasons = some([f"{reason} ({count:,})" for reason, count in result.unscored.items()])
            text = (
                f"{model} leaves {sum(result.unscored.values()):,} households unscored: {reasons}."
            )
            shown.append(Note(f"{text} They are not in its figures.", "warning"))
    if rows:
        note = (
            "The weights are frozen in every row. A fresh cut-off applies the model's rule to this "
            f"wave's own welfare; cutoff=line has nothing to update. {explained('pie')}"
        )
        shown.append(
            Table("Accuracy", ["Model", "Cut-off", *(TITLES[n] for n in _SHOWN)], rows, note)
        )
    return [*shown, *_drift(study, list(results.values()))]


def _drift(study: Study, results: list[WaveResult]) -> list[Table]:
    used = {name for model in study.models.values() for name in model.tool.scored}
    later = {
        name: result.survey for result in results for name in result.survey.answers if name in used
    }
    rows: list[tuple[float, list[Cell]]] = []
    for name, survey in later.items():
        for then, now in paired_traits(study.survey, survey, [name]):
            (before, sd), after = (
                then.spread(study.survey.weight),
                weighted.mean(now.values, survey.weight),
            )
            if sd > 0 and np.isfinite(after):
                shift = (after - before) / sd
                rows.append(
                    (
                        abs(shift),
                        [then.label, then.figure(before), then.figure(after), Figure(shift, 2)],
                    )
                )
    rows.sort(key=lambda row: -row[0])
    header = ["Indicator", "First survey", "This wave", "Shift (standard deviations)"]
    table = Table(
        "The indicators that drifted most", header, [row for _, row in rows[:_MOST_DRIFTS]]
    )
    return [table] if rows else []
